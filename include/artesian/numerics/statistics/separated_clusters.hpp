#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/matrices.hpp>
#include <artesian/numerics/statistics/k_means.hpp>

namespace artesian::detail {

/// Splits the rows of `samples` in two by k-means, if few of them lie near the boundary. Otherwise
/// the first part is empty.
inline std::array<std::vector<Index>, 2> split_at_gap(Matrix samples, Index min_size) {
  constexpr Index start_count = 4;
  constexpr int max_iterations = 20;
  constexpr double gap_half_width = 0.1;  // Of the distance between the centres.
  // Of the smaller part. Within one mode, the gap holds a fifth as many points or more.
  constexpr double max_gap_fraction = 0.05;
  centre_columns(samples);
  normalise_columns(samples);
  const Matrix points = transposed(samples);
  for (Index start = 0; start < start_count; ++start) {
    const std::vector<Index> labels = run_k_means(
        points, choose_initial_centres(points, 2, 0, {0, "clusters", start}), max_iterations);
    std::array<std::vector<Index>, 2> parts;
    for (Index i = 0; const Index label : labels) at(parts, label).push_back(i++);
    const Index smaller_size = std::min(std::ssize(parts[0]), std::ssize(parts[1]));
    if (smaller_size < min_size) continue;
    std::array<Vector, 2> centres;
    for (std::size_t k = 0; k < 2; ++k) {
      Matrix members = take_rows(samples, parts[k]);
      centres[k] = centre_columns(members);
    }
    Vector direction = centres[1];
    add_scaled(direction, -1, centres[0]);
    divide(direction, squared_norm(direction));
    const double boundary = dot(direction, centres[0]) + 0.5;
    double gap_count = 0;
    for (Index i = 0; i < points.cols(); ++i)
      gap_count += std::abs(dot(direction, points.col(i)) - boundary) < gap_half_width ? 1 : 0;
    if (gap_count < max_gap_fraction * static_cast<double>(smaller_size)) return parts;
  }
  return {};
}

/// Divides the rows of `samples` into clusters with nearly empty space between them, such as the
/// modes of a posterior. A curved ridge stays whole. Each cluster keeps the order of its rows.
inline std::vector<Matrix> find_separated_clusters(Matrix samples) {
  constexpr std::size_t max_cluster_count = 16;
  const Index min_size = std::max<Index>(20, 3 * samples.cols());  // For a covariance.
  std::vector<Matrix> clusters;
  clusters.push_back(std::move(samples));
  for (std::size_t i = 0; i < clusters.size() && clusters.size() < max_cluster_count;) {
    const auto [first, second] = split_at_gap(clusters[i], min_size);
    if (first.empty()) {
      ++i;
    } else {
      clusters.push_back(take_rows(clusters[i], second));
      clusters[i] = take_rows(clusters[i], first);
    }
  }
  return clusters;
}

}  // namespace artesian::detail
