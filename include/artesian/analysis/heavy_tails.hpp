#pragma once

#include <algorithm>
#include <string>

#include <artesian/analysis/summary.hpp>
#include <artesian/core/parameters.hpp>

namespace artesian::detail {

/// Whether a tail that no draw shows could decide the mean. If the data hardly fix the order of
/// magnitude of a parameter with a logarithmic prior, the likelihood often levels off above it. An
/// excursion too rare for the chains could then move the mean by more than its error.
inline bool may_hide_heavy_tail(const Prior& prior, const Estimate& estimate) {
  constexpr double min_interval_ratio = 5;
  if (estimate.fixed || !prior.logarithmic()) return false;
  return estimate.upper > min_interval_ratio * estimate.lower &&
         prior.quantile(0.975) / estimate.ess_bulk > 2 * estimate.mcse;
}

/// Marks the estimates of Markov chains whose Monte Carlo error is unreliable, and adds a note.
inline void mark_heavy_tails(Summary& summary, const Parameters& parameters) {
  constexpr Index max_name_count = 8;
  if (summary.weighted) return;
  std::string names;
  Index count = 0;
  for (Index index = 0; Estimate & estimate : summary.estimates) {
    if (may_hide_heavy_tail(parameters.prior(index++), estimate)) estimate.is_mcse_reliable = false;
    if (estimate.is_mcse_reliable || count++ >= max_name_count) continue;
    names += concat(names.empty() ? "'" : ", '", estimate.name, "'");
  }
  if (count > max_name_count) names += concat(" and ", count - max_name_count, " more");
  const std::string note = concat("The mean, sd and mcse (*) are unreliable for ", names,
                                  ", where a heavy tail may decide them. Use the quantiles.");
  // A saved posterior may already contain the note.
  if (count > 0 && std::ranges::count(summary.notes, note) == 0) summary.notes.push_back(note);
}

}  // namespace artesian::detail
