#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// The indices that sort `keys` in ascending order. The sort is stable.
inline std::vector<std::size_t> argsort(std::span<const double> keys) {
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i]; });
  return order;
}

/// The median step between distinct times, if there are at least two.
inline std::optional<double> compute_median_step(std::vector<double> times) {
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  if (times.size() < 2) return std::nullopt;
  std::adjacent_difference(times.begin(), times.end(), times.begin());
  times.erase(times.begin());
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

}  // namespace artesian::detail
