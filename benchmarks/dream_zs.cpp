// Effective samples per CPU second on correlated Gaussians, with default settings. Warm-up and the
// convergence checks are in the time; the ESS is the worst parameter's.

#include <benchmark/benchmark.h>

#include <artesian/calibration/sample.hpp>
#include <artesian/sampler/dream_zs.hpp>

#include "common/correlated_gaussian.hpp"

namespace art = artesian;

namespace {

void dream_zs(benchmark::State& state) {
  const example::CorrelatedGaussian gaussian{state.range(0)};
  double ess = 0;
  double evaluations = 0;
  for (std::uint64_t seed = 1; state.KeepRunning(); ++seed) {
    const art::Posterior posterior =
        art::sample(gaussian.make_priors(), gaussian, art::DreamZs{}, {.seed = seed});
    state.PauseTiming();
    ess += posterior.summary().min_ess();
    evaluations += static_cast<double>(posterior.model_runs().runs);
    state.ResumeTiming();
  }
  state.counters["ess_per_cpu_s"] = {ess, benchmark::Counter::kIsRate};
  state.counters["evaluations"] = {evaluations, benchmark::Counter::kAvgIterations};
  state.counters["evaluations_per_ess"] = evaluations / ess;
}

BENCHMARK(dream_zs)->Arg(10)->Arg(41)->Unit(benchmark::kMillisecond);

}  // namespace
