#pragma once

#include <artesian/core/transform.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

void Transform::apply(Eigen::ArrayXd& values, Eigen::ArrayXd& slopes) const {
  // Below this power, a Taylor series is more accurate than the difference of powers.
  constexpr double series_threshold = 1e-6;
  // With a negative power the inverse has a pole, and a forecast has no mean.
  detail::check_option(!(power < 0), "the power of a Transform", power, "zero or more");
  slopes = (values + offset) * (1 / centre);
  values = slopes.log();
  if (power < series_threshold) {
    slopes = (1 + power * values) / slopes;
    values = centre - offset + centre * values * (1 + power / 2 * values);
  } else {
    values = (power * values).exp();
    slopes = values / slopes;
    values = centre - offset + centre / power * (values - 1);
  }
}

}  // namespace artesian
