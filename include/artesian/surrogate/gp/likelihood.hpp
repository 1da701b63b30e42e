#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/least_squares.hpp>
#include <artesian/surrogate/gp/kernel.hpp>

namespace artesian::detail {

/// A kernel and its nugget as one vector for the optimizer: the log inverse lengths, the warp
/// coefficients, the amplitude coefficients, the log nugget of remote runs, and the log nugget.
struct GpHyperparameters {
  Vector values = {};

  static GpHyperparameters make_constant(Index input_count, double log_inverse_length, double warp,
                                         double amplitude, double log_nugget) {
    GpHyperparameters result{Vector(4 * input_count + 2)};
    double* next = std::fill_n(result.values.data(), input_count, log_inverse_length);
    next = std::fill_n(next, input_count, warp);
    std::fill_n(next, 2 * input_count, amplitude);
    result.log_remote_nugget() = result.log_nugget() = log_nugget;
    return result;
  }

  Index input_count() const { return values.size() / 4; }
  double& log_inverse_length(Index input) { return values[input]; }
  double& warp_coefficient(Index input) { return values[input_count() + input]; }
  double& amplitude_coefficient(Index feature) { return values[2 * input_count() + feature]; }
  double& log_remote_nugget() { return values[values.size() - 2]; }
  double& log_nugget() { return values[values.size() - 1]; }

  double nugget() const { return std::exp(values[values.size() - 1]); }

  /// Log-linear in each run's `remoteness`, which is 0 at `nugget()` and 1 at the remote nugget.
  Vector compute_nuggets(Vector remoteness) const {
    const double log_ratio = values[values.size() - 2] - values[values.size() - 1];
    for (double& value : as_span(remoteness)) value = nugget() * std::exp(value * log_ratio);
    return remoteness;
  }

  GpKernel make_kernel() const {
    const Index count = input_count();
    const Vector log_inverse_lengths = values.head(count);
    return {log_inverse_lengths.array().exp(), values.segment(count, count),
            values.segment(2 * count, 2 * count)};
  }
};

/// The gradient of the restricted log-likelihood of several targets that share a kernel. Each has
/// its own trend and variance, which are integrated out, and a weight.
class GpLikelihood {
 public:
  /// Returns false if the correlation matrix is not positive definite or the gradient not finite.
  bool compute_gradient(const GpHyperparameters& point, const Matrix& features,
                        const Matrix& targets, const Vector& remoteness, const Vector& weights,
                        GpHyperparameters& gradient) {
    const GpKernel kernel = point.make_kernel();
    const Index run_count = features.rows();
    const Matrix u = kernel.compute_coordinates(features);
    const Vector nuggets = point.compute_nuggets(remoteness);
    correlations_.resize(run_count, run_count);
    fill_cauchy_correlations(u, compute_row_squared_norms(u), 0, correlations_);
    for (Index i = 0; i < run_count; ++i) correlations_(i, i) = 1 + nuggets[i];
    if (!cholesky_.factor(correlations_)) return false;

    const Vector inverse_amplitudes = compute_reciprocals(kernel.compute_amplitudes(features));
    compute_adjoint(scale_rows(make_trend_design(features), inverse_amplitudes),
                    scale_rows(targets, inverse_amplitudes), weights);
    gradient.log_nugget() = gradient.log_remote_nugget() = 0;
    for (Index i = 0; i < run_count; ++i) {
      const double derivative = adjoint_(i, i) * nuggets[i] / 2;
      gradient.log_nugget() += (1 - remoteness[i]) * derivative;
      gradient.log_remote_nugget() += remoteness[i] * derivative;
    }

    multiply(adjoint_, correlations_);
    Vector amplitude_adjoint = compute_column_sums(adjoint_);
    const Vector log_amplitudes = kernel.compute_log_amplitudes(features);
    for (Index i = 0; i < run_count; ++i)
      amplitude_adjoint[i] *= GpKernel::differentiate_saturation(log_amplitudes[i]);
    const Vector amplitude_gradient = multiply_vector_t(features, amplitude_adjoint);
    for (Index j = 0; j < features.cols(); ++j)
      gradient.amplitude_coefficient(j) = amplitude_gradient[j];

    multiply(adjoint_, correlations_);
    Matrix u_adjoint = multiply_nn(adjoint_, u);
    add_scaled(u_adjoint, -1, scale_rows(u, compute_column_sums(adjoint_)));
    scale(u_adjoint, 2);
    for (Index j = 0; j < u.cols(); ++j) {
      gradient.log_inverse_length(j) = dot(u_adjoint.col(j), u.col(j));
      gradient.warp_coefficient(j) =
          kernel.inverse_lengths[j] * dot(u_adjoint.col(j), features.col(u.cols() + j));
    }
    bool is_finite = true;
    for (const double value : as_span(gradient.values))
      is_finite = is_finite && std::isfinite(value);
    return is_finite;
  }

 private:
  // Twice the derivative with respect to the correlation matrix K = LLᵀ: L⁻ᵀ(RRᵀ + QQᵀ - I)L⁻¹,
  // where Q spans the whitened trend and R holds the standardized whitened residuals.
  void compute_adjoint(Matrix trend, Matrix residuals, const Vector& weights) {
    const Index size = trend.rows();
    cholesky_.solve(trend);
    cholesky_.solve(residuals);
    const LeastSquares least_squares{std::move(trend)};
    least_squares.fit_in_place(residuals);
    const auto degrees_of_freedom = static_cast<double>(size - least_squares.rank());
    for (Index k = 0; k < residuals.cols(); ++k) {
      normalize(residuals.col(k));
      scale(residuals.col(k), std::sqrt(weights[k] * degrees_of_freedom));
    }

    inverse_factor_ = Matrix::Zero(size, size);
    for (Index i = 0; i < size; ++i) inverse_factor_(i, i) = 1;
    cholesky_.solve(inverse_factor_);
    const Matrix& inverse = inverse_factor_;
    const Matrix low_rank = multiply_tn(inverse, join_columns(least_squares.q(), residuals));
    adjoint_ = Matrix::Zero(size, size);
    // Computes the lower triangle in strips, which skip the zeros of L⁻¹, and mirrors it.
    for (Index row = 0; row < size; row += 2 * panel_rows) {
      const Index count = std::min(2 * panel_rows, size - row);
      const MatrixRef strip = adjoint_.block(row, 0, count, row + count);
      add_product_nt(strip, low_rank.middleRows(row, count), low_rank.topRows(row + count));
      add_product_tn(strip, -1, inverse.block(row, row, size - row, count),
                     inverse.block(row, 0, size - row, row + count));
      for (Index i = row; i < row + count; ++i) {
        for (Index j = 0; j < row; ++j) adjoint_(j, i) = adjoint_(i, j);
      }
    }
  }

  Cholesky cholesky_;
  Matrix correlations_;
  Matrix inverse_factor_;
  Matrix adjoint_;
};

}  // namespace artesian::detail
