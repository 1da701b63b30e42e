#pragma once

#include <artesian/sampler/ensemble/smoother_run.hpp>
#include <artesian/sampler/ensemble_smoother.hpp>

namespace artesian {

EnsembleSmoother::EnsembleSmoother(const SmootherOptions& options) : options_{options} {
  detail::check_option(
      options.runs >= SmootherOptions::min_runs && options.runs <= SmootherOptions::max_runs,
      "runs", options.runs,
      detail::concat("from ", SmootherOptions::min_runs, " to ", SmootherOptions::max_runs));
  const Index members = options.members.value_or(SmootherOptions::min_members);
  detail::check_option(members >= SmootherOptions::min_members && 2 * members <= options.runs,
                       "members", members,
                       detail::concat("from ", SmootherOptions::min_members, " to half of runs, ",
                                      options.runs / 2));
}

AnySamplerRun EnsembleSmoother::start(const Target& target, std::uint64_t seed) const {
  detail::require_untempered(target, "EnsembleSmoother");
  if (target.observations == nullptr)
    detail::fail(
        "EnsembleSmoother updates from a model's outputs, so it cannot sample a plain density");
  if (!target.gaussian) {
    detail::fail(
        "EnsembleSmoother needs Gaussian noise in every group: use GaussianLikelihood, "
        "HeteroscedasticGaussian or a transform of them, or another sampler");
  }
  if (!target.training_points.empty())
    detail::fail(
        "EnsembleSmoother fits its own regression to the model's runs, so it takes no surrogate");
  if (!target.prior.constraints().empty()) {
    detail::fail(
        "EnsembleSmoother moves its members by linear updates, which cannot keep the constraint '",
        target.prior.constraints().front().name,
        "'; express it by a Conditional prior, or use another sampler");
  }
  if (target.model_dimension == 0)
    detail::fail("EnsembleSmoother needs a model parameter that is not fixed");
  return detail::SmootherRun{target, seed, options_};
}

}  // namespace artesian
