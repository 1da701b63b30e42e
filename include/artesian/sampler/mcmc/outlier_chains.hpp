#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/sampler/mcmc/chain.hpp>
#include <artesian/sampler/optimization/negligible_mode.hpp>

namespace artesian::detail {

/// Of one chain in a warm-up window.
struct ChainStatistics {
  double log_density = 0;  ///< The mean over the window's second half.
  double gain = 0;         ///< That mean minus the first half's.
  double log_mass = 0;     ///< Roughly the log probability of the region that the chain explored.

  ChainStatistics(const std::vector<Draw>& draws, const Target& target) {
    const Index half = std::ssize(draws) / 2;
    const auto weight = 1 / static_cast<double>(half);
    const auto compute_log_density = [&](const Draw& draw) {
      return target.inverse_temperature * draw.log_likelihood + target.prior.log_prior(draw.point);
    };
    Vector min = draws.back().point;
    Vector max = min;
    for (Index i = 0; i < half; ++i) {
      const Draw& late = at(draws, half + i);
      log_density += weight * compute_log_density(late);
      gain += weight * (compute_log_density(late) - compute_log_density(at(draws, i)));
      for (Index j = 0; j < min.size(); ++j) {
        min[j] = std::min(min[j], late.point[j]);
        max[j] = std::max(max[j], late.point[j]);
      }
    }
    log_mass = log_density;
    for (Index j = 0; j < min.size(); ++j) log_mass += std::log(max[j] - min[j]);
  }
};

/// Moves chains that are stuck in a negligible local mode to the best chain, and counts them.
///
/// This breaks detailed balance, so it is for warm-up only. A low but wide mode is kept, as it may
/// hold much of the probability; so is a chain that has closed a quarter of its gap in this window.
inline Index reset_outlier_chains(std::vector<Chain>& chains, const Target& target) {
  std::vector<ChainStatistics> statistics;
  statistics.reserve(chains.size());
  for (const Chain& chain : chains) statistics.emplace_back(chain.history.draws(), target);
  const auto best = std::ranges::max_element(statistics, {}, &ChainStatistics::log_mass);
  const ChainState best_state = at(chains, best - statistics.begin()).state;
  const double margin = get_negligible_log_ratio(target.prior.dimension());
  Index reset_count = 0;
  for (Chain& chain : chains) {
    const auto& [log_density, gain, log_mass] = at(statistics, chain.index);
    const double gap = best->log_density - log_density;
    if (gap > margin && best->log_mass - log_mass > margin && gain < gap / 4) {
      chain.state = best_state;
      ++reset_count;
    }
  }
  return reset_count;
}

}  // namespace artesian::detail
