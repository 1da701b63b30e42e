#pragma once

#include <cmath>
#include <numbers>

#include <artesian/support/config.hpp>

// The standard normal distribution.

namespace artesian::detail {

inline constexpr double log_two_pi = 1.8378770664093454836;

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Accurate in the far lower tail too, by the asymptotic series of Mills' ratio.
inline double log_normal_cdf(double z) {
  if (z > -30) return std::log(normal_cdf(z));
  const double x = 1 / (z * z);
  return std::log1p(x * (-1 + x * (3 - 15 * x))) - std::log(-z) - (z * z + log_two_pi) / 2;
}

/// Clamps `probability` to the open interval (0, 1), so that the result is finite.
ARTESIAN_DECL double normal_quantile(double probability);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/numerics/statistics/normal.ipp>
#endif
