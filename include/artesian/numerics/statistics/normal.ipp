#pragma once

#include <algorithm>
#include <numbers>

#include <boost/math/special_functions/erf.hpp>

#include <artesian/numerics/statistics/normal.hpp>

namespace artesian::detail {

double normal_quantile(double probability) {
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double clamped = std::clamp(probability, 1e-300, 1 - 0x1p-53);
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * clamped, Policy{});
}

}  // namespace artesian::detail
