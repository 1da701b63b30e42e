#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <artesian/surrogate/error_field.hpp>

namespace artesian::detail {

/// A point at which the model could run, and the benefit if no other run is near it.
struct Candidate {
  Vector point;
  double priority;
};

/// Greedily selects up to `count` candidates. A priority is multiplied by the fourth power of the
/// distance to the nearest row of `planned` or selected point, relative to the local spacing.
inline std::vector<Vector> select_candidates(const std::vector<Candidate>& candidates, Index count,
                                             const Matrix& planned, const ErrorField& field) {
  const PointSet planned_set{planned, field.metric()};
  Matrix points(std::ssize(candidates), planned.cols());
  Vector coefficients(points.rows());
  Vector nearest(points.rows());
  for (Index i = 0; const auto& [point, priority] : candidates) {
    const double spacing = field.estimate(as_span(point)).squared_spacing;
    set_row(points, i, point);
    coefficients[i] = priority / (spacing * spacing);
    nearest[i++] = planned_set.compute_min_squared_distance(as_span(point));
  }
  const PointSet candidate_set{points, field.metric()};
  std::vector<Vector> selected;
  while (std::ssize(selected) < count) {
    Index best = -1;
    double best_score = 0;
    for (Index i = 0; i < points.rows(); ++i) {
      const double score = coefficients[i] * nearest[i] * nearest[i];
      if (!(score > best_score)) continue;
      best = i;
      best_score = score;
    }
    if (best < 0) break;
    selected.push_back(at(candidates, best).point);
    const Vector distances = candidate_set.compute_squared_distances(as_span(selected.back()));
    for (Index i = 0; i < points.rows(); ++i) nearest[i] = std::min(nearest[i], distances[i]);
  }
  return selected;
}

/// Candidates for each selected point. With more, the runs crowd into the far tails.
inline constexpr Index default_pool_ratio = 4;

/// The points among `draws` at which the emulator's error is largest. It takes them from a pool of
/// the first draws, which is smaller in many dimensions, where the draws farthest from all runs are
/// outliers.
inline std::vector<Vector> select_uncertain_points(std::span<const Vector> draws, Index count,
                                                   const Matrix& planned, const ErrorField& field,
                                                   Index max_pool_ratio = default_pool_ratio) {
  const Index pool_size = count * std::min(std::max<Index>(80 / planned.cols(), 2), max_pool_ratio);
  std::vector<Candidate> candidates;
  for (const Vector& point : draws.first(std::min(draws.size(), to_size(pool_size))))
    candidates.push_back({point, field.estimate(as_span(point)).squared_error});
  return select_candidates(candidates, count, planned, field);
}

}  // namespace artesian::detail
