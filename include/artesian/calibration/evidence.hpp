#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>

#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/plan.hpp>
#include <artesian/calibration/sample.hpp>
#include <artesian/core/evidence.hpp>

namespace artesian {
namespace detail {

/// Starts bridge sampling from `posterior`, which must outlive the result.
ARTESIAN_DECL SamplerStart make_bridge_start(const Posterior& posterior,
                                             const EvidenceOptions& options, bool is_stochastic);

/// One stage of bridge sampling. Throws unless `problem` has the parameters of `posterior`.
ARTESIAN_DECL std::unique_ptr<Plan> make_evidence_plan(const Posterior& posterior,
                                                       const EvidenceOptions& options,
                                                       const Problem& problem, std::uint64_t seed);

}  // namespace detail

/// Estimates the evidence of a posterior from `sample`, by bridge sampling.
template <std::invocable<std::span<const double>> LogLikelihood, Executor E = Serial>
Evidence estimate_evidence(const Posterior& posterior, const LogLikelihood& log_likelihood,
                           const EvidenceOptions& options = {}, const RunOptions& run_options = {},
                           const E& executor = {}) {
  const detail::DensityRef density = detail::make_density_ref(log_likelihood);
  const Posterior result = detail::sample_density(
      posterior.parameters(), density,
      detail::make_bridge_start(posterior, options, density.is_stochastic), run_options, executor);
  return result.details<Evidence>();
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/evidence.ipp>
#endif
