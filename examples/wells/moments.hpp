#pragma once

#include <cmath>
#include <numeric>
#include <span>

namespace wells {

inline double compute_mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The population standard deviation.
inline double compute_sd(std::span<const double> values) {
  const double centre = compute_mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

}  // namespace wells
