#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/support/arrays.hpp>

// Every distinct Eigen product adds about 0.3 s to the compilation of a header-only program. Each
// function here holds at most one, and serves all matrices and blocks. As in BLAS, the suffix has
// `t` for an operand that is transposed and `n` for one that is not.

namespace artesian::detail {

using MatrixRef = Eigen::Ref<Matrix>;
using ConstMatrixRef = Eigen::Ref<const Matrix>;

/// sum += factor × a b.
inline void add_product_nn(MatrixRef sum, double factor, const ConstMatrixRef& a,
                           const ConstMatrixRef& b) {
  sum.noalias() += factor * a * b;
}

/// sum += factor × aᵀ b.
inline void add_product_tn(MatrixRef sum, double factor, const ConstMatrixRef& a,
                           const ConstMatrixRef& b) {
  sum.noalias() += factor * a.transpose() * b;
}

/// sum += a bᵀ.
inline void add_product_nt(MatrixRef sum, const ConstMatrixRef& a, const ConstMatrixRef& b) {
  sum.noalias() += a * b.transpose();
}

inline Matrix multiply_nn(const ConstMatrixRef& a, const ConstMatrixRef& b) {
  Matrix product = Matrix::Zero(a.rows(), b.cols());
  add_product_nn(product, 1, a, b);
  return product;
}

inline Matrix multiply_tn(const ConstMatrixRef& a, const ConstMatrixRef& b) {
  Matrix product = Matrix::Zero(a.cols(), b.cols());
  add_product_tn(product, 1, a, b);
  return product;
}

inline Matrix multiply_nt(const ConstMatrixRef& a, const ConstMatrixRef& b) {
  Matrix product = Matrix::Zero(a.rows(), b.rows());
  add_product_nt(product, a, b);
  return product;
}

/// difference −= a x.
inline void subtract_vector_product(Vector& difference, const ConstMatrixRef& a, const Vector& x) {
  difference.noalias() -= a * x;
}

/// aᵀ x.
inline Vector multiply_vector_t(const ConstMatrixRef& a, const Vector& x) {
  Vector product = Vector::Zero(a.cols());
  product.noalias() += a.transpose() * x;
  return product;
}

/// Replaces each column b by U⁻¹ b.
inline void solve_upper(const Matrix& upper, Matrix& columns) {
  upper.triangularView<Eigen::Upper>().solveInPlace(columns);
}

/// Replaces each column b by L⁻ᵀ b.
inline void solve_lower_transposed(const Matrix& lower, Matrix& columns) {
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(columns);
}

/// Subtracts the mean and divides by the sample sd, and returns both.
inline std::pair<double, double> standardize(Vector& samples) {
  const double mean = compute_mean(samples);
  shift(samples, -mean);
  const double sd = std::sqrt(squared_norm(samples) / static_cast<double>(samples.size() - 1));
  divide(samples, sd);
  return {mean, sd};
}

/// diag(factors) × matrix.
inline Matrix scale_rows(Matrix matrix, const Vector& factors) {
  for (Index j = 0; j < matrix.cols(); ++j) multiply(matrix.col(j), factors);
  return matrix;
}

inline Vector compute_reciprocals(Vector values) {
  for (double& value : as_span(values)) value = 1 / value;
  return values;
}

/// The rounding depends on the alignment of `norms`.
inline void fill_row_squared_norms(const Matrix& matrix, std::span<double> norms) {
  Eigen::Map<Vector>{norms.data(), matrix.rows()} = matrix.rowwise().squaredNorm();
}

inline Vector compute_row_squared_norms(const Matrix& matrix) {
  Vector norms(matrix.rows());
  fill_row_squared_norms(matrix, as_span(norms));
  return norms;
}

inline Vector compute_column_squared_norms(const Matrix& matrix) {
  Vector norms(matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) norms[j] = squared_norm(matrix.col(j));
  return norms;
}

inline Vector compute_column_sums(const Matrix& matrix) {
  Vector sums(matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) sums[j] = compute_sum(matrix.col(j));
  return sums;
}

inline Matrix take_columns(const Matrix& matrix, std::span<const Index> columns) {
  Matrix selection(matrix.rows(), std::ssize(columns));
  for (Index j = 0; j < selection.cols(); ++j) assign(selection.col(j), matrix.col(at(columns, j)));
  return selection;
}

/// The inverse of `take_columns`.
inline void set_columns(Matrix& matrix, std::span<const Index> indices, const Matrix& columns) {
  for (Index j = 0; j < columns.cols(); ++j) assign(matrix.col(at(indices, j)), columns.col(j));
}

inline Matrix take_first_columns(const Matrix& matrix, Index count) {
  return matrix.leftCols(count);
}

inline Matrix take_last_rows(const Matrix& matrix, Index count) { return matrix.bottomRows(count); }

/// [left right].
inline Matrix join_columns(const Matrix& left, const Matrix& right) {
  Matrix joined(left.rows(), left.cols() + right.cols());
  std::copy_n(right.data(), right.size(), std::copy_n(left.data(), left.size(), joined.data()));
  return joined;
}

/// `top` above `bottom`. One of them may be empty.
inline Matrix join_rows(const Matrix& top, const Matrix& bottom) {
  Matrix joined(top.rows() + bottom.rows(), std::max(top.cols(), bottom.cols()));
  for (Index j = 0; j < joined.cols(); ++j) {
    for (Index i = 0; i < top.rows(); ++i) joined(i, j) = top(i, j);
    for (Index i = 0; i < bottom.rows(); ++i) joined(top.rows() + i, j) = bottom(i, j);
  }
  return joined;
}

/// A row for each vector, of its first `column_count` entries.
inline Matrix stack_rows(std::span<const Vector> rows, Index column_count) {
  Matrix stacked(std::ssize(rows), column_count);
  for (Index i = 0; const Vector& row : rows) set_row(stacked, i++, row);
  return stacked;
}

}  // namespace artesian::detail
