#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/error_model/solvers/dense.hpp>
#include <artesian/numerics/statistics/resampling.hpp>
#include <artesian/support/cancellation.hpp>

namespace artesian::detail {

/// A low-rank approximation F Fᵀ of a kernel matrix: its Cholesky factor with a few pivots, which
/// is a Nyström approximation. The pivots are chosen in batches, so that the work is matrix
/// products.
class KernelFactor {
 public:
  /// Adds pivots until the remainder is negligible, or the rank is at its limit. The rank is zero
  /// if the first pivots explain too little.
  KernelFactor(const BoundKernel& kernel, const Matrix& points, const Vector& precisions)
      : remainders_{kernel.compute_variances(view_points(points))} {
    const double total = compute_weighted_remainders(precisions).sum();
    Matrix features(points.cols(), 0);
    std::vector<Index> pivots;
    double remainder = total;
    const double tolerance = std::max(negligible_remainder, relative_rounding_error * total);
    while (remainder > tolerance && std::ssize(pivots) < max_rank) {
      CancellationScope::check();
      if (!add_pivots(kernel, points, select_candidates(precisions), pivots, features)) break;
      remainder = compute_weighted_remainders(precisions).sum();
      if (std::ssize(pivots) >= trial_rank && remainder > max_trial_fraction * total) return;
    }
    is_complete_ = remainder <= tolerance;
    features_ = std::move(features);
    pivot_points_ = take_columns(points, pivots);
    pivot_factor_ = take_rows(features_, pivots);
  }

  /// Whether the kernel minus F Fᵀ may be ignored at the fitted points.
  bool is_complete() const { return is_complete_; }
  Index rank() const { return pivot_points_.cols(); }

  /// F, with a row for each point. It can be taken once.
  Matrix take_features() { return std::move(features_); }

  /// The rows of F for other points.
  Matrix compute_features(const BoundKernel& kernel, const Matrix& points) const {
    Matrix covariances(points.cols(), rank());
    if (rank() == 0) return covariances;
    kernel.fill_matrix(view_points(points), view_points(pivot_points_), covariances);
    return multiply_nn(covariances, invert_transposed(pivot_factor_));
  }

 private:
  // The trace of the remainder, weighted by the precisions. The log-likelihood's error is a
  // fraction of it.
  static constexpr double negligible_remainder = 0.2;
  static constexpr double relative_rounding_error = 1e-11;
  static constexpr Index max_rank = 144;
  static constexpr Index trial_rank = 24;
  static constexpr double max_trial_fraction = 0.15;
  static constexpr Index candidate_count = 48;
  static constexpr Index batch_size = 12;

  static Matrix invert_transposed(const Matrix& lower) {
    Matrix inverse = Matrix::Identity(lower.rows(), lower.rows());
    solve_lower_transposed(lower, inverse);
    return inverse;
  }

  Vector compute_weighted_remainders(const Vector& precisions) const {
    Vector result = remainders_;
    multiply(result, precisions);
    return result;
  }

  // In proportion to the remainders, since the largest lie at the edges of the points.
  std::vector<Index> select_candidates(const Vector& precisions) const {
    const std::vector<std::size_t> sample =
        resample_indices(as_span(compute_weighted_remainders(precisions)), candidate_count);
    std::vector<Index> candidates{sample.begin(), sample.end()};
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    return candidates;
  }

  // Returns false if rounding errors are all that remains.
  bool add_pivots(const BoundKernel& kernel, const Matrix& points,
                  const std::vector<Index>& candidates, std::vector<Index>& pivots,
                  Matrix& features) {
    const Index rank = std::ssize(pivots);
    const Index count = std::ssize(candidates);
    const Matrix candidate_points = take_columns(points, candidates);
    Matrix covariance(count, count);
    kernel.fill_matrix(view_points(candidate_points), view_points(candidate_points), covariance);
    const double min_variance = relative_rounding_error * covariance.diagonal().maxCoeff();
    Matrix old_features(rank, count);
    for (Index j = 0; j < count; ++j) {
      for (Index k = 0; k < rank; ++k) old_features(k, j) = features(at(candidates, j), k);
    }
    add_product_tn(covariance, -1, old_features, old_features);

    // Each pivot is the candidate that explains most of the others.
    std::vector<Index> selected;
    Matrix factor(count, std::min(batch_size, max_rank - rank));
    while (std::ssize(selected) < factor.cols()) {
      Index best = -1;
      double max_gain = 0;
      for (Index j = 0; j < count; ++j) {
        const double gain = covariance(j, j) > min_variance
                                ? squared_norm(covariance.col(j)) / covariance(j, j)
                                : 0;
        if (gain <= max_gain) continue;
        max_gain = gain;
        best = j;
      }
      if (best < 0) break;
      auto column = factor.col(std::ssize(selected));
      assign(column, covariance.col(best));
      divide(column, std::sqrt(covariance(best, best)));
      for (Index j = 0; j < count; ++j) add_scaled(covariance.col(j), -column[j], column);
      selected.push_back(best);
      pivots.push_back(at(candidates, best));
    }
    const Index new_count = std::ssize(selected);
    if (new_count == 0) return false;
    Matrix columns(points.cols(), new_count);
    kernel.fill_matrix(view_points(points), view_points(take_columns(candidate_points, selected)),
                       columns);
    add_product_nn(columns, -1, features, take_columns(old_features, selected));
    features.conservativeResize(Eigen::NoChange, rank + new_count);
    features.rightCols(new_count).setZero();
    add_product_nn(features.rightCols(new_count), 1, columns,
                   invert_transposed(take_rows(take_first_columns(factor, new_count), selected)));
    for (Index k = rank; k < rank + new_count; ++k)
      mutable_entries(remainders_) =
          (entries(remainders_) - entries(features.col(k)).square()).max(0);
    return true;
  }

  Vector remainders_;  // The diagonal of the kernel minus F Fᵀ.
  Matrix features_;
  Matrix pivot_points_;
  Matrix pivot_factor_;  // The pivots' rows of F, which are lower triangular.
  bool is_complete_ = false;
};

}  // namespace artesian::detail
