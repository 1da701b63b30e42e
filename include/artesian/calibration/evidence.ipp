#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <artesian/analysis/resample.hpp>
#include <artesian/calibration/evidence.hpp>
#include <artesian/calibration/problem.hpp>
#include <artesian/sampler/evidence/bridge_sampling.hpp>

namespace artesian::detail {

SamplerStart make_bridge_start(const Posterior& posterior, const EvidenceOptions& options,
                               bool is_stochastic) {
  options.check();
  return [&posterior, options, is_stochastic](const Target& /*target*/,
                                              std::uint64_t seed) -> AnySamplerRun {
    constexpr std::size_t max_draw_count = 8192;
    const Parameters& prior = posterior.parameters();
    const std::size_t count = std::min(max_draw_count, posterior.weights().size());
    const Index min_count = 2 * FittedDensity::get_min_point_count(prior);
    if (count < to_size(min_count))
      fail("the evidence needs a posterior with at least ", min_count, " draws, but it has ",
           count);
    std::vector<Draw> draws;
    for (const std::size_t index : resample_draw_indices(posterior, count)) {
      const std::span values{posterior.draws().data() + index * to_size(prior.size()),
                             to_size(prior.size())};
      draws.push_back({prior.point(values), posterior.log_likelihood().data()[index]});
    }
    const bool are_exact =
        posterior.converged() && !posterior.weighted() && posterior.runs().surrogate.runs == 0;
    BridgeSampling run{prior, draws, are_exact, options, seed};
    if (are_exact && !is_stochastic) run.verify_draw(draws.front());
    return run;
  };
}

std::unique_ptr<Plan> make_evidence_plan(const Posterior& posterior, const EvidenceOptions& options,
                                         const Problem& problem, std::uint64_t seed) {
  if (problem.is_informal)
    fail("an informal measure such as NSE or KGE is not a likelihood, so it has no evidence");
  require_same_names(posterior.names(), problem.parameters.names());
  for (Index p = problem.model_parameters.size(); p < problem.parameters.size(); ++p) {
    const auto [lower, upper] = problem.parameters.prior(p).support();
    const Interval sampled = posterior.parameters().prior(p).support();
    if (sampled.lower == lower && sampled.upper == upper) continue;
    fail("the prior of '", at(posterior.names(), p),
         "' was truncated after seeing the data, so its evidence "
         "could not be compared; give that hyperparameter a prior of your own");
  }
  return make_direct_plan(
      make_bridge_start(posterior, options, problem.levels.back().is_stochastic), problem, seed);
}

}  // namespace artesian::detail
