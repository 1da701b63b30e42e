#pragma once

#include <algorithm>
#include <vector>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/numerics/statistics/convergence.hpp>
#include <artesian/sampler/mcmc/chain.hpp>
#include <artesian/sampler/mcmc/options.hpp>

namespace artesian::detail {

/// The worst R-hat and ESS over the coordinates that were examined.
struct ConvergenceStatistics {
  double rhat = not_a_number;
  double ess = not_a_number;
  double kurtosis_penalty = 1;

  /// About how many times longer the chains must be to meet the targets.
  double estimate_length_factor(const Stopping& stop) const {
    return std::max((rhat - 1) / (stop.rhat - 1), stop.ess / ess);
  }

  /// The stopping rule.
  bool meets_stopping_rule(const Stopping& stop) const {
    return rhat < stop.rhat && ess >= stop.ess;
  }
};

/// The split R-hat of each coordinate, and last of the log-likelihood, which accumulates a drift
/// that is too slow to detect in any one coordinate.
inline Vector compute_split_rhats(const std::vector<Chain>& chains, Index dimension,
                                  Index joined_count = 1) {
  Vector rhats(dimension + 1);
  for (Index axis = 0; axis <= dimension; ++axis) {
    const Matrix draws = get_trace(chains, axis, joined_count);
    const double if_constant = axis < dimension ? infinity : 1;  // A likelihood may be flat.
    rhats[axis] = can_diagnose(draws) ? ChainVariances{split_chains(draws)}.rhat() : if_constant;
  }
  return rhats;
}

/// The variance of an estimated sd relative to that for a Gaussian, from the squared deviations.
/// It is limited, since a heavy tail makes it infinite.
inline double compute_kurtosis_penalty(const Matrix& squares) {
  constexpr double max_penalty = 3;
  const double kurtosis = squared_norm(squares) / static_cast<double>(squares.size()) /
                          std::pow(compute_mean(squares), 2);
  return kurtosis < 1 + 2 * max_penalty ? std::max((kurtosis - 1) / 2, 1.0) : max_penalty;
}

/// Rank-normalized R-hat, and the minimum of the bulk ESS, the tail ESS (Vehtari et al. 2021) and
/// that of the sd. Ranking is expensive, so the other coordinates are examined only if the one
/// with the largest of `split_rhats` meets the stopping rule.
inline ConvergenceStatistics compute_convergence(const std::vector<Chain>& chains,
                                                 const Parameters& prior, const Vector& split_rhats,
                                                 const Stopping& stop, const ExecutorRef& executor,
                                                 Index joined_count = 1) {
  const NormalScores scores{std::ssize(chains.front().history.draws()) * joined_count,
                            std::ssize(chains) / joined_count};
  const auto compute_axis = [&](Index axis) -> ConvergenceStatistics {
    // In values, as the summary has them: folding about the median depends on the scale.
    const Prior& marginal = prior.prior(prior.parameter_index(axis));
    Matrix draws = get_trace(chains, axis, joined_count);
    for (double& x : as_span(draws)) x = marginal.value(x);
    if (!can_diagnose(draws)) return {infinity, 0};
    const RankedChains ranked{draws, scores};
    const ConvergenceStatistics bulk{ranked.rhat(), ranked.ess()};
    if (!bulk.meets_stopping_rule(stop)) return bulk;
    Matrix squares = get_trace(chains, axis, joined_count);
    shift(squares, -compute_mean(squares));
    multiply(squares, squares);
    const double sd_ess = compute_ess(split_chains(squares));
    return {bulk.rhat, std::min({bulk.ess, ranked.compute_tail_ess(), sd_ess}),
            compute_kurtosis_penalty(squares)};
  };
  const std::span<const double> rhats = as_span(split_rhats).first(to_size(prior.dimension()));
  ConvergenceStatistics worst = compute_axis(std::ranges::max_element(rhats) - rhats.begin());
  std::vector<ConvergenceStatistics> by_axis(worst.meets_stopping_rule(stop) ? rhats.size() : 0);
  executor.for_each(std::ssize(by_axis),
                    [&](Index axis, Index) { at(by_axis, axis) = compute_axis(axis); });
  for (const auto [rhat, ess, penalty] : by_axis)
    worst = {std::max(worst.rhat, rhat), std::min(worst.ess, ess),
             std::max(worst.kurtosis_penalty, penalty)};
  // The log-likelihood shows a variance that is slightly wrong in all coordinates at once.
  worst.rhat = std::max(worst.rhat, split_rhats[prior.dimension()]);
  return worst;
}

}  // namespace artesian::detail
