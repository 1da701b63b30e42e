#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <artesian/core/draws.hpp>
#include <artesian/numerics/statistics/paired_moments.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/glue/tuning_samples.hpp>

// Diagnostics of a level hierarchy, from the tuning samples.

namespace artesian::detail {

/// Uses ranks, as screening does: they depend on neither a level's observation count nor the scale
/// of the likelihood. Sets `report.verdict` and returns its note.
inline std::string classify_hierarchy(const std::vector<std::vector<double>>& ranks,
                                      MlGlueReport& report) {
  const auto correlation = [&](Index a, Index b) {
    return PairedMoments{at(ranks, a), at(ranks, b)}.correlation;
  };
  // Twice as far from 1, with a margin for noise among levels that all agree.
  const auto is_worse = [](double a, double b) { return 1 - a > 2 * (1 - b) + 1e-3; };
  constexpr double min_rank_correlation = 0.5;
  const Index finest = std::ssize(ranks) - 1;
  for (Index level = 0; level <= finest; ++level)
    at(report.levels, level).rank_correlation = correlation(level, finest);
  if (std::isnan(report.levels.back().rank_correlation))
    return "The hierarchy is untested: the tuning samples' log-likelihoods on the finest level "
           "do not vary.";
  for (Index level = 1; level < finest; ++level) {
    if (is_worse(correlation(level, finest), correlation(level - 1, finest)) ||
        is_worse(correlation(level, level + 1), correlation(level - 1, level))) {
      report.verdict = HierarchyVerdict::disordered;
      return warning("The levels may be in the wrong order: agreement falls between levels ",
                     level - 1, " and ", level + 1, ". The draws are those of the last level.");
    }
  }
  for (Index level = 0; level < finest; ++level) {
    if (correlation(level, finest) >= min_rank_correlation) continue;
    report.verdict = HierarchyVerdict::weak;
    return warning("The hierarchy is weak: level ", level,
                   " hardly ranks the samples as the finest does.");
  }
  report.verdict = HierarchyVerdict::healthy;
  return concat("The hierarchy is healthy: level 0 has a rank correlation of ",
                correlation(0, finest), " with the finest.");
}

/// Fills in the levels' statistics and the verdict, and returns the verdict's note.
inline std::string diagnose_hierarchy(const TuningSamples& tuning, MlGlueReport& report) {
  if (tuning.level_count() == 1) return "There is one level, so this is plain GLUE.";
  const std::vector<Index> sample_indices = tuning.get_complete_samples();
  if (sample_indices.size() < 3) {
    return concat("The hierarchy is untested: ", sample_indices.size(),
                  " tuning samples ran on every level.");
  }
  std::vector<std::vector<double>> ranks;
  for (Index level = 0; level < tuning.level_count(); ++level) {
    const std::vector<double> log_likelihoods = tuning.get_log_likelihoods(level, sample_indices);
    ranks.push_back(compute_mean_ranks(log_likelihoods));
    GlueLevel& statistics = at(report.levels, level);
    const PairedMoments marginal{log_likelihoods, log_likelihoods};
    statistics.mean = marginal.mean;
    statistics.variance = marginal.variance;
    if (level == 0) continue;
    const PairedMoments paired{log_likelihoods,
                               tuning.get_log_likelihoods(level - 1, sample_indices)};
    statistics.difference_mean = paired.difference_mean;
    statistics.difference_variance = paired.difference_variance;
    statistics.correlation = paired.correlation;
  }
  return classify_hierarchy(ranks, report);
}

}  // namespace artesian::detail
