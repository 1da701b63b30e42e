#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include <artesian/numerics/statistics/chi_squared.hpp>
#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/ensemble/state.hpp>

// The notes and warnings of a finished smoother.

namespace artesian::detail {

inline void add_fit_notes(const SmootherProblem& problem, const SmootherState& state,
                          std::vector<std::string>& notes) {
  constexpr double max_score = 3.5;
  const Observations& table = *problem.target.observations;
  const Index row_count = state.report.fitted_row_count;
  const Index equality_count = std::ssize(
      table.rows([&](Index row) { return table.fitted(row) && table.is_measurement(row); }));
  std::string medians;
  for (const Vector& phi : state.report.phi)
    medians += concat(medians.empty() ? "" : ", ", std::fixed,
                      std::setprecision(compute_median(phi) < 100 ? 1 : 0), compute_median(phi));
  notes.push_back(concat("Median phi of the runs, by iteration: ", medians,
                         ". A posterior draw has about ", equality_count, '.'));
  if (standardize_chi_squared(state.mean_phi, row_count) > max_score) {
    // The members' scatter accounts for the misfit of an ensemble that has not yet converged.
    const double scatter = compute_mean(state.final_phi) - state.mean_phi;
    const bool is_unconverged = state.mean_phi < static_cast<double>(row_count) + 2 * scatter;
    notes.push_back(warning(
        "The fit is too poor: phi of the ensemble's mean is ", std::setprecision(6), state.mean_phi,
        " on ", row_count, " rows. ",
        is_unconverged ? "The members scatter as widely, so more runs would narrow the intervals."
                       : "The intervals are too narrow: infer the noise, add a GP error model or "
                         "widen the prior."));
  }
  const double median_phi = compute_median(state.final_phi);
  if (equality_count > 0 && standardize_chi_squared(median_phi, equality_count) < -max_score) {
    notes.push_back(
        warning("The fit is too good: the members' median phi is ", std::setprecision(4),
                median_phi, " on ", equality_count,
                " rows. The observations' sds are too large, or their errors are correlated."));
  }
}

/// Linear conditioning removes at most one unit of whitened variance for each degree of freedom.
/// The variances are the totals of the prior and posterior members.
inline void add_collapse_warning(double prior_variance, double posterior_variance,
                                 double degrees_of_freedom, std::vector<std::string>& notes) {
  // Below it, the estimate of the bound is too rough.
  constexpr double min_expected_fraction = 0.3;
  constexpr double min_ratio = 0.7;
  const double expected = prior_variance - degrees_of_freedom;
  if (expected < min_expected_fraction * prior_variance ||
      posterior_variance > min_ratio * expected)
    return;
  notes.push_back(warning("The ensemble has collapsed: it retains ",
                          std::lround(100 * posterior_variance / prior_variance),
                          " % of the prior's variance, but the data justify ",
                          std::lround(100 * expected / prior_variance), " %. Use more members."));
}

/// Names the observations that lie far outside the prior ensemble of their outputs.
inline void add_conflict_warning(const Observations& table, const SmootherState& state,
                                 std::vector<std::string>& notes) {
  constexpr double false_alarm_probability = 0.001;
  constexpr double sd_per_median_deviation = 1.48;
  const Matrix& prior_outputs = state.report.prior_outputs;
  // Bonferroni's bound, with the first correction from a normal to a Student-t quantile.
  double threshold = -normal_quantile(false_alarm_probability /
                                      static_cast<double>(2 * state.report.fitted_row_count));
  threshold *= 1 + (threshold * threshold + 3) / static_cast<double>(4 * prior_outputs.rows());
  const Vector posterior_mean = compute_mean_column(state.members.outputs);
  std::vector<std::string> names;
  for (Index group = 0; group < std::ssize(table.groups()); ++group) {
    const std::vector<Index> rows = table.fitted_rows(group);
    if (rows.empty()) continue;
    Vector deviations(std::ssize(rows));
    for (Index i = 0; const Index row : rows)
      deviations[i++] = std::abs(table.residual(row, posterior_mean[row]));
    const double default_sd = sd_per_median_deviation * compute_median(deviations);
    for (const Index row : rows) {
      Vector outputs = prior_outputs.col(row);
      const auto [mean, sd] = standardize(outputs);
      const double noise_sd = table.sd(row) > 0 ? table.sd(row) : default_sd;
      if (std::abs(table.residual(row, mean)) > threshold * std::hypot(sd, noise_sd))
        names.push_back(table.name(row));
    }
  }
  if (names.empty()) return;
  notes.push_back(
      warning("Prior-data conflict: ", names.size(), " of ", state.report.fitted_row_count,
              " observations lie far outside the prior's simulations (",
              format_quoted_list(names, 5), "). Check their values, the prior and the model."));
}

}  // namespace artesian::detail
