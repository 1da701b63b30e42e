#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/numerics/linalg/matrices.hpp>

namespace artesian::detail {

/// The covariance factor × factorᵀ + diag(variance).
struct LowRankPlusDiagonal {
  Matrix factor;
  Vector variance;
};

/// Approximates samplesᵀ samples, by a pivoted Cholesky factor of its correlations.
inline LowRankPlusDiagonal factor_gram_matrix(Matrix samples, Index max_rank) {
  constexpr double negligible_variance = 1e-6;  // As a fraction of a column's own.
  const Index rank = std::min(max_rank, samples.cols());
  const auto row_count = static_cast<double>(samples.rows());
  const Vector scales = normalise_columns(samples);
  LowRankPlusDiagonal result{Matrix::Zero(samples.cols(), rank), Vector(samples.cols())};
  auto& [factor, variance] = result;
  for (Index k = 0; k <= rank; ++k) {
    for (Index j = 0; j < samples.cols(); ++j) variance[j] = squared_norm(samples.col(j));
    const Index pivot = std::ranges::max_element(variance) - variance.begin();
    if (k == rank || variance[pivot] <= negligible_variance * row_count) {
      factor.conservativeResize(Eigen::NoChange, k);
      break;
    }
    Vector direction = samples.col(pivot);
    scale(direction, 1 / std::sqrt(variance[pivot]));
    for (Index j = 0; j < samples.cols(); ++j) {
      const double coefficient = dot(direction, samples.col(j));
      add_scaled(samples.col(j), -coefficient, direction);
      if (scales[j] > 0) factor(j, k) = coefficient / scales[j];
    }
  }
  for (Index j = 0; j < samples.cols(); ++j)
    variance[j] /= scales[j] > 0 ? scales[j] * scales[j] : 1;
  return result;
}

}  // namespace artesian::detail
