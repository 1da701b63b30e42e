// CPU time until the default sampler and plain DREAM-ZS stop, with a GP error model. The aquifer
// with 100 parameters takes about an hour.

#include <benchmark/benchmark.h>

#include <artesian/artesian.hpp>

#include "accuracy/aquifer.hpp"

namespace art = artesian;

namespace {

/// The benchmark's first argument says whether the sampler is the plain one.
template <class... Policies>
void converge(benchmark::State& state, const art::Parameters& parameters,
              const art::Observations& table, const Policies&... policies) {
  const art::DreamOptions options{.stop = {.max_evaluations = 13'000'000}};
  const art::BayesianCalibrator calibrator{
      policies..., state.range(0) == 1 ? art::DreamZs::plain(options) : art::DreamZs{options}};
  while (state.KeepRunning()) {
    const art::Summary summary = calibrator.calibrate(parameters, table).summary();
    state.counters["runs"] = static_cast<double>(summary.runs.model().runs);
    state.counters["max_rhat"] = summary.max_rhat();
    state.counters["min_ess"] = summary.min_ess();
  }
}

void converge_on_aquifer(benchmark::State& state) {
  const accuracy::AquiferStudy study{state.range(1), 3};
  converge(state, study.model.parameters(), study.table, study.model, study.likelihood,
           study.error_model);
}

BENCHMARK(converge_on_aquifer)
    ->ArgNames({"plain", "parameters"})
    ->ArgsProduct({{0, 1}, {10, 40, 100}})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
