#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <artesian/calibration/stage.hpp>
#include <artesian/calibration/surrogate/coverage_faults.hpp>
#include <artesian/calibration/surrogate/fitted_surrogate.hpp>
#include <artesian/calibration/surrogate/verification.hpp>

// What the summary and the report say about a surrogate.

namespace artesian::detail {

/// The reasons to distrust a posterior that no run of the model has checked.
inline std::vector<std::string> find_coverage_faults(const Problem& problem,
                                                     FittedSurrogate& surrogate, const RunSet& runs,
                                                     std::span<const Vector> points,
                                                     SurrogateReport& report) {
  constexpr double max_fraction = 0.02;
  const auto to_percent = [](double fraction) { return std::lround(100 * fraction); };
  std::vector<std::string> reasons;
  report.boundary_fraction = compute_fraction(points, [&](const Vector& point) {
    return !surrogate.evaluator->well_supported(as_span(point));
  });
  if (report.boundary_fraction > max_fraction) {
    reasons.push_back(concat(to_percent(report.boundary_fraction),
                             " % of the draws lie beyond the region that the runs cover"));
  }
  if (!surrogate.has_validation_runs || !surrogate.probe) {
    reasons.emplace_back("there are no runs that it was not trained on, by which to validate it");
    return reasons;
  }
  const SurrogateFit& fit = *surrogate.fit;
  if (const double fraction = compute_ambiguous_fraction(fit, runs, points);
      fraction > max_fraction) {
    reasons.push_back(concat(to_percent(fraction), " % of the draws lie where the model may fail"));
  }
  if (excludes_best_run(fit, *surrogate.probe, problem.model_parameters, points))
    reasons.emplace_back("a finished run fits far better than any draw");
  return reasons;
}

/// Parameter values for the next runs: the draws at which the error is largest.
inline Matrix select_next_points(const Problem& problem, const SurrogateFit& fit,
                                 const RunSet& runs, std::span<const Vector> points) {
  constexpr Index min_count = 32;
  const Parameters& parameters = problem.model_parameters;
  const Matrix planned = join_rows(runs.collect_inputs(), fit.validation_runs.inputs);
  std::vector<Vector> selected = select_uncertain_points(
      points, std::max(min_count, get_min_training_run_count(parameters.dimension())), planned,
      fit.error_field);
  for (Vector& point : selected) point = parameters.values(point);
  return stack_rows(selected, parameters.size());
}

/// Sets `passed` and the note. `reasons` are faults other than the bound, and `remedy` a sentence.
inline void record_verdict(const Verification& verification, bool has_bound,
                           const std::vector<std::string>& reasons, const std::string& remedy,
                           StageDiagnostics& diagnostics) {
  SurrogateReport& report = diagnostics.surrogate.value();
  if (has_bound) verification.fill_report(report);
  report.passed = has_bound && verification.bound().is_acceptable() && reasons.empty();
  std::string text = has_bound ? verification.describe() : "";
  if (has_bound && !verification.bound().is_acceptable()) {
    text += concat(" (the limits are ", ErrorBound::max_mean_error, " sd and ",
                   100 * ErrorBound::max_sd_error, " %)");
  }
  for (const std::string& reason : reasons) text += (text.empty() ? "" : "; ") + reason;
  diagnostics.surrogate_notes = {
      report.passed ? concat("The surrogate passed its check: ", text, '.')
                    : warning("The surrogate failed its check: ", text, ". ", remedy)};
}

}  // namespace artesian::detail
