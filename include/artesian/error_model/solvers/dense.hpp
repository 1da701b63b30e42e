#pragma once

#include <algorithm>

#include <artesian/core/covariance.hpp>
#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/support/cancellation.hpp>

namespace artesian::detail {

/// A kernel at given parameter values.
struct BoundKernel {
  const Covariance& covariance;
  const Vector& values;

  /// The covariances of one panel of `a`, which starts at its point `first`, with all of `b`.
  void operator()(const Points& a, Index first, const Points& b, const PanelView& out) const {
    Panel panel(panel_rows, a.rows());
    for (Index i = 0; i < panel_rows; ++i) {
      const Index point = std::min(first + i, a.cols() - 1);  // Padding repeats the last point.
      for (Index k = 0; k < a.rows(); ++k) panel(i, k) = a(k, point);
    }
    covariance(values, panel, b, out);
  }

  /// Sets `out` to the covariances between all of `a` and all of `b`.
  void fill_matrix(const Points& a, const Points& b, MatrixRef out) const {
    Panel panel(panel_rows, b.cols());
    for (Index first = 0; first < a.cols(); first += panel_rows) {
      (*this)(a, first, b, PanelView{panel.data(), panel_rows, b.cols()});
      const Index count = std::min(panel_rows, a.cols() - first);
      for (Index j = 0; j < b.cols(); ++j) std::copy_n(&panel(0, j), count, &out(first, j));
    }
  }

  Vector compute_variances(const Points& points) const {
    Vector variances(points.cols());
    Panel block(panel_rows, panel_rows);
    for (Index first = 0; first < points.cols(); first += panel_rows) {
      const Index count = std::min(panel_rows, points.cols() - first);
      (*this)(points, first, Points{points.data() + first * points.rows(), points.rows(), count},
              PanelView{block.data(), panel_rows, count});
      for (Index i = 0; i < count; ++i) variances[first + i] = block(i, i);
    }
    return variances;
  }

  /// Between two points.
  double evaluate(const Vector& a, const Vector& b) const {
    PanelColumn result;
    (*this)(Points{a.data(), a.size(), 1}, 0, Points{b.data(), b.size(), 1},
            PanelView{result.data(), panel_rows, 1});
    return result[0];
  }

  /// The metric in which neighbours are nearest: for each axis, the reciprocal of the distance at
  /// which the correlation first falls below 0.8, to within `step_factor`. It is zero for an axis
  /// that the kernel ignores.
  Vector compute_inverse_ranges(const Matrix& points, double step_factor) const {
    constexpr double threshold = 0.8;
    constexpr double max_relative_range = 1e6;
    Vector result = Vector::Zero(points.rows());
    const Vector origin = points.col(0);
    const double variance = evaluate(origin, origin);
    for (Index axis = 0; axis < result.size(); ++axis) {
      const Vector coordinates = get_row(points, axis);
      const double extent = coordinates.maxCoeff() - coordinates.minCoeff();
      double distance = 1e-6 * extent;
      while (distance < max_relative_range * extent && result[axis] == 0) {
        Vector shifted = origin;
        shifted[axis] += distance *= step_factor;
        if (evaluate(origin, shifted) < threshold * variance) result[axis] = 1 / distance;
      }
    }
    return result;
  }
};

inline Points view_points(const Matrix& points, Index first, Index count) {
  return {points.data() + first * points.rows(), points.rows(), count};
}

inline Points view_points(const Matrix& points) { return view_points(points, 0, points.cols()); }

/// GP regression on weighted points, a weight being the reciprocal of the noise's standard
/// deviation. It factors I + W K W, whose eigenvalues are at least 1 however singular the kernel
/// matrix K is.
class DenseSolver {
 public:
  /// `subtrahend`, unless it is empty, is subtracted from K.
  bool factor(const BoundKernel& kernel, const Points& points,
              const Eigen::Ref<const Vector>& weights, const Matrix& subtrahend = {}) {
    points_ = points;
    weights_ = weights;
    return cholesky_.factor(size(), [&](Index row, PanelView panel) {
      CancellationScope::check();
      kernel(points, row, view_points(points_, 0, panel.cols()), panel);
      for (Index j = 0; j < panel.cols() && subtrahend.size() > 0; ++j) {
        for (Index i = row; i < panel.cols(); ++i) panel(i - row, j) -= subtrahend(i, j);
      }
      const PanelColumn row_weights = load_panel_column(weights_, row);
      bool is_leading_zero = true;
      for (Index j = 0; j < panel.cols(); ++j) {
        panel.col(j) *= row_weights * weights_[j];
        is_leading_zero = is_leading_zero && panel.col(j).abs().sum() < zero_threshold;
        if (is_leading_zero) panel.col(j).setZero();
        if (j >= row) panel(j - row, j) += 1;
      }
    });
  }

  Index size() const { return points_.cols(); }
  const Matrix& points() const { return points_; }
  const Vector& weights() const { return weights_; }
  const Cholesky& cholesky() const { return cholesky_; }

  /// For one panel of new points, the rows v whose product with the whitened residuals is the GP's
  /// mean there, and whose squared norm is the variance that the data remove.
  void compute_gains(const BoundKernel& kernel, const Points& targets, Index first,
                     Panel& out) const {
    out.setZero(panel_rows, cholesky_.padded_size());
    kernel(targets, first, view_points(points_), PanelView{out.data(), panel_rows, size()});
    for (Index j = 0; j < size(); ++j) out.col(j) *= weights_[j];
    cholesky_.solve_rows(out);
  }

 private:
  // Relative to the identity. Exact zeros let the factor skip the points that lie far apart.
  static constexpr double zero_threshold = 1e-12;

  Matrix points_;
  Vector weights_;
  Cholesky cholesky_;
};

}  // namespace artesian::detail
