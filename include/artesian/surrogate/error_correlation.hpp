#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/low_rank.hpp>
#include <artesian/numerics/linalg/pivoted_cholesky.hpp>
#include <artesian/numerics/linalg/principal_axes.hpp>

// A low-rank plus diagonal model of the correlation between an emulator's errors. Runs are rows.

namespace artesian::detail {

/// Divides each column by its root mean square. Columns of zeros are unchanged.
inline Matrix scale_to_unit_rms(Matrix errors) {
  for (Index j = 0; j < errors.cols(); ++j) normalize(errors.col(j));
  scale(errors, std::sqrt(static_cast<double>(errors.rows())));
  return errors;
}

/// A correlation matrix by probabilistic principal components (Tipping and Bishop 1999), whose
/// diagonal term is then set to give unit variances.
inline LowRankPlusDiagonal fit_low_rank_correlation(const PrincipalAxes& principal, Index rank) {
  constexpr double norm_margin = 1.0001;  // Keeps the diagonal positive if the rank is exact.
  const auto size = static_cast<double>(principal.axes.rows());
  const double explained =
      compute_sum(as_vector(as_span(principal.variances).first(to_size(rank))));
  const double noise = std::max(0.0, size - explained) / (size - static_cast<double>(rank));
  Matrix factor = take_first_columns(principal.axes, rank);
  for (Index k = 0; k < rank; ++k) {
    scale(factor.col(k), std::sqrt(std::max(principal.variances[k] - noise, 0.0)));
  }
  for (Index i = 0; i < factor.rows(); ++i) {
    double square = 0;
    for (Index k = 0; k < rank; ++k) square += factor(i, k) * factor(i, k);
    const double divisor = std::max(1.0, norm_margin * std::sqrt(square));
    for (Index k = 0; k < rank; ++k) factor(i, k) /= divisor;
  }
  Vector variance = compute_row_squared_norms(factor);
  for (double& value : as_span(variance)) value = 1 - value;
  return {std::move(factor), std::move(variance)};
}

/// Minus twice the normal log density of the rows of `errors`, up to a constant.
inline double compute_deviance(const LowRankPlusDiagonal& covariance, const Matrix& errors) {
  const Vector precisions = compute_reciprocals(covariance.variance);
  const Matrix solved_factor = scale_rows(covariance.factor, precisions);
  Matrix projections = transposed(multiply_nn(errors, solved_factor));
  Matrix capacitance = multiply_tn(covariance.factor, solved_factor);
  for (Index k = 0; k < capacitance.cols(); ++k) capacitance(k, k) += 1;
  LowRankUpdate update;
  if (!update.factor(capacitance)) return infinity;
  return static_cast<double>(errors.rows()) * covariance.variance.array().log().sum() +
         dot(compute_column_squared_norms(errors), precisions) +
         update.compute_deviance_change(projections);
}

/// The rank that minimizes the cross-validated deviance of standardized `errors`.
inline Index select_correlation_rank(const Matrix& errors, Index max_rank) {
  constexpr Index fold_count = 5;
  max_rank = std::min({max_rank, errors.rows() / fold_count, errors.cols() - 1});
  if (max_rank <= 0) return 0;
  std::vector<double> deviances(to_size(max_rank + 1));
  for (Index fold = 0; fold < fold_count; ++fold) {
    std::vector<Index> test_rows;
    std::vector<Index> training_rows;
    for (Index i = 0; i < errors.rows(); ++i) {
      (i % fold_count == fold ? test_rows : training_rows).push_back(i);
    }
    const Matrix test_errors = take_rows(errors, test_rows);
    const PrincipalAxes principal =
        compute_principal_axes(scale_to_unit_rms(take_rows(errors, training_rows)), max_rank);
    deviances[0] += squared_norm(test_errors);
    for (Index rank = 1; rank <= max_rank; ++rank) {
      at(deviances, rank) +=
          compute_deviance(fit_low_rank_correlation(principal, rank), test_errors);
    }
  }
  return std::min_element(deviances.begin(), deviances.end()) - deviances.begin();
}

}  // namespace artesian::detail
