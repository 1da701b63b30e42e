// Wall time of whole calibrations on one and two workers, and what a run costs when it is made in
// another process or by another program.

#include <array>
#include <ctime>
#include <functional>

#include <benchmark/benchmark.h>

#include <artesian/calibration/model_evaluator.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/execution/processes.hpp>
#include <artesian/model/external_program.hpp>

namespace art = artesian;

namespace {

using Theta = std::span<const double>;
using Model = std::function<void(Theta, std::span<double>)>;

const art::Parameters priors{{"a", art::Normal{0, 1}}, {"b", art::Normal{0, 1}}};
const art::Observations table{{.value = 1, .sd = 0.1}, {.value = 0, .sd = 0.1}};

void run_trivial_model(Theta theta, std::span<double> outputs) {
  outputs[0] = theta[0] + theta[1];
  outputs[1] = theta[0] * theta[1];
}

// Processor time, so that workers which share a core gain nothing.
double get_thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void run_one_millisecond_model(Theta theta, std::span<double> outputs) {
  for (const double end = get_thread_cpu_seconds() + 1e-3; get_thread_cpu_seconds() < end;)
    run_trivial_model(theta, outputs);
}

template <class Executor>
void workers(benchmark::State& state) {
  const Executor executor{state.range(0)};
  const art::BayesianCalibrator calibrator{Model{run_one_millisecond_model},
                                           art::DreamZs{{.stop = {.max_evaluations = 3000}}}};
  while (state.KeepRunning()) {
    state.counters["runs"] =
        static_cast<double>(calibrator.calibrate(priors, table, {}, executor).model_runs().runs);
  }
}

void time_runs(benchmark::State& state, art::Model auto model, const art::ExecutorRef& executor) {
  art::detail::ModelEvaluator evaluator{
      art::detail::make_model_ref(model), {}, table, executor, {}};
  art::Vector outputs;
  while (state.KeepRunning()) {
    const std::string failure = evaluator.run(0, std::array{1.0, 2.0}, outputs);
    if (!failure.empty()) state.SkipWithError(failure.c_str());
  }
}

void process_run(benchmark::State& state) {
  time_runs(state, Model{run_trivial_model}, art::Processes{1});
}

// The time includes the start of `cp` itself.
void external_run(benchmark::State& state) {
  const art::ExternalProgram model{
      {.command = "cp in out",
       .inputs = {"in"},
       .outputs = {"out"},
       .write = [](Theta theta, auto files) { files[0] = std::to_string(theta[0]); },
       .read = [](Theta, auto files,
                  auto outputs) { outputs[0] = outputs[1] = std::stod(files[0]); }}};
  time_runs(state, model, art::Serial{});
}

BENCHMARK(workers<art::Threads>)->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(workers<art::Processes>)->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(process_run)->UseRealTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(external_run)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
