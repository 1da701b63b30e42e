#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <artesian/analysis/data_worth.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/matrices.hpp>

namespace artesian {
namespace detail {

/// Ridge regression of forecasts on whitened observations, in its dual form. For N runs the penalty
/// N − 1 stands for the observations' noise.
class ForecastRegression {
 public:
  /// Both have a row for each run, and centred columns.
  ForecastRegression(const Matrix& observations, Matrix forecasts)
      : forecasts_{std::move(forecasts)}, penalty_{static_cast<double>(forecasts_.rows() - 1)} {
    Matrix gram = multiply_nt(observations, observations);
    for (Index i = 0; i < gram.rows(); ++i) gram(i, i) += penalty_;
    std::optional<Matrix> inverse = invert_positive_definite(gram);
    if (!inverse) fail("the observations' sds are too small to compute data worth");
    precision_ = std::move(*inverse);
    shift(precision_, -1 / (penalty_ * static_cast<double>(gram.rows())));  // For the intercept.
    solved_forecasts_ = multiply_nn(precision_, forecasts_);
  }

  /// The forecasts' error variances, with one observation added (`sign` 1) or removed (−1): the
  /// leave-one-out error, plus the noise that the coefficients pass on.
  Vector compute_variances(const Vector& observation, double sign) const {
    const Vector solved = multiply_vector(precision_, observation);
    const double factor = sign / (1 + sign * dot(observation, solved));
    Vector variances(forecasts_.cols());
    for (Index f = 0; f < variances.size(); ++f) {
      Vector weights = solved_forecasts_.col(f);
      add_scaled(weights, -factor * dot(solved, forecasts_.col(f)), solved);
      variances[f] =
          std::max(dot(weights, forecasts_.col(f)) - penalty_ * squared_norm(weights), 0.0);
      for (Index i = 0; i < weights.size(); ++i)
        weights[i] /= precision_(i, i) - factor * solved[i] * solved[i];
      variances[f] += squared_norm(weights) / static_cast<double>(weights.size());
    }
    return variances;
  }

  Vector compute_variances() const { return compute_variances(Vector::Zero(forecasts_.rows()), 1); }

 private:
  Matrix forecasts_;
  double penalty_;
  Matrix precision_;
  Matrix solved_forecasts_;
};

inline Vector compute_removed_fractions(const Vector& before, Vector after) {
  for (Index f = 0; f < after.size(); ++f)
    after[f] = before[f] > 0 ? std::max(1 - after[f] / before[f], 0.0) : 0;
  return after;
}

}  // namespace detail

DataWorth compute_data_worth(const Matrix& outputs, const Observations& table,
                             const std::vector<std::string>& forecasts) {
  constexpr Index min_run_count = 10;
  constexpr Index max_run_count = 2000;
  const detail::FloatingPointGuard guard;
  if (outputs.cols() != table.size() || outputs.rows() < min_run_count || !outputs.allFinite()) {
    detail::fail("data worth needs at least ", min_run_count, " runs with ", table.size(),
                 " finite outputs each, but got ", outputs.rows(), " runs with ", outputs.cols());
  }
  std::vector<Index> forecast_rows;
  for (const std::string& name : forecasts) {
    const auto row = detail::find_name(table.names(), name);
    if (!row) detail::fail("the forecast '", name, "' is not a row of the table");
    forecast_rows.push_back(*row);
  }
  std::vector<Index> runs = detail::make_index_range(0, std::min(outputs.rows(), max_run_count));
  for (Index& run : runs) run = run * outputs.rows() / std::ssize(runs);
  Matrix anomalies = detail::take_rows(outputs, runs);
  detail::centre_columns(anomalies);
  const Matrix targets = detail::take_columns(anomalies, forecast_rows);
  const std::vector<Index> candidates = table.rows([&](Index row) {
    if (table.is_inequality(row) || table.is_censored(row)) return false;
    if (table.fitted(row) && !(table.sd(row) > 0))
      detail::fail("data worth needs a positive sd for the fitted observation '", table.name(row),
                   "'");
    return table.sd(row) > 0;
  });
  for (const Index row : candidates) detail::divide(anomalies.col(row), table.sd(row));
  std::vector<Index> fitted = candidates;
  std::erase_if(fitted, [&](Index row) { return !table.fitted(row); });

  const detail::ForecastRegression prior{Matrix(anomalies.rows(), 0), targets};
  const detail::ForecastRegression posterior{detail::take_columns(anomalies, fitted), targets};
  const Vector prior_variances = prior.compute_variances();
  const Vector posterior_variances = posterior.compute_variances();
  DataWorth result{prior_variances.cwiseSqrt(), posterior_variances.cwiseSqrt(),
                   Matrix::Constant(table.size(), targets.cols(), not_a_number)};
  result.added = result.alone;
  for (const Index row : candidates) {
    const Vector observation = anomalies.col(row);
    detail::set_row(result.alone, row,
                    detail::compute_removed_fractions(prior_variances,
                                                      prior.compute_variances(observation, 1)));
    detail::set_row(result.added, row,
                    table.fitted(row)
                        ? detail::compute_removed_fractions(
                              posterior.compute_variances(observation, -1), posterior_variances)
                        : detail::compute_removed_fractions(
                              posterior_variances, posterior.compute_variances(observation, 1)));
  }
  return result;
}

}  // namespace artesian
