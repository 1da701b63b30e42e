#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/low_rank.hpp>
#include <artesian/support/error.hpp>

namespace artesian::detail {

/// The whitened residuals of each column of `outputs`.
inline Matrix whiten_residuals(const LinearizedLikelihood& likelihood, Matrix outputs) {
  for (Index j = 0; j < outputs.cols(); ++j)
    assign(outputs.col(j), likelihood.residuals(outputs.col(j)));
  return likelihood.whiten(outputs);
}

/// A Gaussian prior of the outputs: their mean plus `factor` × v, for standard normal weights v.
struct OutputPrior {
  Cholesky component_factor;  ///< The components are this times v.
  Matrix factor;

  OutputPrior(Matrix component_covariance, const Matrix& patterns) {
    // The covariance is singular if there are more components than the model has directions.
    const double nugget = 1e-13 * component_covariance.trace() + 1e-12;
    for (Index c = 0; c < component_covariance.rows(); ++c)
      component_covariance(c, c) += nugget + 1e-9 * component_covariance(c, c);
    if (!component_factor.factor(component_covariance))
      fail("the covariance of the ensemble's outputs is not finite");
    factor = multiply_nn(patterns, component_factor.lower());
  }

  /// Converts steps of v into the components' inverse covariance times their steps.
  Matrix to_multipliers(Matrix steps) const {
    for (Index j = 0; j < steps.cols(); ++j) component_factor.solve_transposed(steps.col(j));
    return steps;
  }
};

/// The linear-Gaussian problem of an `OutputPrior` and a likelihood whose covariance is multiplied
/// by `inflation`. In whitened rows the residuals are B v + e, with standard normal v and e.
class LinearSystem {
 public:
  LinearSystem(const OutputPrior& prior, std::shared_ptr<const LinearizedLikelihood> likelihood,
               double inflation = 1)
      : likelihood_{std::move(likelihood)},
        inflation_{inflation},
        design_{likelihood_->whiten(prior.factor)} {
    Matrix capacitance = Matrix::Identity(design_.cols(), design_.cols());
    add_product_tn(capacitance, 1 / inflation, design_, design_);
    is_valid_ = update_.factor(capacitance);
  }

  /// False if the noise is too small for double precision.
  bool is_valid() const { return is_valid_; }

  const LinearSystem& require_valid() const {
    if (!is_valid_)
      fail("the observations' noise is too small for an ensemble update in double precision");
    return *this;
  }

  const LinearizedLikelihood& likelihood() const { return *likelihood_; }
  const Matrix& design() const { return design_; }

  /// The Gauss-Newton steps of v from `weights`, at which the whitened residuals are `residuals`.
  Matrix compute_steps(const Matrix& residuals, Matrix weights) const {
    scale(weights, -1);
    add_product_tn(weights, 1 / inflation_, design_, residuals);
    for (Index j = 0; j < weights.cols(); ++j) update_.cholesky().solve_system(weights.col(j));
    return weights;
  }

  /// The next three are for an inflation of 1. Minus twice the log marginal density of the whitened
  /// residuals at v = 0, up to a constant.
  double compute_deviance(const Matrix& residuals) const {
    Matrix projections = multiply_tn(design_, residuals);
    return squared_norm(residuals) + update_.compute_deviance_change(projections);
  }

  /// (I + B Bᵀ)⁻¹ `columns`.
  Matrix solve(Matrix columns) const {
    const Matrix steps = compute_steps(columns, Matrix::Zero(design_.cols(), columns.cols()));
    add_product_nn(columns, -1, design_, steps);
    return columns;
  }

  /// The number of weights that the data determine.
  double compute_degrees_of_freedom() const {
    Matrix inverse_factor = Matrix::Identity(design_.cols(), design_.cols());
    update_.cholesky().solve(inverse_factor);
    return static_cast<double>(design_.cols()) - squared_norm(inverse_factor);
  }

 private:
  std::shared_ptr<const LinearizedLikelihood> likelihood_;
  double inflation_;
  Matrix design_;
  LowRankUpdate update_;
  bool is_valid_;
};

}  // namespace artesian::detail
