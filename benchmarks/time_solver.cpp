// One whole likelihood of a long record under Matérn kernels in time. time_solver_celerite2.py
// times celerite2 on the same series, and prints the same log-likelihoods.

#include <cmath>

#include <benchmark/benchmark.h>

#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/likelihood/gaussian.hpp>

namespace art = artesian;

namespace {

art::KernelOptions make_kernel_options(double sd, double length) {
  return {.inputs = {{"day", 1}}, .sd = art::Fixed{sd}, .length = art::Fixed{length}};
}

// The arguments are the number of points, and whether their steps and sds are uneven.
void time_likelihood(benchmark::State& state, const art::Kernel auto& kernel) {
  const auto uneven = static_cast<double>(state.range(1));
  art::Observations table;
  for (double i = 0; table.size() < state.range(0); ++i) {
    const double day = i + 0.4 * uneven * std::sin(i);
    table.add({.value = std::sin(day / 20) + 0.3 * std::sin(2.4 * i),
               .sd = 0.2 + 0.1 * uneven * std::cos(i),
               .covariates = {{"day", day}}});
  }
  art::Parameters hyperparameters;
  auto fit = art::detail::make_likelihood_evaluator(art::GpError{kernel},
                                                    art::GaussianLikelihood{art::NoiseLevel::known},
                                                    table, hyperparameters);
  const art::Vector values = hyperparameters.values({});
  const art::Vector outputs = art::Vector::Zero(table.size());
  state.SetLabel(
      art::detail::concat("log-likelihood ", std::fixed, fit.log_likelihood(values, outputs, {})));
  while (state.KeepRunning()) benchmark::DoNotOptimize(fit.log_likelihood(values, outputs, {}));
  state.counters["per_point"] = {
      static_cast<double>(table.size()),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void add_size_arguments(benchmark::internal::Benchmark* entry) {
  entry->ArgsProduct({{1'000, 10'000, 100'000, 1'000'000}, {0, 1}})
      ->ArgNames({"points", "uneven"})
      ->MinTime(0.2)
      ->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(time_likelihood, matern12, art::Matern12{make_kernel_options(1, 30)})
    ->Apply(add_size_arguments);
BENCHMARK_CAPTURE(time_likelihood, matern32, art::Matern32{make_kernel_options(1, 30)})
    ->Apply(add_size_arguments);
BENCHMARK_CAPTURE(time_likelihood, sum,
                  art::Matern32{make_kernel_options(1, 30)} +
                      art::Matern12{make_kernel_options(0.5, 400)})
    ->Apply(add_size_arguments);

}  // namespace
