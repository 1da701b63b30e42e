#pragma once

#include <memory>

#include <artesian/core/parameters.hpp>
#include <artesian/prior/field_options.hpp>
#include <artesian/prior/fixed_kernel.hpp>
#include <artesian/prior/reduced_field.hpp>

namespace artesian {

/// A Gaussian random field, as the joint prior of one parameter for each of its points. Time and
/// memory are about linear in the points. Copies share their data.
class GaussianField {
 public:
  /// The field with the covariance `kernel` at `options.points`. Throws if an option is invalid.
  ARTESIAN_DECL GaussianField(const FixedKernel& kernel, FieldOptions options);

  /// The number of points.
  ARTESIAN_DECL Index size() const;

  /// The Karhunen-Loève expansion, truncated to its `count` leading terms.
  ARTESIAN_DECL ReducedField truncate(Index count) const;

  /// The field as kriged from its conditions and from the values at `points`, a row for each.
  ARTESIAN_DECL ReducedField make_pilot_points(const Matrix& points) const;

  /// Appends a parameter for each point, and their group; see `JointPrior`.
  ARTESIAN_DECL void add_to(Parameters& parameters) const;

 private:
  struct State;

  // Without the group.
  ARTESIAN_DECL void add_parameters(Parameters& parameters) const;

  std::shared_ptr<const State> state_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/prior/gaussian_field.ipp>
#endif
