#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/concepts/binding.hpp>
#include <artesian/error_model/inputs.hpp>
#include <artesian/error_model/solvers/markov_kernel.hpp>

namespace artesian {

/// The context in which a kernel is bound before sampling. Through it the kernel selects its
/// inputs and adds its hyperparameters.
class KernelBinding {
 public:
  /// One input of a kernel, resolved against the observations.
  struct Column {
    Index index;       ///< Among the inputs of a point.
    double scale;      ///< The unit of length scales; see `Input::scale`.
    std::string name;  ///< Of the covariate, or "simulated".
    double mean;       ///< Over the fitted rows.
  };

  /// For the library: binds the kernels of `term`. `binding` and `term` must outlive it.
  ARTESIAN_DECL KernelBinding(Binding& binding, GpTerm& term, Inputs default_inputs);

  /// The columns of `inputs` or, if that is empty, of the inputs of the `GpError`.
  ARTESIAN_DECL std::vector<Column> columns(const Inputs& inputs);

  /// The prefix of a kernel's hyperparameters: "se", then "se_2" for a second one.
  ARTESIAN_DECL std::string unique_name(const std::string& name);

  /// Adds a hyperparameter, and returns its index in the values.
  ARTESIAN_DECL Index add_hyperparameter(const std::string& name, Prior prior);

  /// Like `add_hyperparameter`, but throws if `prior` allows negative values.
  ARTESIAN_DECL Index add_scale(const std::string& name, Prior prior);

  /// Adds a kernel's standard deviation. The default prior is exponential, with the standard
  /// deviation of the fitted values as its mean.
  ARTESIAN_DECL Index add_amplitude(const std::string& name, const std::optional<Prior>& prior);

  /// Binds the second factor of a product. The first factor has the units and the amplitude.
  template <class K>
    requires requires(const K& kernel, KernelBinding& binding) { kernel.bind(binding); }
  Covariance bind_factor(const K& kernel) {
    const double amplitude_scale = std::exchange(amplitude_scale_, 1);
    is_amplitude_redundant_ = true;
    Covariance covariance = kernel.bind(*this);
    is_amplitude_redundant_ = false;
    amplitude_scale_ = amplitude_scale;
    return covariance;
  }

  /// For the state-space solver: the stationary kernels of one input that have been bound.
  std::vector<detail::MarkovComponent>& markov_components() { return markov_components_; }

  /// Declares that the length at `index`, along `column` alone, has the default prior.
  ARTESIAN_DECL void mark_default_length(Index index, const Column& column);

 private:
  ARTESIAN_DECL Column add_column(const Input& input);

  Binding* binding_;
  GpTerm* term_;
  Inputs default_inputs_;
  double amplitude_scale_;
  bool is_amplitude_redundant_ = false;
  std::vector<std::string> kernel_names_;  // As passed to `unique_name`.
  std::vector<detail::MarkovComponent> markov_components_;
};

/// A family of covariance functions: `bind` adds its hyperparameters and returns the function.
template <class K>
concept Kernel = requires(const K& kernel, KernelBinding& binding) {
  { kernel.bind(binding) } -> std::convertible_to<Covariance>;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/error_model/kernels/kernel.ipp>
#endif
