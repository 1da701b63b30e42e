#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/random.hpp>

namespace artesian::detail {

/// An index into `elements`, drawn in proportion to their weights, which sum to `total_weight`.
template <class Elements, class GetWeight = std::identity>
Index draw_weighted_index(Random& random, const Elements& elements, double total_weight,
                          GetWeight get_weight = {}) {
  double remainder = random.uniform() * total_weight;
  Index index = 0;
  for (; index + 1 < std::ssize(elements); ++index) {
    const double weight = std::invoke(get_weight, at(elements, index));
    if (!(remainder > weight)) break;
    remainder -= weight;
  }
  return index;
}

/// Systematic resampling: `count` ascending indices into `weights`, which need not sum to one.
/// `offset`, between 0 and 1, locates the sample point within each of the `count` strata.
inline std::vector<std::size_t> resample_indices(std::span<const double> weights, Index count,
                                                 double offset = 0.5) {
  double total_weight = 0;
  for (const double weight : weights) total_weight += weight;
  std::vector<std::size_t> indices;
  double expected_count = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    expected_count += weights[i] / total_weight * static_cast<double>(count);
    while (static_cast<double>(indices.size()) + offset < expected_count) indices.push_back(i);
  }
  return indices;
}

}  // namespace artesian::detail
