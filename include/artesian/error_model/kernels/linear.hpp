#pragma once

#include <optional>
#include <string>
#include <utility>

#include <artesian/error_model/kernels/kernel.hpp>

namespace artesian {

/// The inputs and the prior of a `Linear` kernel.
struct LinearOptions {
  Inputs inputs = {};            ///< By default those of the `GpError`.
  std::optional<Prior> sd = {};  ///< By default exponential, with the data's sd as its mean.
  std::string name = "linear";   ///< The prefix of the hyperparameters' names.
};

/// The kernel sd² (1 + Σ u u′), where u is an input minus its mean over the fitted rows, divided by
/// its scale: a linear regression whose coefficients are integrated out.
class Linear {
 public:
  /// Uses the default options.
  Linear() = default;

  /// Stores `options`; `bind` checks them.
  explicit Linear(LinearOptions options) : options_{std::move(options)} {}

  /// Adds the sd as a hyperparameter, and returns the covariance function.
  ARTESIAN_DECL Covariance bind(KernelBinding& binding) const;

 private:
  LinearOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/error_model/kernels/linear.ipp>
#endif
