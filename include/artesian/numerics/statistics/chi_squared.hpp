#pragma once

#include <cmath>

#include <boost/random/gamma_distribution.hpp>

#include <artesian/support/random.hpp>

// The chi-squared distribution.

namespace artesian::detail {

inline double draw_chi_squared(Random& random, double degrees_of_freedom) {
  return boost::random::gamma_distribution<double>{degrees_of_freedom / 2, 2}(random);
}

/// The normal score of a chi-squared variate (Wilson and Hilferty 1931).
inline double standardize_chi_squared(double variate, Index degrees_of_freedom) {
  const double variance = 2 / (9 * static_cast<double>(degrees_of_freedom));
  return (std::cbrt(variate / static_cast<double>(degrees_of_freedom)) - 1 + variance) /
         std::sqrt(variance);
}

}  // namespace artesian::detail
