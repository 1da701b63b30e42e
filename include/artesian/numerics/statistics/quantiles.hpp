#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// A sort key and its payload.
using KeyValuePair = std::pair<double, double>;

inline constexpr auto compare_keys = [](const KeyValuePair& a, const KeyValuePair& b) {
  return a.first < b.first;
};

/// Both sort in ascending order. No key may be NaN.
ARTESIAN_DECL void sort_values(std::span<double> values);
ARTESIAN_DECL void sort_by_key(std::vector<KeyValuePair>& pairs);

/// Interpolates linearly between order statistics, as R and NumPy do.
inline double compute_quantile(std::span<const double> sorted, double probability) {
  const double rank = probability * static_cast<double>(sorted.size() - 1);
  const auto lower = static_cast<std::size_t>(rank);
  if (sorted[lower] == -infinity) return -infinity;
  return std::lerp(sorted[lower], sorted[std::min(lower + 1, sorted.size() - 1)],
                   rank - static_cast<double>(lower));
}

/// The value that a further sample falls below with `probability`. Of n samples, the k-th has the
/// probability k / (n + 1); `compute_quantile` would give intervals that are too narrow for small
/// n.
inline double compute_predictive_quantile(std::span<const double> sorted, double probability) {
  const auto count = static_cast<double>(sorted.size());
  const double rank = probability * (count + 1) - 1;
  return compute_quantile(sorted, std::clamp(rank / std::max(count - 1, 1.0), 0.0, 1.0));
}

inline double compute_median(Vector values) {
  sort_values(as_span(values));
  return compute_quantile(as_span(values), 0.5);
}

/// The cumulative weight at which a value is the exact quantile.
enum class QuantileInterpolation {
  midpoint,    ///< Includes half of its own weight. Values of zero weight are ignored.
  cumulative,  ///< Includes all of its own weight, as in GLUE.
};

/// The piecewise linear quantile function of weighted values.
class WeightedQuantiles {
 public:
  ARTESIAN_DECL WeightedQuantiles(std::span<const double> values, std::span<const double> weights,
                                  QuantileInterpolation interpolation);

  ARTESIAN_DECL double operator()(double probability) const;

 private:
  std::vector<KeyValuePair> knots_;  // Each value, and its cumulative weight.
  double total_weight_ = 0;
};

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/numerics/statistics/quantiles.ipp>
#endif
