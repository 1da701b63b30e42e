// The same work through the C interface and through C++. Equal `runs` show equal calibrations.

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <artesian/artesian.hpp>
#include <artesian/c_api.h>

#include "common/sized_problem.hpp"

namespace art = artesian;
using art::Index;
using benchmark::State;
using example::SizedProblem;

namespace {

constexpr Index parameter_count = 4;
constexpr double structure_amplitude = 0.3;
constexpr Index forecast_evaluation_count = 8000;  // Of the calibration that precedes a forecast.

template <class Handle>
using Owner = std::unique_ptr<Handle, void (*)(Handle*)>;

int check_status(int status) {
  if (status < 0) throw std::runtime_error{artesian_get_last_error()};
  return status;
}

/// A problem's table, as the arrays of a host.
struct Columns {
  std::vector<double> values;
  std::vector<double> sds;
  std::vector<double> held_out;
  std::span<const double> time;
  std::span<const double> x;
  std::span<const double> y;

  explicit Columns(const art::Observations& table)
      : time{table.covariate("time")}, x{table.covariate("x")}, y{table.covariate("y")} {
    for (Index row = 0; row < table.size(); ++row) {
      values.push_back(table.value(row));
      sds.push_back(table.sd(row));
      held_out.push_back(table.fitted(row) ? 0 : 1);
    }
  }
};

Owner<ArtesianStudy> make_study(const art::Parameters& parameters, const Columns& columns) {
  ArtesianStudy* study = nullptr;
  check_status(artesian_create_study(&study));
  Owner<ArtesianStudy> owner{study, artesian_destroy_study};
  constexpr std::array bounds{-1.0, 1.0};
  for (const std::string& name : parameters.names())
    check_status(artesian_add_parameter(study, name.c_str(), "Uniform", bounds.data(), 2));
  const Index count = std::ssize(columns.values);
  check_status(artesian_set_observations(study, columns.values.data(), count));
  check_status(artesian_set_column(study, "sd", columns.sds.data(), count));
  check_status(artesian_set_column(study, "held_out", columns.held_out.data(), count));
  check_status(artesian_set_column(study, "time", columns.time.data(), count));
  check_status(artesian_set_column(study, "x", columns.x.data(), count));
  check_status(artesian_set_column(study, "y", columns.y.data(), count));
  return owner;
}

Owner<ArtesianStudy> make_study(const SizedProblem& problem, bool has_gp) {
  Owner<ArtesianStudy> study = make_study(problem.parameters, Columns{problem.table});
  if (has_gp) check_status(artesian_add_gp_error(study.get(), "Matern32", "inputs=time"));
  return study;
}

auto make_temporal_error() { return art::GpError{art::Matern32{}, {.inputs = {"time"}}}; }

int run_model(const double* theta, std::int64_t theta_size, double* outputs,
              std::int64_t output_count, int /*level*/, int /*worker*/, void* model) {
  (*static_cast<SizedProblem::Model*>(model))({theta, theta + theta_size},
                                              {outputs, outputs + output_count});
  return 0;
}

Owner<ArtesianPosterior> calibrate_study(const ArtesianStudy* study, SizedProblem::Model model) {
  ArtesianPosterior* posterior = nullptr;
  check_status(artesian_calibrate(study, run_model, &model, &posterior));
  return {posterior, artesian_destroy_posterior};
}

Index get_run_count(const art::Posterior& posterior) { return posterior.model_runs().runs; }

Index get_run_count(const Owner<ArtesianPosterior>& posterior) {
  ArtesianSummary summary{};
  check_status(artesian_get_summary(posterior.get(), &summary));
  return summary.run_count;
}

/// Times `calibrate()`, which returns a posterior of either interface.
template <std::invocable Calibrate>
void measure_calibration(State& state, Calibrate calibrate) {
  while (state.KeepRunning()) {
    const auto posterior = calibrate();
    state.PauseTiming();
    state.counters["runs"] = static_cast<double>(get_run_count(posterior));
    state.ResumeTiming();
  }
}

void build_table_in_c(State& state) {
  const SizedProblem problem{parameter_count, state.range(0)};
  const Columns columns{problem.table};
  while (state.KeepRunning()) make_study(problem.parameters, columns);
}

void build_table_in_cpp(State& state) {
  const SizedProblem problem{parameter_count, state.range(0)};
  const Columns columns{problem.table};
  while (state.KeepRunning()) {
    art::Observations table;
    for (std::size_t i = 0; i < columns.values.size(); ++i) {
      table.add(
          {.value = columns.values[i],
           .sd = columns.sds[i],
           .held_out = columns.held_out[i] == 1,
           .covariates = {{"time", columns.time[i]}, {"x", columns.x[i]}, {"y", columns.y[i]}}});
    }
    benchmark::DoNotOptimize(table);
  }
}

template <bool HasGp>
void calibrate_in_c(State& state) {
  const SizedProblem problem{parameter_count, state.range(0), HasGp ? structure_amplitude : 0};
  const Owner<ArtesianStudy> study = make_study(problem, HasGp);
  measure_calibration(state, [&] { return calibrate_study(study.get(), problem.model()); });
}

void calibrate_in_cpp(State& state) {
  const SizedProblem problem{parameter_count, state.range(0)};
  const art::BayesianCalibrator calibrator{problem.model()};
  measure_calibration(state,
                      [&] { return calibrator.calibrate(problem.parameters, problem.table); });
}

void calibrate_with_gp_in_cpp(State& state) {
  const SizedProblem problem{parameter_count, state.range(0), structure_amplitude};
  const art::BayesianCalibrator calibrator{problem.model(), make_temporal_error()};
  measure_calibration(state,
                      [&] { return calibrator.calibrate(problem.parameters, problem.table); });
}

void ask_and_tell_in_c(State& state) {
  const SizedProblem problem{parameter_count, state.range(0)};
  const Owner<ArtesianStudy> study = make_study(problem, false);
  const SizedProblem::Model model = problem.model();
  std::vector<double> outputs(problem.coefficients.size());
  measure_calibration(state, [&] {
    ArtesianCalibration* calibration = nullptr;
    check_status(artesian_start(study.get(), &calibration));
    const Owner<ArtesianCalibration> owner{calibration, artesian_destroy_calibration};
    std::array<double, parameter_count> theta{};
    std::int64_t id = 0;
    int level = 0;
    while (check_status(artesian_ask(calibration, &id, &level, theta.data(), parameter_count)) ==
           ARTESIAN_OK) {
      model(theta, outputs);
      check_status(artesian_tell(calibration, id, outputs.data(), std::ssize(outputs)));
    }
    ArtesianPosterior* posterior = nullptr;
    check_status(artesian_get_posterior(calibration, &posterior));
    return Owner<ArtesianPosterior>{posterior, artesian_destroy_posterior};
  });
}

void ask_and_tell_in_cpp(State& state) {
  const SizedProblem problem{parameter_count, state.range(0)};
  const SizedProblem::Model model = problem.model();
  const art::BayesianCalibrator calibrator{model};
  std::vector<double> outputs(problem.coefficients.size());
  measure_calibration(state, [&] {
    art::Calibration calibration = calibrator.start(problem.parameters, problem.table);
    while (const auto run = calibration.ask_next()) {
      model(run->theta, outputs);
      calibration.tell(run->id, outputs);
    }
    return calibration.posterior();
  });
}

void forecast_in_c(State& state) {
  const SizedProblem problem{parameter_count, state.range(0), structure_amplitude};
  const Owner<ArtesianStudy> study = make_study(problem, true);
  const std::string sampler =
      "DreamZs(stop.max_evaluations=" + std::to_string(forecast_evaluation_count) + ")";
  check_status(artesian_set_sampler(study.get(), sampler.c_str()));
  const Owner<ArtesianPosterior> posterior = calibrate_study(study.get(), problem.model());
  while (state.KeepRunning()) {
    ArtesianForecast* forecast = nullptr;
    check_status(artesian_predict(posterior.get(), "", &forecast));
    const Owner<ArtesianForecast> owner{forecast, artesian_destroy_forecast};
    std::int64_t count = 0;
    check_status(artesian_get_forecast_size(forecast, &count));
    std::vector<double> quantiles(static_cast<std::size_t>(count));
    check_status(artesian_get_forecast_quantile(forecast, 0.975, quantiles.data(), count));
  }
}

void forecast_in_cpp(State& state) {
  const SizedProblem problem{parameter_count, state.range(0), structure_amplitude};
  const art::BayesianCalibrator calibrator{
      problem.model(), make_temporal_error(),
      art::DreamZs{{.stop = {.max_evaluations = forecast_evaluation_count}}}};
  const art::Posterior posterior = calibrator.calibrate(problem.parameters, problem.table);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(calibrator.predict(posterior).quantile(0.975));
}

const bool registered = [] {
  const auto add = [](const std::string& name, void (*run)(State&), Index row_count) {
    benchmark::RegisterBenchmark(("c_interface/" + name).c_str(), run)
        ->Arg(row_count)
        ->Iterations(1)
        ->Unit(benchmark::kMillisecond);
  };
  const auto add_pairs = [&](const std::string& name, void (*run_c)(State&),
                             void (*run_cpp)(State&), const std::vector<Index>& row_counts) {
    for (const Index row_count : row_counts) {
      add(name + "/c", run_c, row_count);
      add(name + "/cpp", run_cpp, row_count);
    }
  };
  add_pairs("table", build_table_in_c, build_table_in_cpp, {500, 10'000, 100'000});
  add_pairs("independent", calibrate_in_c<false>, calibrate_in_cpp, {500, 10'000, 100'000});
  add_pairs("gp_in_time", calibrate_in_c<true>, calibrate_with_gp_in_cpp, {10'000});
  add_pairs("ask_and_tell", ask_and_tell_in_c, ask_and_tell_in_cpp, {500});
  add_pairs("forecast", forecast_in_c, forecast_in_cpp, {10'000});
  return true;
}();

}  // namespace
