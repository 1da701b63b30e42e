#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include <artesian/error_model/input_points.hpp>

namespace artesian::detail {

/// A GP's rows in the order that its solver needs. A *site* is a run of rows that differ in one
/// input at most, the free one: the simulated value if that is an input, else the one that
/// minimizes the number of sites.
struct Sites {
  std::vector<Index> rows;
  std::vector<Index> starts;  ///< Of each site in `rows`, and then the end.
  Index free_input = 0;

  Index count() const { return std::ssize(starts) - 1; }
  bool has_repeats() const { return count() < std::ssize(rows); }
};

inline Sites group_into_sites(const InputPoints& inputs, Index free_input) {
  const Matrix& points = inputs.points();
  // Sorting along the longest axis first puts most negligible covariances outside a narrow band.
  std::vector<Index> keys;
  for (Index k = 0; k < points.rows(); ++k) {
    if (k != free_input) keys.push_back(k);
  }
  const auto compute_range = [&](Index k) {
    const Vector row = get_row(points, k);
    return row.maxCoeff() - row.minCoeff();
  };
  if (!keys.empty())
    std::iter_swap(keys.begin(), std::ranges::max_element(keys, {}, compute_range));
  const auto find_first_difference = [&](Index a, Index b) {
    return std::ranges::find_if(keys, [&](Index k) { return points(k, a) != points(k, b); });
  };

  std::vector<Index> order(to_size(points.cols()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](Index a, Index b) {
    const auto key = find_first_difference(a, b);
    const Index k = key == keys.end() ? free_input : *key;
    return points(k, a) < points(k, b);
  });

  Sites sites{.rows = {}, .starts = {}, .free_input = free_input};
  for (Index i = 0; i < points.cols(); ++i) {
    if (i == 0 || find_first_difference(at(order, i - 1), at(order, i)) != keys.end()) {
      sites.starts.push_back(i);
    }
    sites.rows.push_back(at(inputs.rows(), at(order, i)));
  }
  sites.starts.push_back(points.cols());
  return sites;
}

inline Sites find_sites(const InputPoints& inputs) {
  if (const auto input = inputs.simulated_index()) return group_into_sites(inputs, *input);
  Sites best = group_into_sites(inputs, inputs.points().rows() - 1);
  for (Index input = 0; input + 1 < inputs.points().rows(); ++input) {
    Sites candidate = group_into_sites(inputs, input);
    if (candidate.count() < best.count()) best = std::move(candidate);
  }
  return best;
}

}  // namespace artesian::detail
