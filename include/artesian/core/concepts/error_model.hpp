#pragma once

#include <concepts>
#include <functional>
#include <utility>
#include <vector>

#include <artesian/core/concepts/binding.hpp>
#include <artesian/core/covariance.hpp>

namespace artesian {

/// The error model policy: `terms` adds its hyperparameters and returns at most one GP for each
/// observation group.
template <class E>
concept ErrorModel = requires(const E& error, Binding& binding) {
  { error.terms(binding) } -> std::convertible_to<std::vector<GpTerm>>;
};

/// Classical calibration: the model is assumed to have no structural error. The default.
struct NoError {
  /// Returns no GP.
  static std::vector<GpTerm> terms(Binding& /*binding*/) { return {}; }
};

/// Different error models for different groups: `GroupErrors{GpError{...}, GpError{...}}`.
class GroupErrors {
 public:
  /// Takes two or more error models, which must apply to different groups.
  template <ErrorModel... Errors>
    requires(sizeof...(Errors) >= 2)
  explicit GroupErrors(Errors... errors)
      : term_factories_{
            [error = std::move(errors)](Binding& binding) { return error.terms(binding); }...} {}

  /// Binds each error model in turn, and returns all their GPs.
  std::vector<GpTerm> terms(Binding& binding) const {
    std::vector<GpTerm> result;
    for (const auto& make_terms : term_factories_) {
      for (GpTerm& term : make_terms(binding)) result.push_back(std::move(term));
    }
    return result;
  }

 private:
  std::vector<std::function<std::vector<GpTerm>(Binding&)>> term_factories_;
};

}  // namespace artesian
