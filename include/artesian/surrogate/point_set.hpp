#pragma once

#include <span>
#include <utility>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/surrogate/input_warp.hpp>

namespace artesian::detail {

/// Distances are those between the warped inputs times `inverse_lengths`.
struct InputMetric {
  InputWarp warp;
  Vector inverse_lengths;
};

/// Points whose distances to others are needed repeatedly.
class PointSet {
 public:
  /// `points` has a row for each point.
  PointSet(Matrix points, InputMetric metric)
      : metric_{std::move(metric)}, warped_{metric_.warp.apply_to_rows(std::move(points))} {}

  Index size() const { return warped_.rows(); }
  const InputMetric& metric() const { return metric_; }

  /// `point` may have further coordinates, which are ignored.
  Vector compute_squared_distances(std::span<const double> point) const {
    return compute_from_warped(metric_.warp.apply(point));
  }

  /// From one of the points, which is itself at an infinite distance.
  Vector compute_squared_distances_from(Index index) const {
    Vector distances = compute_from_warped(get_row(warped_, index));
    distances[index] = infinity;
    return distances;
  }

  double compute_min_squared_distance(std::span<const double> point) const {
    return size() > 0 ? entries(compute_squared_distances(point)).minCoeff() : infinity;
  }

 private:
  Vector compute_from_warped(const Vector& warped) const {
    Vector distances = Vector::Zero(size());
    for (Index j = 0; j < warped_.cols(); ++j) {
      mutable_entries(distances) +=
          ((entries(warped_.col(j)) - warped[j]) * metric_.inverse_lengths[j]).square();
    }
    return distances;
  }

  InputMetric metric_;
  Matrix warped_;
};

}  // namespace artesian::detail
