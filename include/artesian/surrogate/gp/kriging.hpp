#pragma once

#include <algorithm>
#include <utility>

#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/least_squares.hpp>
#include <artesian/support/error.hpp>
#include <artesian/surrogate/gp/kernel.hpp>

namespace artesian::detail {

/// Universal kriging of several targets with one kernel.
struct Kriging {
  Matrix weights = {};  ///< Runs x targets.
  Matrix trend = {};    ///< Trend coefficients x targets.
  Matrix errors = {};   ///< Of the last runs, each predicted from others.
};

enum class CrossValidation {
  sequential,     ///< The last quarter of the runs, each predicted from the earlier ones.
  leave_one_out,  ///< Every run, predicted from all others. It needs the inverse of the factor.
};

/// Raises `nuggets` until the correlation matrix of the rows of `u` is positive definite.
inline Cholesky factor_cauchy_correlations(const Matrix& u, Vector nuggets) {
  constexpr double max_nugget = 1e3;
  const Vector squared_norms = compute_row_squared_norms(u);
  const auto fill = [&](Index row, PanelView panel) {
    const Index row_count = panel.cols() - row;
    fill_cauchy_correlations(u, squared_norms, row, panel.matrix().topRows(row_count));
    for (Index i = 0; i < row_count; ++i) panel(i, row + i) = 1 + nuggets[row + i];
  };
  Cholesky cholesky;
  while (!cholesky.factor(u.rows(), fill)) {
    const double nugget = std::ranges::min(as_span(nuggets));
    if (!(nugget < max_nugget)) fail("the GP emulator's kernel is not positive definite");
    for (double& value : as_span(nuggets)) value = std::max(value, 4 * nugget);
  }
  return cholesky;
}

/// The diagonal of L⁻ᵀ(I − QQᵀ)L⁻¹, where Q spans the whitened trend (Dubrule 1983).
inline Vector compute_leave_one_out_precisions(const Cholesky& cholesky, const Matrix& q) {
  Matrix inverse = Matrix::Zero(cholesky.size(), cholesky.size());
  for (Index i = 0; i < inverse.rows(); ++i) inverse(i, i) = 1;
  cholesky.solve(inverse);
  add_product_nn(inverse, -1, q, multiply_tn(q, inverse));
  return compute_column_squared_norms(inverse);
}

inline Kriging fit_kriging(const GpKernel& kernel, const Vector& nuggets, const Matrix& features,
                           const Matrix& targets, CrossValidation validation) {
  const Index run_count = features.rows();
  const Cholesky cholesky = factor_cauchy_correlations(
      take_columns(kernel.compute_coordinates(features), kernel.find_active_inputs()), nuggets);

  const Vector amplitudes = kernel.compute_amplitudes(features);
  const Vector inverse_amplitudes = compute_reciprocals(amplitudes);
  Matrix trend = scale_rows(make_trend_design(features), inverse_amplitudes);
  Kriging result{.weights = scale_rows(targets, inverse_amplitudes)};
  cholesky.solve(trend);
  cholesky.solve(result.weights);
  const LeastSquares least_squares{std::move(trend)};
  result.trend = least_squares.fit_in_place(result.weights);

  const Matrix lower = cholesky.lower();
  if (validation == CrossValidation::leave_one_out) {
    solve_lower_transposed(lower, result.weights);
    Vector factors =
        compute_reciprocals(compute_leave_one_out_precisions(cholesky, least_squares.q()));
    multiply(factors, amplitudes);
    result.errors = scale_rows(result.weights, factors);
    return result;
  }
  // The whitened residuals are the errors of sequential prediction.
  Vector sds(std::max<Index>(run_count / 4, 1));
  for (Index k = 0, i = run_count - sds.size(); i < run_count; ++k, ++i) {
    sds[k] = lower(i, i) * amplitudes[i];
  }
  result.errors = scale_rows(take_last_rows(result.weights, sds.size()), sds);
  solve_lower_transposed(lower, result.weights);
  return result;
}

}  // namespace artesian::detail
