#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <artesian/analysis/summary.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/core/prior.hpp>

// Warnings that follow from a posterior's draws and run counts, whichever sampler made them.

namespace artesian::detail {

/// The bound of `prior` that constrains the posterior, or NaN: half of the draws lie in the prior's
/// last 2.5 %, and their density is highest at the bound.
inline double find_active_bound(const Prior& prior, const Estimate& estimate) {
  if (estimate.fixed) return not_a_number;
  const auto [lower, upper] = prior.support();
  const auto is_active = [&](double bound, double nearest, double tail_probability) {
    // A one-sided prior whose density vanishes at its bound, such as a log-normal, truncates
    // nothing.
    if (!std::isfinite(prior.coordinate(bound)) ||
        (std::isinf(upper - lower) && prior.log_density(bound) == -infinity))
      return false;
    const auto distance = [&](double x) {
      return std::abs(prior.coordinate(x) - prior.coordinate(bound));
    };
    return tail_probability < 0.025 && distance(nearest) < 0.1 * distance(estimate.median);
  };
  if (is_active(lower, estimate.lower, prior.cdf(estimate.median))) return lower;
  if (is_active(upper, estimate.upper, 1 - prior.cdf(estimate.median))) return upper;
  return not_a_number;
}

/// The chains that stayed at one point for over a quarter of their draws, and for at least 20.
/// `draws` are indexed by chain, draw and parameter.
inline Index count_stuck_chains(std::span<const double> draws, Index chain_count,
                                Index parameter_count) {
  if (draws.empty()) return 0;
  const Index length = std::ssize(draws) / (chain_count * parameter_count);
  const auto get_draw = [&](Index i) {
    return draws.subspan(to_size(i * parameter_count), to_size(parameter_count));
  };
  Index stuck_count = 0;
  for (Index chain = 0; chain < chain_count; ++chain) {
    Index max_run_length = 0;
    for (Index i = 1, run_length = 1; i < length; ++i) {
      run_length =
          std::ranges::equal(get_draw(chain * length + i), get_draw(chain * length + i - 1))
              ? run_length + 1
              : 1;
      max_run_length = std::max(max_run_length, run_length);
    }
    stuck_count += max_run_length >= 20 && 4 * max_run_length > length ? 1 : 0;
  }
  return stuck_count;
}

/// Checks R-hat and the ESS of a run that its sampler reports as finished.
inline void add_sample_size_warning(Summary& summary) {
  if (!has_finished(summary.ending)) return;
  const bool is_unreliable = summary.weighted ? summary.min_ess() < 10
                                              : summary.max_rhat() > 1.1 || summary.min_ess() < 50;
  const std::string note = warning(
      summary.weighted
          ? "Fewer than 10 samples carry the weight, too few for bounds; take more samples or a "
            "flatter likelihood."
          : "The chains are too short to trust: R-hat is above 1.1 or the ESS is below 50.");
  // A saved posterior may already contain the note, so its text must not change.
  if (is_unreliable && std::ranges::count(summary.notes, note) == 0) summary.notes.push_back(note);
}

/// Only the first `model_parameter_count` parameters are checked against their bounds, since a
/// noise sd of zero is plausible.
inline void add_warnings(Summary& summary, const Parameters& parameters,
                         Index model_parameter_count, std::span<const double> draws,
                         bool has_checked_surrogate) {
  add_sample_size_warning(summary);
  const Index stuck_count =
      summary.weighted ? 0 : count_stuck_chains(draws, summary.chains, parameters.size());
  if (stuck_count > 0) {
    summary.notes.push_back(
        warning(stuck_count, " of ", summary.chains,
                " chains were stuck at one point for over a quarter of their draws."));
  }
  constexpr Index max_named_count = 20;
  std::string active_bounds;
  Index active_count = 0;
  for (Index p = 0; p < model_parameter_count; ++p) {
    const Estimate& estimate = at(summary.estimates, p);
    const double bound = find_active_bound(parameters.prior(p), estimate);
    if (!std::isnan(bound) && ++active_count <= max_named_count)
      active_bounds += concat(active_bounds.empty() ? "'" : ", '", estimate.name, "' at ", bound);
  }
  if (active_count > max_named_count)
    active_bounds += concat(", and ", active_count - max_named_count, " others");
  if (!active_bounds.empty()) {
    summary.notes.push_back(warning("The posterior piles up on a bound: ", active_bounds,
                                    ". The prior is too narrow there, or the parameter compensates "
                                    "for an error in the model."));
  }
  // A design also runs the model far from the posterior, where its failures do no harm.
  const auto fails_often = [](const RunStatistics& runs) { return 10 * runs.failures > runs.runs; };
  const RunStatistics& runs = summary.runs.model();
  if (fails_often(runs) && (!has_checked_surrogate || fails_often(summary.runs.surrogate))) {
    summary.notes.push_back(warning(
        100 * runs.failures / runs.runs,
        " % of the model's runs failed. The posterior excludes the regions where they fail."));
  }
}

}  // namespace artesian::detail
