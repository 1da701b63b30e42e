#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/cross_validation.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/surrogate/trust_region.hpp>
#include <artesian/surrogate/validation.hpp>

// Turns a `SurrogateFit` into what a sampler evaluates.

namespace artesian::detail {

inline double compute_mean_squared_error(const ErrorField& field, std::span<const Vector> points) {
  double sum = 0;
  for (const Vector& point : points) sum += field.estimate(as_span(point)).squared_error;
  return points.empty() ? 0 : sum / static_cast<double>(points.size());
}

/// Gives `evaluator` the fit's failures, and its error relative to `typical_squared_error`, for
/// which the evaluator's constant error already accounts. Points whose probability of failure
/// exceeds `max_failure_probability` are excluded.
inline void attach_fit(SurrogateEvaluator& evaluator,
                       const std::shared_ptr<const SurrogateFit>& fit, double typical_squared_error,
                       double max_failure_probability = 0.5) {
  evaluator.predict = [fit, max_failure_probability, predict = std::move(evaluator.predict)](
                          std::span<const double> point, Vector& outputs) {
    return fit->classifier.predict(point) <= max_failure_probability && predict(point, outputs);
  };
  evaluator.estimate_error_ratio = [fit, typical_squared_error](std::span<const double> point) {
    return (1 + fit->error_field.estimate(point).squared_error) / (1 + typical_squared_error);
  };
}

/// Shortens the longest quarter of `residuals`, since a few extreme runs would set their
/// covariance.
inline void limit_outliers(std::vector<Vector>& residuals) {
  std::vector<double> squares;
  squares.reserve(residuals.size());
  for (const Vector& residual : residuals) squares.push_back(squared_norm(residual));
  sort_values(squares);
  const double limit = compute_quantile(squares, 0.75);
  for (Vector& residual : residuals) {
    if (squared_norm(residual) > limit) scale(residual, std::sqrt(limit / squared_norm(residual)));
  }
}

/// The evaluator of a focused GP. Its constant error is that near `points`, which represent the
/// posterior.
inline SurrogateEvaluator make_focused_evaluator(const std::shared_ptr<const SurrogateFit>& fit,
                                                 std::vector<Vector> points,
                                                 SurrogateError error_kind,
                                                 double max_failure_probability = 0.5) {
  const TrainingSet& runs = fit->validation_runs;
  // Each run counts once, since repeats would make the errors seem correlated.
  std::vector<Index> rows;
  std::vector<Vector> residuals;
  for (Index i = 0; const Index run : choose_nearby_runs(*fit, points, {0, "local error"})) {
    const Vector& point = at(points, i++);
    if (std::ranges::find(rows, run) != rows.end()) continue;
    rows.push_back(run);
    residuals.push_back(transfer_residual(*fit, run, point));
  }
  limit_outliers(residuals);
  const Matrix outputs = take_rows(runs.outputs, rows);
  Matrix predictions = outputs;
  add_scaled(predictions, -1, stack_rows(residuals, outputs.cols()));
  SurrogateEvaluator evaluator = measure_error(predictions, outputs, error_kind);
  evaluator.predict = [fit](std::span<const double> point, Vector& result) {
    result.resize(fit->residuals.cols());
    fit->predict(point, as_span(result));
    return true;
  };
  evaluator.well_supported = [region = TrustRegion{runs.inputs}](std::span<const double> point) {
    return region.contains(point);
  };
  evaluator.cost = estimate_emulator_seconds(runs.inputs.size(), outputs.cols());
  evaluator.description = concat("a focused GP of ", runs.inputs.rows(), " runs");
  attach_fit(evaluator, fit, compute_mean_squared_error(fit->error_field, points),
             max_failure_probability);
  // The other runs lead the sampler's search to modes that `points` lack.
  const auto stride = std::max<Index>(1, runs.inputs.rows() / std::ssize(points));
  for (Index run = 0; run < runs.inputs.rows(); run += stride)
    points.push_back(get_row(runs.inputs, run));
  evaluator.runs = std::move(points);
  return evaluator;
}

}  // namespace artesian::detail
