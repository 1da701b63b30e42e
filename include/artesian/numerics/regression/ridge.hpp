#pragma once

#include <artesian/numerics/linalg/matrices.hpp>

// Linear regression for the adaptation of samplers. Samples are rows.

namespace artesian::detail {

/// Ridge regression through the origin. Returns the coefficients, a column for each target, and
/// leaves the residuals in `targets`.
inline Matrix fit_ridge_regression(const Matrix& features, Matrix& targets, double penalty) {
  Matrix gram = multiply_transposed(features, features);
  for (Index j = 0; j < gram.cols(); ++j) gram(j, j) += penalty;
  Matrix coefficients = multiply_transposed(features, targets);
  Cholesky factor;
  if (!factor.factor(gram)) return Matrix::Zero(features.cols(), targets.cols());
  for (Index j = 0; j < targets.cols(); ++j) factor.solve_system(coefficients.col(j));
  subtract_product(targets, features, coefficients);
  return coefficients;
}

}  // namespace artesian::detail
