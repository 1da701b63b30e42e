#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian::detail {

/// The sample moments of two lists, over the pairs in which both values are finite.
struct PairedMoments {
  double mean = not_a_number;  ///< Of the first list, as is the variance.
  double variance = not_a_number;
  double difference_mean = not_a_number;
  double difference_variance = not_a_number;
  double correlation = not_a_number;

  PairedMoments(std::vector<double> a, std::vector<double> b) {
    std::size_t size = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (!std::isfinite(a[i] + b[i])) continue;
      a[size] = a[i];
      b[size++] = b[i];
    }
    if (size < 2) return;
    const auto count = static_cast<double>(size);
    mean = std::accumulate(a.data(), a.data() + size, 0.0) / count;
    const double other_mean = std::accumulate(b.data(), b.data() + size, 0.0) / count;
    difference_mean = mean - other_mean;
    variance = difference_variance = 0;
    double other_variance = 0;
    double covariance = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const double x = a[i] - mean;
      const double y = b[i] - other_mean;
      variance += x * x / (count - 1);
      other_variance += y * y / (count - 1);
      covariance += x * y / (count - 1);
      difference_variance += (x - y) * (x - y) / (count - 1);
    }
    correlation = covariance / std::sqrt(variance) / std::sqrt(other_variance);
  }
};

/// Tied values get their mean rank.
inline std::vector<double> compute_mean_ranks(std::vector<double> values) {
  std::vector<double> sorted = values;
  sort_values(sorted);
  for (double& value : values) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    value = static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) / 2;
  }
  return values;
}

}  // namespace artesian::detail
