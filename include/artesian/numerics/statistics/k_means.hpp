#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/statistics/resampling.hpp>
#include <artesian/support/random.hpp>

// Points and centres are columns.

namespace artesian::detail {

/// The squared distance of each point from the point at `index`.
inline Vector compute_squared_distances(const Matrix& points, Index index) {
  Vector distances(points.cols());
  for (Index i = 0; i < points.cols(); ++i)
    distances[i] = squared_distance(points.col(i), points.col(index));
  return distances;
}

/// Initial centres by greedy k-means++ (Arthur and Vassilvitskii 2007). Returns fewer than
/// `max_count` if every point then lies within `radius` of a centre.
inline Matrix choose_initial_centres(const Matrix& points, Index max_count, double radius,
                                     Random random) {
  constexpr int candidate_count = 8;
  const Index count = points.cols();
  std::vector<Index> centres{random.index(count)};
  Vector nearest = compute_squared_distances(points, centres.front());
  while (std::ssize(centres) < max_count &&
         *std::max_element(nearest.data(), nearest.data() + count) > radius * radius) {
    // The best of several candidates, each drawn in proportion to its squared distance.
    Vector best;
    centres.emplace_back();
    for (int candidate = 0; candidate < candidate_count; ++candidate) {
      const Index index = draw_weighted_index(random, as_span(nearest), compute_sum(nearest));
      Vector distances = compute_squared_distances(points, index);
      for (Index i = 0; i < count; ++i) distances[i] = std::min(distances[i], nearest[i]);
      if (candidate > 0 && compute_sum(distances) >= compute_sum(best)) continue;
      best = std::move(distances);
      centres.back() = index;
    }
    nearest = std::move(best);
  }
  return take_columns(points, centres);
}

/// Lloyd's algorithm. Returns the index of each point's cluster. A cluster may end up empty.
inline std::vector<Index> run_k_means(const Matrix& points, Matrix centres, int max_iterations) {
  std::vector<Index> labels(to_size(points.cols()), -1);
  Vector distances(centres.cols());
  bool has_changed = true;
  for (int iteration = 0; iteration < max_iterations && has_changed; ++iteration) {
    has_changed = false;
    for (Index i = 0; i < points.cols(); ++i) {
      Index nearest = 0;
      for (Index c = 0; c < centres.cols(); ++c) {
        distances[c] = squared_distance(points.col(i), centres.col(c));
        if (distances[c] < distances[nearest]) nearest = c;
      }
      if (std::exchange(at(labels, i), nearest) != nearest) has_changed = true;
    }
    Vector sizes = Vector::Zero(centres.cols());
    for (Index i = 0; i < points.cols(); ++i) {
      const Index c = at(labels, i);
      scale(centres.col(c), 1 - 1 / ++sizes[c]);
      add_scaled(centres.col(c), 1 / sizes[c], points.col(i));
    }
  }
  return labels;
}

}  // namespace artesian::detail
