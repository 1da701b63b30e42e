#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/numerics/linalg/dense.hpp>

namespace artesian::detail {

/// The neighbourhood of the training runs. Beyond it an emulator extrapolates, and its errors at
/// the runs say nothing about a change in the model's behaviour.
class TrustRegion {
 public:
  /// A row for each run. No column may be constant.
  explicit TrustRegion(const Matrix& inputs)
      : lower_(inputs.cols()),
        width_(inputs.cols()),
        points_(inputs.cols(), std::min(inputs.rows(), max_point_count)) {
    const Index count = points_.cols();
    for (Index j = 0; j < inputs.cols(); ++j) {
      const auto [min, max] = std::minmax_element(&inputs(0, j), &inputs(0, j) + inputs.rows());
      lower_[j] = *min;
      width_[j] = *max - *min;
      for (Index i = 0; i < count; ++i)
        points_(j, i) = (inputs(i * inputs.rows() / count, j) - lower_[j]) / width_[j];
    }
    whitening_.factor(compute_covariance(points_));
    whitening_.solve(points_);
    radius_ = std::max(radius_per_spacing * compute_spacing(points_), min_radius);
  }

  bool contains(std::span<const double> point) const {
    Vector scaled(lower_.size());
    for (Index j = 0; j < scaled.size(); ++j) {
      scaled[j] = (at(point, j) - lower_[j]) / width_[j];
      if (scaled[j] < -box_margin || scaled[j] > 1 + box_margin) return false;
    }
    whitening_.solve(scaled);
    const double squared_radius = radius_ * radius_;
    for (Index i = 0; i < points_.cols(); ++i) {
      if (squared_distance(points_.col(i), scaled) < squared_radius) return true;
    }
    return false;
  }

 private:
  // Construction takes quadratic time, so more runs than this are thinned evenly.
  static constexpr Index max_point_count = 4000;
  static constexpr double radius_per_spacing = 1.2;
  static constexpr double min_radius = 1;     // In standard deviations of the runs.
  static constexpr double box_margin = 0.05;  // A fraction of the range of each input.
  static constexpr double jitter = 1e-8;      // Keeps the covariance positive definite.

  static Matrix compute_covariance(const Matrix& points) {
    Matrix deviations = transposed(points);
    centre_columns(deviations);
    Matrix covariance = multiply_tn(deviations, deviations);
    divide(covariance, static_cast<double>(points.cols()));
    for (Index j = 0; j < points.rows(); ++j) covariance(j, j) += jitter;
    return covariance;
  }

  // The 99th percentile of the nearest-neighbour distances, so that one outlier does not set it.
  static double compute_spacing(const Matrix& points) {
    std::vector<double> nearest(to_size(points.cols()), infinity);
    for (Index i = 0; i < points.cols(); ++i) {
      for (Index k = 0; k < i; ++k) {
        const double square = squared_distance(points.col(i), points.col(k));
        for (const Index run : {i, k})
          at(nearest, run) = square > 0 ? std::min(at(nearest, run), square) : at(nearest, run);
      }
    }
    const auto percentile = nearest.begin() + points.cols() * 99 / 100;
    std::nth_element(nearest.begin(), percentile, nearest.end());
    return std::sqrt(*percentile);
  }

  Vector lower_;
  Vector width_;
  Matrix points_;  // A column for each run, whitened.
  Cholesky whitening_;
  double radius_ = 0;
};

}  // namespace artesian::detail
