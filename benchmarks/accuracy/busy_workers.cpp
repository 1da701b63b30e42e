// Measures how many of 200 workers a surrogate or SMC keeps busy, with a model that sleeps.

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <new>
#include <span>
#include <thread>
#include <vector>

#include <sys/mman.h>

#include <artesian/artesian.hpp>
#include <artesian/execution/processes.hpp>

#include "accuracy/slow_models.hpp"
#include "common/command_line.hpp"
#include "common/cpu_clock.hpp"
#include "common/errors.hpp"

namespace {

namespace art = artesian;
using accuracy::Theta;
using art::Index;

constexpr Index worker_count = 200;
constexpr int steps_per_run = 20;  // Of the median run. A killed run counts up to its last step.

/// Its kinks run through the posterior, so the surrogate needs its whole budget.
void simulate(Theta x, std::span<double> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = x[i % 10] + 0.5 * std::abs(x[(i + 1) % 10] - x[(3 * i + i / 10) % 10]);
}

/// Log-normal with σ = 0.3, and ten times longer for 2 % of the points.
int count_sleep_steps(Theta x) {
  art::Random random{static_cast<std::uint64_t>(std::abs(x[0]) * 1e15), "run time"};
  const double factor = std::exp(0.3 * random.normal());
  return static_cast<int>(std::lround(steps_per_run * factor * (random.uniform() < 0.02 ? 10 : 1)));
}

void run(const example::CommandLine& arguments) {
  const std::chrono::duration<double> step{arguments.get_integer("--run-ms", 4000, 1) /
                                           (1000.0 * steps_per_run)};
  void* shared = mmap(nullptr, sizeof(std::atomic<Index>), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) example::throw_error("cannot map shared memory");
  std::atomic<Index>& busy_steps = *new (shared) std::atomic<Index>{0};
  const auto model = [&](Theta x, std::span<double> outputs) {
    for (int remaining = count_sleep_steps(x); remaining > 0; --remaining, ++busy_steps)
      std::this_thread::sleep_for(step);
    simulate(x, outputs);
  };
  const accuracy::Study study =
      accuracy::make_synthetic_problem("kinks", accuracy::make_parameters(10, art::Normal{0, 1}),
                                       simulate, std::vector<double>(10), 30, 0.1)
          .study.value();
  art::SurrogateOptions options{.runs = 1000, .in_flight = worker_count};
  if (arguments.has("--overdue")) options.overdue = arguments.get_integer("--overdue", 2, 2);
  const art::BayesianCalibrator calibrator{model, art::GpSurrogate{options}};

  const example::CpuClock clock;
  const auto start = std::chrono::steady_clock::now();
  const auto calibrate = [&](const auto& executor) {
    if (arguments.has("--particles")) {
      const art::Smc sampler{
          {.particles = arguments.get_integer<Index>("--particles", 0, 40), .find_modes = false}};
      return art::BayesianCalibrator{model, sampler}.calibrate(
          study.parameters, study.table, {.seed = arguments.seed()}, executor);
    }
    return calibrator.calibrate(study.parameters, study.table, {.seed = arguments.seed()},
                                executor);
  };
  const art::Posterior posterior = arguments.has("--processes")
                                       ? calibrate(art::Processes{worker_count})
                                       : calibrate(art::Threads{worker_count});
  const double wall_steps = (std::chrono::steady_clock::now() - start) / step;
  std::cout << "model_runs: " << posterior.model_runs().runs << "\noverdue_runs: "
            << (arguments.has("--overdue") ? posterior.surrogate().overdue_count : 0)
            << "\nwall_time_in_runs: " << wall_steps / steps_per_run
            << "\nlibrary_cpu_s: " << clock.seconds()
            << "\nbusy_workers: " << static_cast<double>(busy_steps) / wall_steps << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "busy_workers",
       .purpose = "Calibrates a sleeping model on 200 workers, with as many runs in flight.",
       .flags = {{"--run-ms", "N", "the median time of a run (default 4000)"},
                 {"--overdue", "N", "abandon a run that lasts N times the median"},
                 {"--particles", "N", "sample the model itself, by Smc with N particles"},
                 {"--processes", "", "use worker processes, not threads"}}},
      argc, argv, run);
}
