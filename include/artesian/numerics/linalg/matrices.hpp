#pragma once

#include <cmath>
#include <optional>

#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/numerics/linalg/product.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

// Operations on whole matrices that instantiate none of Eigen's products. Samples are rows.

namespace artesian::detail {

/// aᵀb.
inline Matrix multiply_transposed(const Matrix& a, const Matrix& b) {
  Matrix result = Matrix::Zero(a.cols(), b.cols());
  add_product(make_view(result), make_view(a).transposed(), make_view(b));
  return result;
}

/// sum −= a b.
inline void subtract_product(Matrix& sum, const Matrix& a, Matrix b) {
  scale(b, -1);
  add_product(make_view(sum), make_view(a), make_view(b));
}

inline Vector multiply_vector(const Matrix& a, const Vector& x) {
  Vector result = Vector::Zero(a.rows());
  for (Index j = 0; j < a.cols(); ++j) add_scaled(result, x[j], a.col(j));
  return result;
}

inline Vector multiply_transposed(const Matrix& a, const Vector& x) {
  Vector result(a.cols());
  for (Index j = 0; j < a.cols(); ++j) result[j] = dot(a.col(j), x);
  return result;
}

/// Divides each column by its root mean square, and returns the factors: zero for a column of
/// zeros.
inline Vector normalise_columns(Matrix& samples) {
  Vector factors(samples.cols());
  for (Index j = 0; j < samples.cols(); ++j) {
    const double square = squared_norm(samples.col(j)) / static_cast<double>(samples.rows());
    factors[j] = square > 0 ? 1 / std::sqrt(square) : 0;
    scale(samples.col(j), factors[j]);
  }
  return factors;
}

/// The reciprocal of the variance of each column, or zero for a constant column.
inline Vector compute_inverse_variances(Matrix samples) {
  centre_columns(samples);
  Vector factors = normalise_columns(samples);
  multiply(factors, factors);
  return factors;
}

/// The inverse of `matrix`, or nothing if it is not positive definite.
inline std::optional<Matrix> invert_positive_definite(const Matrix& matrix) {
  Cholesky factor;
  if (!factor.factor(matrix)) return std::nullopt;
  Matrix root = Matrix::Identity(matrix.rows(), matrix.rows());
  factor.solve(root);
  return multiply_transposed(root, root);
}

}  // namespace artesian::detail
