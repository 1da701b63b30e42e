#pragma once

#include <functional>
#include <memory>
#include <span>

#include <artesian/core/parameters.hpp>
#include <artesian/prior/field_options.hpp>

namespace artesian {

class GaussianField;

/// A field that is a function of a few parameters: the coefficients of an expansion, or the values
/// at pilot points. The model receives those, and calls `values`. Copies share their data.
class ReducedField {
 public:
  /// The Gaussian is mean + `factor` × coefficients, with standard normal coefficients. `factor`
  /// has a row for each value. `options.points` is optional, and there can be no conditions.
  ARTESIAN_DECL ReducedField(const Matrix& factor, const FieldOptions& options);

  /// The number of parameters.
  ARTESIAN_DECL Index size() const;

  /// The field at all its points, from the first `size()` entries of `parameter_values`.
  ARTESIAN_DECL Vector values(std::span<const double> parameter_values) const;

  /// The fraction of the full field's variance, summed over its points, that this one lacks.
  ARTESIAN_DECL double dropped_variance() const;

  /// Appends its `size()` parameters, and their group; see `JointPrior`.
  ARTESIAN_DECL void add_to(Parameters& parameters) const;

 private:
  friend GaussianField;

  struct State {
    std::string name = {};
    Matrix points = {};
    bool logarithmic = false;
    Parameters marginals = {};  // Of the field's values.
    Index size = 0;
    std::function<void(Parameters&)> add_parameters = {};
    std::function<Vector(std::span<const double>)> compute_normal_scores = {};
    double dropped_variance = 0;
  };

  explicit ReducedField(State state) : state_{std::make_shared<const State>(std::move(state))} {}

  // `basis` maps the coefficients to the normal scores of the values that are not fixed.
  ARTESIAN_DECL static State make_expansion(const FieldOptions& options, Parameters marginals,
                                            Matrix basis);

  std::shared_ptr<const State> state_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/prior/reduced_field.ipp>
#endif
