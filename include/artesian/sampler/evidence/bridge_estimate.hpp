#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/core/evidence.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/statistics/convergence.hpp>
#include <artesian/numerics/statistics/log_sum_exp.hpp>
#include <artesian/numerics/statistics/pareto.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian::detail {

/// The ESS of a sequence in which dependent entries are adjacent; at most its length.
inline double compute_sequence_ess(const Vector& sequence) {
  constexpr Index part_count = 8;
  const auto size = static_cast<double>(sequence.size());
  Matrix parts(sequence.size() / part_count, part_count);
  std::copy_n(sequence.data(), parts.size(), parts.data());
  return can_diagnose(parts) ? std::fmin(compute_ess(parts), size) : size;
}

/// The variance of the mean of `terms`, divided by its square.
inline double compute_relative_variance(Vector terms, double ess) {
  const auto [mean, sd] = standardize(terms);
  return sd * sd / (mean * mean * ess);
}

/// The optimal bridge estimator (Meng and Wong 1996), with the error of Frühwirth-Schnatter (2004).
/// The arguments are log(prior × likelihood / q), at independent draws of a density q and at
/// posterior draws. Without posterior draws it is importance sampling.
inline Evidence compute_bridge_estimate(const Vector& at_proposals, const Vector& at_posterior) {
  constexpr int max_iterations = 1000;
  constexpr double tolerance = 1e-8;
  constexpr double max_reliable_error = 0.3;  // The error comes from a linearization.
  constexpr double max_pareto_k = 0.7;
  const auto proposal_count = static_cast<double>(at_proposals.size());
  const bool has_posterior = at_posterior.size() > 0;
  const double ess = has_posterior ? compute_sequence_ess(at_posterior) : 0;
  const double fraction = ess / (ess + proposal_count);
  double log_value = log_sum_exp(as_span(at_proposals)) - std::log(proposal_count);
  if (!std::isfinite(log_value)) return {};

  Vector numerators(at_proposals.size());
  Vector denominators(at_posterior.size());
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    for (Index i = 0; i < numerators.size(); ++i)
      numerators[i] = 1 / (fraction + (1 - fraction) * std::exp(log_value - at_proposals[i]));
    for (Index i = 0; i < denominators.size(); ++i)
      denominators[i] = 1 / (fraction * std::exp(at_posterior[i] - log_value) + 1 - fraction);
    const double change =
        has_posterior ? std::log(compute_mean(numerators) / compute_mean(denominators)) : 0;
    log_value += change;
    if (!(std::abs(change) > tolerance)) break;
  }
  double variance = compute_relative_variance(numerators, proposal_count);
  // Each half of the draws has fitted the q of the other, which can double this part.
  if (has_posterior)
    variance += 2 * compute_relative_variance(denominators, compute_sequence_ess(denominators));
  sort_values(as_span(numerators));
  const bool has_heavy_tail =
      !has_posterior && estimate_tail_shape(as_span(numerators), proposal_count) > max_pareto_k;
  return {log_value, std::sqrt(variance),
          std::sqrt(variance) < max_reliable_error && !has_heavy_tail};
}

}  // namespace artesian::detail
