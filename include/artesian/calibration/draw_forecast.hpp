#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/calibration/sd_rule.hpp>
#include <artesian/error_model/correction.hpp>

namespace artesian::detail {

/// The forecast of one posterior draw, in the observations' own units.
struct DrawOutcome {
  std::string failure = {};
  Correction::Moments moments = {};
  std::vector<NoiseVariance> noise = {};
  Vector noise_free = {};
  Matrix samples = {};  ///< Repeats by rows.
  Vector realisation = {};
  Vector outputs = {};  ///< Of the model.
};

/// Applies the inverse of `transform` to one row of `outcome`. The variances keep their
/// proportions.
inline void undo_transform(const Transform& transform, Index row, DrawOutcome& outcome) {
  // Gauss-Hermite quadrature: nodes and weights for a standard normal variable.
  constexpr std::array<std::pair<double, double>, 5> rule{
      {{0, 8.0 / 15},
       {1.355626179974266, 0.2220759220056126},
       {-1.355626179974266, 0.2220759220056126},
       {2.856970013872806, 0.0112574113277207},
       {-2.856970013872806, 0.0112574113277207}}};
  auto& [mean, structure, surrogate] = outcome.moments;
  auto& [measurement, unresolvable] = at(outcome.noise, row);
  const double total = structure[row] + surrogate[row] + measurement + unresolvable;
  const double median = transform.inverse(mean[row]);
  double shift = 0;
  double second_moment = 0;
  for (const auto& [node, weight] : rule) {
    const double deviation = transform.inverse(mean[row] + node * std::sqrt(total)) - median;
    shift += weight * deviation;
    second_moment += weight * deviation * deviation;
  }
  mean[row] = median + shift;
  const double variance_ratio = total > 0 ? (second_moment - shift * shift) / total : 0;
  for (double* component : {&structure[row], &surrogate[row], &measurement, &unresolvable})
    *component *= variance_ratio;
  outcome.noise_free[row] = transform.inverse(outcome.noise_free[row]);
  for (double& sample : outcome.samples.col(row)) sample = transform.inverse(sample);
  if (outcome.realisation.size() > 0)
    outcome.realisation[row] = transform.inverse(outcome.realisation[row]);
}

/// Forecasts some rows of a table from one draw after another. Each worker has a copy.
class DrawForecast {
 public:
  /// `repeat_count` is the number of samples of each row from each draw. `is_fitted` marks the
  /// `rows` that the calibration fitted.
  DrawForecast(const LikelihoodEvaluator& likelihood, const Observations& fitted_table,
               const Observations& table, const std::vector<Index>& rows, Index repeat_count,
               const ForecastOptions& options, std::vector<bool> is_fitted = {})
      : likelihood_{likelihood},
        rows_{likelihood.noise(), table, rows, fitted_table},
        correction_{likelihood.residuals(), table, rows, get_row_groups()},
        sd_rules_{fitted_table},
        is_fitted_{std::move(is_fitted)},
        repeat_count_{repeat_count},
        is_joint_{options.joint},
        has_noise_{options.noise} {
    is_fitted_.resize(rows.size());
  }

  /// Conditions the errors on the draw's outputs for the fitted table.
  void condition(const Vector& values, const Vector& outputs, const OutputError& error) {
    likelihood_.log_likelihood(values, outputs, error);
  }

  /// `outputs` and their `error` cover the table that is forecast.
  DrawOutcome forecast(const Vector& values, const Vector& outputs, const OutputError& error,
                       Random& random) {
    sd_rules_.fill_missing_sds(rows_, is_fitted_, outputs);
    rows_.update(likelihood_.noise(), values, outputs, true);
    const OutputError& transformed_error = rows_.transform_error(error);
    DrawOutcome outcome{
        .moments = correction_.moments(likelihood_.residuals(), values, outputs, transformed_error),
        .noise = std::vector<NoiseVariance>(to_size(rows_.size())),
        .noise_free = Vector(rows_.size()),
        .samples = Matrix(repeat_count_, rows_.size())};
    const std::vector<NoiseVariance> variances =
        likelihood_.noise().compute_variances(values, rows_.readings(), as_span(rows_.simulated()));
    Vector diagonal_variances(rows_.size());  // The diagonal part of the Gaussian covariance.
    for (Index k = 0; k < rows_.size(); ++k) {
      const Index row = at(rows_.rows(), k);
      const Index index = at(rows_.source_indices(), k);
      outcome.moments.mean[index] += rows_.simulated()[k] - outputs[row];
      NoiseVariance& noise = at(outcome.noise, index) = at(variances, k);
      if (!has_noise_) noise = {0, k < rows_.gaussian_count() ? noise.unresolvable : 0};
      diagonal_variances[index] =
          sample_row(k, random, outcome) +
          (transformed_error.variance.size() > 0 ? transformed_error.variance[row] : 0);
    }
    for (Index r = 0; r < repeat_count_; ++r)
      add_non_gaussian_noise(values, outcome.samples.row(r), random);
    if (is_joint_) {
      outcome.realisation =
          outcome.moments.mean +
          correction_.deviations(likelihood_.residuals(), values, diagonal_variances, random);
      add_non_gaussian_noise(values, outcome.realisation, random);
    }
    if (likelihood_.noise().has_transform()) undo_transforms(values, outcome);
    return outcome;
  }

 private:
  std::vector<Index> get_row_groups() const {
    std::vector<Index> groups(rows_.rows().size());
    for (Index k = 0; k < rows_.size(); ++k)
      at(groups, at(rows_.source_indices(), k)) = at(rows_.readings(), k).group;
    return groups;
  }

  void undo_transforms(const Vector& values, DrawOutcome& outcome) const {
    std::optional<Transform> transform;
    for (Index k = 0, group = -1; k < rows_.size(); ++k) {
      if (at(rows_.readings(), k).group != group) {
        group = at(rows_.readings(), k).group;
        transform = likelihood_.noise().get_transform(values, group);
      }
      if (transform) undo_transform(*transform, at(rows_.source_indices(), k), outcome);
    }
  }

  // Samples the Gaussian marginal of row `k`. Returns the variance that the noise contributes.
  double sample_row(Index k, Random& random, DrawOutcome& outcome) const {
    const auto& [mean, structure, surrogate] = outcome.moments;
    const Index i = at(rows_.source_indices(), k);
    const NoiseVariance& variance = at(outcome.noise, i);
    const double noise =
        k < rows_.gaussian_count() ? variance.measurement + variance.unresolvable : 0;
    outcome.noise_free[i] = mean[i] + std::sqrt(structure[i]) * random.normal();
    const double sd = std::sqrt(structure[i] + surrogate[i] + noise);
    for (double& sample : outcome.samples.col(i)) sample = mean[i] + sd * random.normal();
    return noise;
  }

  // `series` is a writable Eigen vector expression.
  template <class Series>
  void add_non_gaussian_noise(const Vector& values, Series&& series, Random& random) const {
    if (!has_noise_ || !likelihood_.noise().has_density()) return;
    const auto indices = std::span{rows_.source_indices()}.subspan(to_size(rows_.gaussian_count()));
    Vector samples(std::ssize(indices));
    for (Index k = 0; k < samples.size(); ++k) samples[k] = series[at(indices, k)];
    likelihood_.noise().add_noise(values, rows_.non_gaussian_readings(), as_span(samples), random);
    for (Index k = 0; k < samples.size(); ++k) series[at(indices, k)] = samples[k];
  }

  LikelihoodEvaluator likelihood_;
  NoiseRows rows_;
  Correction correction_;
  GroupSdRules sd_rules_;
  std::vector<bool> is_fitted_;
  Index repeat_count_;
  bool is_joint_;
  bool has_noise_;
};

}  // namespace artesian::detail
