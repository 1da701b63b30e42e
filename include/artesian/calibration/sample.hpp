#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>

#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/calibration/sampler_start.hpp>
#include <artesian/core/concepts/model.hpp>
#include <artesian/execution/serial.hpp>

namespace artesian {
namespace detail {

/// Refers to any log-likelihood function.
struct DensityRef {
  std::function<double(std::span<const double> theta)> log_likelihood;
  bool is_stochastic;
};

template <std::invocable<std::span<const double>> LogLikelihood>
DensityRef make_density_ref(const LogLikelihood& log_likelihood) {
  return {[&](std::span<const double> theta) -> double { return log_likelihood(theta); },
          get_traits(log_likelihood).stochastic};
}

ARTESIAN_DECL Posterior sample_density(const Parameters& parameters, const DensityRef& density,
                                       const SamplerStart& start_sampler, const RunOptions& options,
                                       const ExecutorRef& executor);

}  // namespace detail

/// Samples prior × exp(`log_likelihood(theta)`), with no model or observations. A parallel
/// executor calls `log_likelihood` concurrently.
template <std::invocable<std::span<const double>> LogLikelihood, Sampler S, Executor E = Serial>
Posterior sample(const Parameters& parameters, const LogLikelihood& log_likelihood,
                 const S& sampler, const RunOptions& options = {}, const E& executor = {}) {
  return detail::sample_density(
      parameters, detail::make_density_ref(log_likelihood),
      [&](const Target& target, std::uint64_t seed) -> AnySamplerRun {
        return sampler.start(target, seed);
      },
      options, executor);
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/sample.ipp>
#endif
