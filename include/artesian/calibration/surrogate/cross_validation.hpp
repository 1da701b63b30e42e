#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <artesian/calibration/surrogate/error_bound.hpp>
#include <artesian/calibration/surrogate/fit.hpp>

namespace artesian::detail {

/// The index of a validation run near each point: a random one of the nearest few.
inline std::vector<Index> choose_nearby_runs(const SurrogateFit& fit,
                                             std::span<const Vector> points, Random random) {
  constexpr Index neighbour_count = 8;
  std::vector<Index> runs;
  for (const Vector& point : points) {
    const Vector distances = fit.error_field.runs().compute_squared_distances(as_span(point));
    const Index rank = random.index(std::min(neighbour_count, distances.size()));
    runs.push_back(static_cast<Index>(at(argsort(as_span(distances)), rank)));
  }
  return runs;
}

/// The out-of-sample residual of `run`, scaled to the size that is expected at `point`.
inline Vector transfer_residual(const SurrogateFit& fit, Index run, const Vector& point) {
  Vector residual = get_row(fit.residuals, run);
  scale(residual, std::sqrt(fit.error_field.estimate(as_span(point)).squared_error /
                            fit.error_field.get_predicted_squared_error(run)));
  return residual;
}

/// Simulates a check without the model: adds the residual of a nearby run to the prediction at each
/// of the equally weighted `points`, and compares the log-likelihoods.
inline ErrorBound cross_validate(const SurrogateFit& fit, LikelihoodProbe& probe,
                                 std::span<const Vector> points, std::uint64_t seed) {
  const Index dimension = fit.validation_runs.inputs.cols();
  const std::vector<Index> runs = choose_nearby_runs(fit, points, {seed, "cross-validation"});
  std::vector<LogRatio> ratios;
  Vector outputs(fit.residuals.cols());
  for (Index i = 0; const Vector& point : points) {
    fit.predict(as_span(point).first(to_size(dimension)), as_span(outputs));
    const double predicted = probe.compute_log_likelihood(outputs);
    add_scaled(outputs, 1, transfer_residual(fit, at(runs, i++), point));
    if (predicted > -infinity)
      ratios.push_back({point, probe.compute_log_likelihood(outputs) - predicted});
  }
  if (ratios.empty()) return {};
  return ErrorBoundEstimator{stack_rows(points, dimension)}.estimate(ratios, false);
}

}  // namespace artesian::detail
