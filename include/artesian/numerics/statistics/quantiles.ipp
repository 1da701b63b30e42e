#pragma once

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian::detail {

void sort_values(std::span<double> values) {
  boost::sort::pdqsort_branchless(values.begin(), values.end());
}

void sort_by_key(std::vector<KeyValuePair>& pairs) {
  boost::sort::pdqsort_branchless(pairs.begin(), pairs.end(), compare_keys);
}

WeightedQuantiles::WeightedQuantiles(std::span<const double> values,
                                     std::span<const double> weights,
                                     QuantileInterpolation interpolation) {
  const bool is_midpoint = interpolation == QuantileInterpolation::midpoint;
  knots_.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (weights[i] > 0 || !is_midpoint) knots_.emplace_back(values[i], weights[i]);
  }
  if (is_midpoint) {
    sort_by_key(knots_);
  } else {
    std::sort(knots_.begin(), knots_.end());  // Tied values are ordered by weight.
  }
  for (auto& [value, weight] : knots_) {
    total_weight_ += weight;
    weight = is_midpoint ? total_weight_ - weight / 2 : total_weight_;
  }
}

double WeightedQuantiles::operator()(double probability) const {
  const double target = probability * total_weight_;
  const auto upper =
      std::partition_point(knots_.begin(), knots_.end(),
                           [target](const KeyValuePair& knot) { return knot.second < target; });
  if (upper == knots_.begin()) return upper->first;
  const KeyValuePair& lower = upper[-1];
  if (upper == knots_.end()) return lower.first;
  return std::lerp(lower.first, upper->first,
                   (target - lower.second) / (upper->second - lower.second));
}

}  // namespace artesian::detail
