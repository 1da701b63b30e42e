#pragma once

#include <algorithm>
#include <concepts>
#include <span>

#include <artesian/calibration/surrogate/fit.hpp>

// Faults of a posterior from finished runs that the emulator's errors near it cannot show.

namespace artesian::detail {

template <std::predicate<const Vector&> Predicate>
double compute_fraction(std::span<const Vector> points, const Predicate& predicate) {
  return static_cast<double>(std::ranges::count_if(points, predicate)) /
         static_cast<double>(points.size());
}

/// The fraction of `points` where the runs do not show whether the model fails: the classifier is
/// unsure, or a failed run is about as near as a successful one.
inline double compute_ambiguous_fraction(const SurrogateFit& fit, const RunSet& runs,
                                         std::span<const Vector> points) {
  constexpr double max_squared_distance_ratio = 4;
  if (!fit.classifier.has_region()) return 0;
  const PointSet failures{runs.failures, fit.error_field.metric()};
  const PointSet successes{runs.successes.inputs, fit.error_field.metric()};
  return compute_fraction(points, [&](const Vector& point) {
    return fit.classifier.is_ambiguous(as_span(point)) ||
           failures.compute_min_squared_distance(as_span(point)) <
               max_squared_distance_ratio * successes.compute_min_squared_distance(as_span(point));
  });
}

/// Whether a finished run has a far higher posterior density than every one of `points`.
inline bool excludes_best_run(const SurrogateFit& fit, LikelihoodProbe& probe,
                              const Parameters& prior, std::span<const Vector> points) {
  const double margin = 5 + static_cast<double>(prior.dimension()) / 2;
  const TrainingSet& runs = fit.validation_runs;
  double best_run = -infinity;
  for (Index i = 0; i < runs.inputs.rows(); ++i) {
    best_run = std::max(best_run, probe.compute_log_likelihood(get_row(runs.outputs, i)) +
                                      prior.log_prior(get_row(runs.inputs, i)));
  }
  Vector outputs(runs.outputs.cols());
  return std::ranges::none_of(points, [&](const Vector& point) {
    fit.predict(as_span(point), as_span(outputs));
    return probe.compute_log_likelihood(outputs) + prior.log_prior(point) > best_run - margin;
  });
}

}  // namespace artesian::detail
