#pragma once

#include <cmath>

#include <artesian/numerics/linalg/covariance_factor.hpp>
#include <artesian/numerics/linalg/principal_axes.hpp>

namespace artesian::detail {

/// The symmetric square root of A Aᵀ + `nugget` × I, in time and memory linear in the rows of A.
class LowRankFactor final : public CovarianceFactor {
 public:
  LowRankFactor(const Matrix& factor, double nugget) : nugget_{nugget} {
    const bool is_tall = factor.rows() > factor.cols();
    const Index rank = std::min(factor.rows(), factor.cols());
    const PrincipalAxes principal =
        compute_exact_principal_axes(is_tall ? factor : transposed(factor), rank);
    eigenvalues_ = principal.variances;
    scale(eigenvalues_, static_cast<double>(std::max(factor.rows(), factor.cols())));
    eigenvectors_ = is_tall ? multiply_nn(factor, principal.axes) : principal.axes;
    // The vector of an eigenvalue at the level of rounding errors is not orthogonal to the others.
    for (Index k = 0; k < rank; ++k) {
      if (eigenvalues_[k] < 1e-12 * eigenvalues_[0]) eigenvalues_[k] = 0;
      normalize(eigenvectors_.col(k));
    }
  }

  void multiply(MatrixRef columns) const override { apply_power(columns, 0.5); }
  void multiply_transposed(MatrixRef columns) const override { apply_power(columns, 0.5); }
  void solve(MatrixRef columns) const override { apply_power(columns, -0.5); }

  double log_determinant() const override {
    double sum = static_cast<double>(eigenvectors_.rows()) * std::log(nugget_);
    for (const double eigenvalue : as_span(eigenvalues_)) sum += std::log1p(eigenvalue / nugget_);
    return sum;
  }

 private:
  void apply_power(MatrixRef& columns, double exponent) const {
    const double base = std::pow(nugget_, exponent);
    Vector gains = eigenvalues_;
    for (double& gain : as_span(gains)) gain = std::pow(gain + nugget_, exponent) - base;
    const Matrix projections = scale_rows(multiply_tn(eigenvectors_, columns), gains);
    for (Index j = 0; j < columns.cols(); ++j) scale(columns.col(j), base);
    add_product_nn(columns, 1, eigenvectors_, projections);
  }

  double nugget_;
  Matrix eigenvectors_;
  Vector eigenvalues_;
};

}  // namespace artesian::detail
