#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// The Box-Cox transform, scaled as in Box and Cox (1964) so that it keeps the data's units:
/// h(y) = c − k + c (((y + k) / c)^λ − 1) / λ. Its slope is 1 where y + k = c.
struct Transform {
  double power = 1;          ///< λ, zero or more; zero gives the logarithm.
  double offset = 0;         ///< k.
  double centre = 1;         ///< c.
  double floor = -infinity;  ///< The lower bound of `inverse`, and so of forecasts.

  /// Compares all four members.
  bool operator==(const Transform&) const = default;

  /// Transforms `values`, which must exceed −k, in place, and sets `slopes` to the derivatives.
  ARTESIAN_DECL void apply(Eigen::ArrayXd& values, Eigen::ArrayXd& slopes) const;

  /// The value y for which h(y) is `transformed`, but at least `floor`.
  double inverse(double transformed) const {
    const double x = (transformed + offset) / centre - 1;
    if (power * x <= -1) return floor;
    const double logarithm = power == 0 ? x : std::log1p(power * x) / power;
    return std::max(centre * std::exp(logarithm) - offset, floor);
  }
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/core/transform.ipp>
#endif
