#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <vector>

#include <artesian/numerics/statistics/paired_moments.hpp>
#include <artesian/sampler/evidence/bridge_estimate.hpp>
#include <artesian/sampler/evidence/fitted_density.hpp>
#include <artesian/sampler/mcmc/chain.hpp>
#include <artesian/sampler/proposals/mode_set.hpp>

// Statistics of a population of short chains, in which the descendants of one ancestor are
// adjacent.

namespace artesian::detail {

/// All draws of the chains, in order; with their outputs if they have any.
inline std::vector<Draw> pool_chains(const std::vector<Chain>& chains) {
  std::vector<Draw> draws;
  for (const Chain& chain : chains) {
    const History& history = chain.history;
    const bool has_outputs = !history.draws_with_outputs().empty();
    for (const Draw& draw : has_outputs ? history.draws_with_outputs() : history.draws())
      draws.push_back(draw);
  }
  return draws;
}

/// The first three quarters of each chain. A proposal that was fitted to a chain's present state
/// would leave that state too readily, and so deplete the tails.
inline std::vector<Draw> pool_early_draws(const std::vector<Chain>& chains) {
  std::vector<Draw> draws;
  for (const Chain& chain : chains) {
    const std::vector<Draw>& history = chain.history.draws();
    draws.insert(draws.end(), history.begin(), history.end() - std::ssize(history) / 4);
  }
  return draws;
}

/// The smallest ESS of the indicators of the occupied modes.
inline double compute_mode_ess(const std::vector<Chain>& chains, const Parameters& prior,
                               const ModeSet& modes) {
  if (modes.size() < 2) return infinity;
  const Index length = std::ssize(chains.front().history.draws());
  Matrix indicators = Matrix::Zero(length * std::ssize(chains), modes.size());
  for (Index i = 0; const Chain& chain : chains) {
    for (const Draw& draw : chain.history.draws())
      indicators(i++, modes.find_nearest(prior.to_standard_normal(draw.point))) = 1;
  }
  double ess = infinity;
  for (Index k = 0; k < modes.size(); ++k) {
    if (!is_constant(indicators.col(k)))
      ess = std::min(ess, compute_sequence_ess(indicators.col(k)));
  }
  return ess;
}

/// Splits `points` into `chain_count` consecutive parts, and takes one from each in turn.
inline std::deque<Vector> interleave_points(const std::vector<Vector>& points, Index chain_count) {
  const Index length = std::ssize(points) / chain_count;
  std::deque<Vector> interleaved;
  for (Index i = 0; i < length * chain_count; ++i)
    interleaved.push_back(at(points, i % chain_count * length + i / chain_count));
  return interleaved;
}

/// The rank correlation between the chains' first and last draws, for each coordinate and last for
/// the log-likelihood. It is zero for a constant.
inline Vector compute_start_correlations(const std::vector<Chain>& chains) {
  const Index dimension = chains.front().state.point().size();
  Vector correlations(dimension + 1);
  for (Index axis = 0; axis <= dimension; ++axis) {
    std::vector<double> first;
    std::vector<double> last;
    for (const Chain& chain : chains) {
      const Draw& start = chain.history.draws().front();
      first.push_back(axis < dimension ? start.point[axis] : start.log_likelihood);
      last.push_back(axis < dimension ? chain.state.point()[axis]
                                      : chain.state.evaluation.log_likelihood);
    }
    correlations[axis] = std::fmax(
        PairedMoments{compute_mean_ranks(first), compute_mean_ranks(last)}.correlation, 0);
  }
  return correlations;
}

/// The mean of each chain (a row), for each coordinate and last for the log-likelihood.
inline Matrix compute_chain_means(const std::vector<Chain>& chains) {
  Matrix means(std::ssize(chains), chains.front().state.point().size() + 1);
  for (Index axis = 0; axis < means.cols(); ++axis) {
    Matrix trace = get_trace(chains, axis);
    assign(means.col(axis), centre_columns(trace));
  }
  return means;
}

/// The largest t statistic of the change in `compute_chain_means`. It detects a population that is
/// not yet stationary.
inline double compute_max_drift(Matrix means, const Matrix& earlier_means) {
  add_scaled(means, -1, earlier_means);
  double max_drift = 0;
  for (Index axis = 0; axis < means.cols(); ++axis) {
    Vector changes = means.col(axis);
    const auto [mean, sd] = standardize(changes);
    max_drift = std::fmax(max_drift, std::abs(mean) / sd * std::sqrt(changes.size()));
  }
  return max_drift;
}

/// The modes between which chains jump: those of a search, widened to `inverse_temperature`, and
/// the clusters of `points` that hold none of them.
inline ModeSet collect_modes(const Parameters& prior, const std::vector<Vector>& points,
                             const std::vector<const LocalOptimizer*>& found,
                             double inverse_temperature) {
  const auto dimension = static_cast<double>(prior.dimension());
  const double max_squared_distance = dimension + 4 * std::sqrt(2 * dimension);
  ModeSet modes;
  for (const LocalOptimizer* mode : found) {
    Matrix precision = mode->precision();
    scale(precision, inverse_temperature);
    for (Index j = 0; j < precision.cols(); ++j) precision(j, j) += 1 - inverse_temperature;
    modes.add(mode->z(), precision);
  }
  for (Matrix& cluster : find_separated_clusters(to_variate_rows(prior, points))) {
    const Vector mean = centre_columns(cluster);
    Matrix covariance = multiply_transposed(cluster, cluster);
    divide(covariance, static_cast<double>(cluster.rows()));
    const std::optional<Matrix> precision = invert_positive_definite(covariance);
    const auto is_inside = [&](const LocalOptimizer* mode) {
      Vector offset = mode->z();
      add_scaled(offset, -1, mean);
      return dot(offset, multiply_vector(*precision, offset)) < max_squared_distance;
    };
    if (precision && std::ranges::none_of(found, is_inside)) modes.add(mean, *precision);
  }
  return modes;
}

}  // namespace artesian::detail
