#pragma once

#include <cmath>
#include <vector>

#include <artesian/numerics/statistics/standardizer.hpp>
#include <artesian/support/checks.hpp>
#include <artesian/support/error.hpp>
#include <artesian/surrogate/error_correlation.hpp>
#include <artesian/surrogate/preprocessing.hpp>
#include <artesian/surrogate/validation.hpp>

namespace artesian {
namespace detail {

void check_held_out_runs(const TrainingSet& held_out) { check_training_set(held_out); }

/// Outputs x rank. An output whose `rmse` is zero gets a row of zeros.
inline Matrix fit_error_factor(const Matrix& residuals, const Vector& rmse, Index max_rank) {
  std::vector<Index> inexact_outputs;
  for (Index j = 0; j < rmse.size(); ++j) {
    if (rmse[j] > 0) inexact_outputs.push_back(j);
  }
  const Matrix errors = scale_to_unit_rms(take_columns(residuals, inexact_outputs));
  const Index rank = select_correlation_rank(errors, max_rank);
  Matrix factor = Matrix::Zero(rmse.size(), rank);
  if (rank == 0) return factor;
  const LowRankPlusDiagonal correlation =
      fit_low_rank_correlation(compute_principal_axes(errors, rank), rank);
  for (Index row = 0; const Index j : inexact_outputs) {
    for (Index k = 0; k < rank; ++k) factor(j, k) = correlation.factor(row, k) * rmse[j];
    ++row;
  }
  return factor;
}

}  // namespace detail

Validation validate(const Matrix& predictions, const Matrix& outputs,
                    const ValidationOptions& options) {
  detail::check_option_range("ValidationOptions::max_rank", options.max_rank, 0, 500);
  if (outputs.rows() == 0) detail::fail("there are no held-out runs");
  if (predictions.rows() != outputs.rows() || predictions.cols() != outputs.cols()) {
    detail::fail("the predictions are ", predictions.rows(), " x ", predictions.cols(),
                 ", but the held-out outputs are ", outputs.rows(), " x ", outputs.cols());
  }
  detail::check_training_values(outputs, "output");
  detail::check_training_values(predictions, "prediction");

  Validation result{
      .residuals = outputs, .rmse = Vector(outputs.cols()), .r_squared = Vector(outputs.cols())};
  detail::add_scaled(result.residuals, -1, predictions);
  const auto [mean, sd] = detail::Standardizer::fit(outputs);
  for (Index j = 0; j < outputs.cols(); ++j) {
    const double rmse = std::sqrt(detail::squared_norm(result.residuals.col(j)) /
                                  static_cast<double>(outputs.rows()));
    const bool is_reproduced = rmse <= 1e-14 * std::abs(mean[j]);
    result.rmse[j] = rmse;
    result.r_squared[j] =
        sd[j] > 0 ? 1 - std::pow(rmse / sd[j], 2) : static_cast<double>(is_reproduced);
  }

  result.factor = detail::fit_error_factor(result.residuals, result.rmse, options.max_rank);
  result.variance = result.rmse;
  detail::multiply(result.variance, result.rmse);
  detail::add_scaled(result.variance, -1, detail::compute_row_squared_norms(result.factor));
  return result;
}

}  // namespace artesian
