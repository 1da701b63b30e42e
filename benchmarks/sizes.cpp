// Each feature as users call it, at a typical size and at ten times that, with its peak memory.

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include <benchmark/benchmark.h>
#include <malloc.h>
#include <unistd.h>

#include <artesian/artesian.hpp>
#include <artesian/io/report.hpp>
#include <artesian/io/saved_posterior.hpp>
#include <artesian/io/write_npy.hpp>

#include "common/sized_problem.hpp"

namespace art = artesian;
using art::Index;
using benchmark::State;
using example::SizedProblem;

namespace {

/// Times the work once. The memory is how far the process grew beyond its inputs.
template <std::invocable Work>
void measure(State& state, Work work) {
  const auto read_megabytes = [](const std::string& key) {
    std::ifstream status{"/proc/self/status"};
    double kilobytes = 0;
    for (std::string word; status >> word && word != key;) {
    }
    status >> kilobytes;
    return kilobytes / 1024;
  };
  ::malloc_trim(0);
  std::ofstream{"/proc/self/clear_refs"} << "5";  // Resets the peak.
  const double before = read_megabytes("VmRSS:");
  while (state.KeepRunning()) work();
  state.counters["peak_MB"] = read_megabytes("VmHWM:") - before;
}

struct TemporaryDirectory {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("artesian_sizes_" + std::to_string(::getpid()));

  TemporaryDirectory() { create_directory(path); }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { remove_all(path); }
};

template <class Calibrator>
void calibrate(State& state, const Calibrator& calibrator, const SizedProblem& problem,
               const art::RunOptions& options = {}) {
  measure(state, [&] {
    const auto posterior = calibrator.calibrate(problem.parameters, problem.table, options);
    state.counters["runs"] = static_cast<double>(posterior.model_runs().runs);
    state.counters["converged"] = posterior.ending() != art::Ending::budget ? 1 : 0;
  });
}

auto make_temporal_error() { return art::GpError{art::Matern32{}, {.inputs = {"time"}}}; }
auto make_spatial_error() {
  return art::GpError{art::SquaredExponential{}, {.inputs = {"x", "y"}}};
}

void parameters(State& state) {
  const SizedProblem problem{state.range(0), 500};
  calibrate(state, art::BayesianCalibrator{problem.model()}, problem);
}

void observations(State& state) {
  const SizedProblem problem{4, state.range(0)};
  calibrate(state, art::BayesianCalibrator{problem.model()}, problem);
}

void gp_in_time(State& state) {
  const SizedProblem problem{4, state.range(0), 0.3};
  calibrate(state, art::BayesianCalibrator{problem.model(), make_temporal_error()}, problem);
}

void gp_in_space(State& state) {
  const SizedProblem problem{4, state.range(0), 0.3};
  calibrate(state, art::BayesianCalibrator{problem.model(), make_spatial_error()}, problem);
}

void checkpoints(State& state) {
  const SizedProblem problem{4, state.range(0)};
  const TemporaryDirectory scratch;
  calibrate(state, art::BayesianCalibrator{problem.model()}, problem,
            {.checkpoint = {scratch.path}});
  state.counters["state_MB"] = static_cast<double>(file_size(scratch.path / "stage-1")) / 0x1p20;
}

void glue(State& state) {
  const SizedProblem problem{4, 20};
  calibrate(state, art::BayesianCalibrator{problem.model(), art::Glue{{.samples = state.range(0)}}},
            problem);
}

/// The argument is the model's time in microseconds.
void slow_model(State& state) {
  const SizedProblem problem{4, 500};
  const TemporaryDirectory scratch;
  std::chrono::duration<double, std::micro> model_time{};
  const SizedProblem::Model model = [&](std::span<const double> theta, std::span<double> outputs) {
    const auto start = std::chrono::steady_clock::now();
    problem.model()(theta, outputs);
    std::this_thread::sleep_for(std::chrono::microseconds{state.range(0)});
    model_time += std::chrono::steady_clock::now() - start;
  };
  const Index runs = 4'000'000 / state.range(0);
  measure(state, [&] {
    const auto start = std::chrono::steady_clock::now();
    art::run_design(model, problem.parameters, problem.table, runs, {},
                    {.checkpoint = {scratch.path}});
    state.counters["extra_us_per_run"] = (std::chrono::steady_clock::now() - start - model_time) /
                                         std::chrono::microseconds{1} / static_cast<double>(runs);
  });
}

void surrogate(State& state) {
  const SizedProblem problem{10, 500};
  const auto runs =
      art::run_design(problem.model(), problem.parameters, problem.table, state.range(0));
  measure(state, [&] { art::train(art::GpSurrogate{}, problem.parameters, runs); });
}

void read_ensemble(State& state) {
  const SizedProblem problem{10, 500};
  const TemporaryDirectory scratch;
  art::write_npy(art::Matrix{art::Matrix::Random(state.range(0), 10)}, scratch.path / "in.npy");
  art::write_npy(art::Matrix{art::Matrix::Random(state.range(0), 500)}, scratch.path / "out.npy");
  measure(state, [&] {
    art::read_ensemble(scratch.path / "in.npy", scratch.path / "out.npy", problem.parameters,
                       problem.table);
  });
}

void read_observations(State& state) {
  const TemporaryDirectory scratch;
  SizedProblem{1, state.range(0)}.write(scratch.path / "table.csv");
  measure(state, [&] { art::read_observations(scratch.path / "table.csv"); });
}

/// Times `use(calibrator, posterior, directory)` after a short calibration with a GP in time.
template <class Use>
void measure_after_calibration(State& state, Use use) {
  const SizedProblem problem{4, state.range(0), 0.3};
  const art::BayesianCalibrator calibrator{problem.model(), make_temporal_error(),
                                           art::DreamZs{{.stop = {.max_evaluations = 8000}}}};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  const TemporaryDirectory scratch;
  measure(state, [&] { use(calibrator, posterior, scratch.path); });
}

void forecast(State& state) {
  measure_after_calibration(
      state, [](const auto& calibrator, const auto& posterior, const auto& directory) {
        art::write_csv(calibrator.predict(posterior), directory / "forecast.csv");
      });
}

void leave_one_out(State& state) {
  measure_after_calibration(state, [](const auto& calibrator, const auto& posterior, const auto&) {
    art::leave_one_out(calibrator.pointwise(posterior));
  });
}

void report(State& state) {
  measure_after_calibration(
      state, [](const auto& calibrator, const auto& posterior, const auto& directory) {
        art::write_report(art::gather_results(calibrator, posterior), directory / "report.html");
      });
}

void save_and_load(State& state) {
  measure_after_calibration(state, [](const auto&, const auto& posterior, const auto& directory) {
    art::save_posterior(posterior, directory / "posterior.bin");
    art::load_posterior(directory / "posterior.bin");
  });
}

void summary(State& state) {
  const art::Posterior posterior = SizedProblem{10, 1}.draw_prior_chains(state.range(0));
  measure(state, [&] { benchmark::DoNotOptimize(posterior.summary()); });
}

void write_draws(State& state) {
  const art::Posterior posterior = SizedProblem{10, 1}.draw_prior_chains(state.range(0));
  const TemporaryDirectory scratch;
  measure(state, [&] { art::write_csv(posterior, scratch.path / "draws.csv"); });
}

const bool registered = [] {
  const auto add = [](const std::string& name, void (*run)(State&),
                      const std::vector<Index>& sizes) {
    auto* entry = benchmark::RegisterBenchmark(("sizes/" + name).c_str(), run);
    for (const Index size : sizes) entry->Arg(size);
    entry->Iterations(1)->Unit(benchmark::kMillisecond);
  };
  add("parameters", parameters, {2, 20, 200});
  add("observations", observations, {10, 10'000, 100'000});
  add("gp_in_time", gp_in_time, {10'000, 100'000});
  add("gp_in_space", gp_in_space, {100, 1000});
  add("checkpoints", checkpoints, {10'000, 100'000});
  add("glue", glue, {100'000, 1'000'000});
  add("slow_model", slow_model, {1000, 1'000'000});
  add("surrogate", surrogate, {100, 3000, 30'000});
  add("read_ensemble", read_ensemble, {3000, 30'000});
  add("read_observations", read_observations, {10'000, 100'000});
  add("forecast", forecast, {10'000, 100'000});
  add("leave_one_out", leave_one_out, {10'000, 100'000});
  add("report", report, {10'000, 100'000});
  add("save_and_load", save_and_load, {10'000, 100'000});
  add("summary", summary, {100'000, 1'000'000});
  add("write_draws", write_draws, {100'000, 1'000'000});
  return true;
}();

}  // namespace
