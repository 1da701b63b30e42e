#pragma once

#include <cmath>
#include <utility>

#include <artesian/numerics/linalg/dense.hpp>

namespace artesian::detail {

/// Least squares by a Gram-Schmidt QR factorization. A column that depends linearly on earlier ones
/// gets a zero column of Q and a zero coefficient.
class LeastSquares {
 public:
  explicit LeastSquares(Matrix design)
      : q_{std::move(design)}, r_{Matrix::Zero(q_.cols(), q_.cols())} {
    Vector column(q_.rows());
    for (Index j = 0; j < q_.cols(); ++j) {
      assign(column, q_.col(j));
      const double norm = std::sqrt(squared_norm(column));
      const ConstMatrixRef basis = std::as_const(q_).leftCols(j);
      for (int pass = 0; pass < pass_count; ++pass) {
        const Vector projection = multiply_vector_t(basis, column);
        subtract_vector_product(column, basis, projection);
        for (Index i = 0; i < j; ++i) r_(i, j) += projection[i];
      }
      const double residual_norm = std::sqrt(squared_norm(column));
      const bool is_independent = residual_norm > rank_tolerance * norm;
      r_(j, j) = is_independent ? residual_norm : 1;
      scale(column, is_independent ? 1 / residual_norm : 0);
      assign(q_.col(j), column);
      rank_ += is_independent ? 1 : 0;
    }
  }

  const Matrix& q() const { return q_; }
  Index rank() const { return rank_; }

  /// Returns a column of coefficients for each target, and leaves the residuals in `targets`.
  Matrix fit_in_place(Matrix& targets) const {
    Matrix coefficients = Matrix::Zero(q_.cols(), targets.cols());
    for (int pass = 0; pass < pass_count; ++pass) {
      const Matrix projections = multiply_tn(q_, targets);
      add_product_nn(targets, -1, q_, projections);
      add_scaled(coefficients, 1, projections);
    }
    solve_upper(r_, coefficients);
    return coefficients;
  }

 private:
  static constexpr int pass_count = 2;  // The second removes the rounding error of the first.
  static constexpr double rank_tolerance = 1e-11;  // Relative to the column's norm.

  Matrix q_;
  Matrix r_;
  Index rank_ = 0;
};

}  // namespace artesian::detail
