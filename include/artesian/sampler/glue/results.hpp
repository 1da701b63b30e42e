#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/draws.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/glue/behavioural_set.hpp>
#include <artesian/sampler/glue/prior_samples.hpp>
#include <artesian/sampler/glue/report.hpp>

// From the behavioural set to weighted draws, bounds and the convergence statistic.

namespace artesian::detail {

using BehaviouralSamples = std::vector<const BehaviouralSet::Member*>;

/// Weights are the likelihoods themselves, never their logarithms, and sum to one.
inline std::vector<Draw> make_weighted_draws(const BehaviouralSamples& members,
                                             const PriorSamples& samples) {
  double max_log_likelihood = -infinity;
  for (const auto* member : members)
    max_log_likelihood = std::max(max_log_likelihood, member->log_likelihood);
  std::vector<Draw> draws;
  double total_weight = 0;
  for (const auto* member : members) {
    draws.push_back({samples.get_point(member->sample_index), member->log_likelihood,
                     std::exp(member->log_likelihood - max_log_likelihood)});
    total_weight += draws.back().weight;
  }
  for (Draw& draw : draws) draw.weight /= total_weight;
  return draws;
}

/// All draws with their outputs, or if they are too many, a systematic resample of them.
inline std::vector<Draw> select_draws_with_outputs(const BehaviouralSamples& members,
                                                   const std::vector<Draw>& draws, Random random) {
  const Index max_count = max_draws_with_outputs(members.front()->outputs.size());
  std::vector<double> weights = get_weights(draws);
  if (std::ssize(draws) > max_count) {
    const std::vector<std::size_t> indices =
        resample_indices(weights, max_count, 1 - random.uniform());
    weights.assign(weights.size(), 0);
    for (const std::size_t index : indices) ++weights[index];
    for (double& weight : weights) weight /= static_cast<double>(max_count);
  }
  std::vector<Draw> selected;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    if (weights[i] > 0)
      selected.push_back(
          {draws[i].point, draws[i].log_likelihood, weights[i], members[i]->outputs});
  }
  return selected;
}

/// As GLUE defines them: each output is interpolated against its cumulative weight.
inline std::vector<std::vector<double>> compute_glue_bounds(
    const BehaviouralSamples& members, const std::vector<Draw>& draws,
    const std::vector<double>& probabilities) {
  const std::vector<double> weights = get_weights(draws);
  std::vector<std::vector<double>> bounds(probabilities.size());
  std::vector<double> outputs(members.size());
  for (Index row = 0; row < members.front()->outputs.size() && !bounds.empty(); ++row) {
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = members[i]->outputs[row];
    const WeightedQuantiles quantile{outputs, weights, QuantileInterpolation::cumulative};
    for (std::size_t k = 0; k < bounds.size(); ++k) bounds[k].push_back(quantile(probabilities[k]));
  }
  return bounds;
}

inline MeanConvergence compute_mean_convergence(const std::vector<double>& values, double tolerance,
                                                Random random) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  for (const double x : values) mean += x / count;
  MeanConvergence result{.converged_after = 1};
  double sum = 0;
  double sum_of_squares = 0;
  for (const double x : values) {
    sum += x;
    sum_of_squares += (x - mean) * (x - mean);
    const Index prefix_size = std::ssize(result.deviations) + 1;
    result.deviations.push_back(sum / static_cast<double>(prefix_size) / mean - 1);
    if (std::abs(result.deviations.back()) > tolerance) result.converged_after = prefix_size + 1;
  }
  result.near_zero = std::abs(mean) <= 3 * std::sqrt(sum_of_squares) / count;

  // The 5th smallest and largest of 199 replicates are the 2.5 % and 97.5 % quantiles.
  constexpr std::size_t replicate_count = 199;
  constexpr std::size_t tail_count = 5;
  std::vector<double> replicates(replicate_count);
  for (double& replicate : replicates) {
    for (std::size_t i = 0; i < values.size(); ++i)
      replicate += at(values, random.index(std::ssize(values)));
    replicate = mean == 0 ? not_a_number : replicate / sum - 1;
  }
  if (mean != 0) sort_values(replicates);
  result.bootstrap = {replicates[tail_count - 1], replicates[replicate_count - tail_count]};
  return result;
}

inline std::vector<MeanConvergence> diagnose_means(const std::vector<Draw>& draws,
                                                   const Parameters& prior, double tolerance,
                                                   std::uint64_t seed) {
  std::vector<MeanConvergence> results;
  std::vector<double> values(draws.size());
  for (Index axis = 0; axis < prior.dimension(); ++axis) {
    const Index parameter_index = prior.parameter_index(axis);
    for (std::size_t i = 0; i < draws.size(); ++i)
      values[i] = prior.prior(parameter_index).value(draws[i].point[axis]);
    results.push_back(compute_mean_convergence(values, tolerance, {seed, "glue bootstrap", axis}));
    results.back().name = at(prior.names(), parameter_index);
  }
  return results;
}

/// Adds a note if the behavioural set is too small to determine a mean within `tolerance`.
inline void add_convergence_note(const GlueReport& report, double tolerance, Draws& draws) {
  std::vector<std::string> unconverged;
  for (const MeanConvergence& convergence : report.convergence) {
    if (!convergence.near_zero &&
        std::max(-convergence.bootstrap.lower, convergence.bootstrap.upper) > tolerance)
      unconverged.push_back(convergence.name);
  }
  if (!unconverged.empty()) {
    draws.notes.push_back(concat("By the bootstrap, the behavioural mean of ", unconverged.size(),
                                 " parameter(s), the first being '", unconverged.front(),
                                 "', is uncertain by more than ", 100 * tolerance, " %."));
  }
}

}  // namespace artesian::detail
