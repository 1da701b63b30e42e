#pragma once

#include <optional>
#include <string>
#include <utility>

#include <artesian/error_model/kernels/kernel.hpp>

namespace artesian {

/// The inputs and the priors of a `Periodic` kernel.
struct PeriodicOptions {
  Inputs inputs = {};  ///< By default those of the `GpError`.
  /// Required; in the inputs' units, such as `Fixed{365.25}`.
  std::optional<Prior> period = {};
  std::optional<Prior> sd = {};    ///< By default exponential, with the data's sd as its mean.
  Prior length = LogNormal{0, 1};  ///< Dimensionless; smaller values allow higher harmonics.
  std::string name = "periodic";   ///< The prefix of the hyperparameters' names.
};

/// The kernel sd² exp(−2 Σ sin²(π d / period) / length²), summed over the inputs' differences d.
class Periodic {
 public:
  /// `options.period` must be set.
  explicit Periodic(PeriodicOptions options) : options_{std::move(options)} {}

  /// Adds the sd, the period and the length as hyperparameters, and returns the covariance
  /// function.
  ARTESIAN_DECL Covariance bind(KernelBinding& binding) const;

 private:
  PeriodicOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/error_model/kernels/periodic.ipp>
#endif
