#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include <artesian/numerics/linalg/matrices.hpp>
#include <artesian/numerics/linalg/principal_axes.hpp>

namespace artesian::detail {

/// A quadratic model of a log-likelihood about the origin.
struct LocalQuadratic {
  Vector gradient;
  Matrix information;  ///< Minus the Hessian, with its negative eigenvalues set to zero.

  /// By central differences of unit length. Empty if a value is not finite.
  static std::optional<LocalQuadratic> fit(
      Index dimension, const std::function<double(const Vector&)>& log_likelihood) {
    const auto evaluate = [&](Index i, Index j, double step) {
      Vector point = Vector::Zero(dimension);
      point[i] = point[j] = step;
      return log_likelihood(point);
    };
    const double centre = log_likelihood(Vector::Zero(dimension));
    LocalQuadratic result{Vector(dimension), Matrix(dimension, dimension)};
    Vector forward(dimension);
    Matrix& information = result.information;
    for (Index i = 0; i < dimension; ++i) {
      forward[i] = evaluate(i, i, 1);
      const double backward = evaluate(i, i, -1);
      result.gradient[i] = (forward[i] - backward) / 2;
      information(i, i) = 2 * centre - forward[i] - backward;
      for (Index j = 0; j < i; ++j)
        information(i, j) = information(j, i) =
            forward[i] + forward[j] - centre - evaluate(i, j, 1);
    }
    const double norm = std::sqrt(squared_norm(information));
    if (!std::isfinite(norm)) return std::nullopt;
    // The shifted matrix is positive definite, so its singular vectors are its eigenvectors.
    const double offset = 2 * norm + 1;
    for (Index i = 0; i < dimension; ++i) information(i, i) += offset;
    const auto [axes, variances] = compute_exact_principal_axes(information, dimension);
    Matrix scaled_axes = axes;
    for (Index i = 0; i < dimension; ++i)
      scale(scaled_axes.col(i),
            std::max(std::sqrt(variances[i] * static_cast<double>(dimension)) - offset, 0.0));
    information = multiply_nt(scaled_axes, axes);
    return result;
  }
};

/// The affine map that takes draws of one Gaussian posterior to another with the same prior.
/// `deviations` have a column for each draw, minus the mean. Returns the change of each.
inline Matrix compute_posterior_shift(const LocalQuadratic& from, const LocalQuadratic& to,
                                      const Matrix& prior_precision, const Matrix& deviations) {
  Cholesky from_factor;
  Cholesky to_factor;
  Matrix changes = Matrix::Zero(deviations.rows(), deviations.cols());
  if (!from_factor.factor(from.information + prior_precision) ||
      !to_factor.factor(to.information + prior_precision))
    return changes;
  Vector mean_shift = to.gradient - from.gradient;
  to_factor.solve_system(mean_shift);
  for (Index d = 0; d < deviations.cols(); ++d) {
    Vector moved = from_factor.multiply_transposed(deviations.col(d));
    to_factor.solve_transposed(moved);
    add_scaled(moved, 1, mean_shift);
    add_scaled(moved, -1, deviations.col(d));
    assign(changes.col(d), moved);
  }
  return changes;
}

}  // namespace artesian::detail
