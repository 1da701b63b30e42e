#include <cmath>
#include <filesystem>
#include <memory>
#include <vector>

#include <artesian/calibrator.hpp>
#include <artesian/execution/processes.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/model/bmi_model.hpp>

#include "reservoirs.hpp"
#include "test_support.hpp"

namespace bmi_model_test {

constexpr double first_day = 19'000;  // Times are dates, in days.
constexpr int hour_count = 12;

/// After 4 units of rain in the first hour only.
double compute_flow(double gain, double rate, int hour) {
  return 4 * gain * rate * std::pow(1 - rate, hour - 1);
}

art::BmiSetup make_setup(const std::string& config = "") {
  art::BmiForcing rain{.variable = "rain"};
  for (int hour = 0; hour < hour_count; ++hour) {
    rain.times.push_back(first_day + hour / 24.0);
    rain.values.push_back(hour == 0 ? 4 : 0);
  }
  return {.config_file = config,
          .parameters = {{"gain"}},
          .forcing = {rain},
          .outputs = {{"flow", 0, first_day + 1 / 24.0}},
          .time_origin = first_day,
          .time_scale = 86'400};
}

art::BmiModel make_class_model(const art::BmiSetup& setup) {
  return {[] { return std::make_unique<Reservoirs>(); }, setup};
}

std::vector<double> run_once(const art::BmiSetup& setup, const std::vector<double>& theta = {1}) {
  std::vector<double> outputs(setup.outputs.size());
  make_class_model(setup)(theta, outputs);
  return outputs;
}

/// The flows are linear in the gain, so its posterior is Gaussian.
struct GainProblem {
  art::Parameters parameters{{"gain", art::Normal{1.5, 0.5}}};
  art::Observations table;
  double precision = 4;
  double weighted_sum = 6;

  GainProblem() {
    art::Random random{1, "flows"};
    for (int hour = hour_count; hour >= 1; --hour) {
      const double slope = compute_flow(1, hour % 2 == 0 ? 0.5 : 0.25, hour);
      const double value = 2 * slope + 0.1 * random.normal();
      table.add({.value = value,
                 .sd = 0.1,
                 .covariates = {{"date", first_day + hour / 24.0}, {"index", hour % 2}}});
      precision += slope * slope / 0.01;
      weighted_sum += slope * value / 0.01;
    }
  }

  art::BmiSetup make_tied_setup(const std::string& config = "") const {
    art::BmiSetup setup = make_setup(config);
    setup.outputs = art::make_bmi_outputs(table, {.variable = "flow", .time = "date"});
    return setup;
  }

  bool is_right(const art::Posterior& posterior) const {
    const art::Estimate gain = posterior.summary()["gain"];
    return std::abs(gain.mean - weighted_sum / precision) < 4 * gain.mcse &&
           std::abs(gain.sd * std::sqrt(precision) - 1) < 0.12;
  }
};

TEST_CASE("a BMI model has the exact posterior through both bindings, linked or loaded") {
  const GainProblem problem;
  art::BmiSetup setup = problem.make_tied_setup();
  for (const art::BmiModel& model :
       {art::BmiModel{register_reservoirs, setup}, make_class_model(setup),
        art::BmiModel{art::BmiLibrary{ARTESIAN_BMI_LIBRARY, "register_reservoirs"}, setup},
        art::BmiModel{art::BmiClassLibrary<Reservoirs>{ARTESIAN_BMI_LIBRARY}, setup}}) {
    const art::Posterior posterior = art::BayesianCalibrator{model}.calibrate(
        problem.parameters, problem.table, {}, art::Threads{2});
    CHECK(posterior.summary().trustworthy());
    CHECK(problem.is_right(posterior));
  }
  for (art::BmiOutput& output : setup.outputs) output.index = 1 - output.index;
  CHECK(!problem.is_right(art::BayesianCalibrator{make_class_model(setup)}.calibrate(
      problem.parameters, problem.table)));
}

TEST_CASE("a BMI library is looked up only by the first run") {
  const TemporaryDirectory directory{"bmi_library"};
  const std::filesystem::path path = directory / "model.so";
  const art::BmiModel model{art::BmiLibrary{path, "register_reservoirs"}, make_setup()};
  std::filesystem::create_symlink(ARTESIAN_BMI_LIBRARY, path);
  std::vector<double> outputs(1);
  model.make(0)(std::vector{1.0}, outputs);
  std::filesystem::remove(path);
  model.make(1)(std::vector{2.0}, outputs);
  CHECK(outputs[0] == doctest::Approx(compute_flow(2, 0.5, 1)));
}

TEST_CASE("BMI parameters set elements or multiply, and outputs are interpolated") {
  art::BmiSetup setup = make_setup();
  setup.parameters = {{.name = "fast", .variable = "rate", .index = 0},
                      {.name = "factor", .variable = "rate", .index = 1, .is_multiplier = true},
                      {.name = "factor", .variable = "gain"}};
  setup.outputs = {{"flow", 0, first_day + 3 / 24.0},
                   {"flow", 1, first_day + 2.25 / 24},
                   {"step_count", 0, first_day + 12 / 24.0},
                   {"flow", 0, first_day}};
  const std::vector<double> outputs = run_once(setup, {0.9, 1.5});
  CHECK(outputs[0] == doctest::Approx(compute_flow(1.5, 0.9, 3)));
  CHECK(outputs[1] ==
        doctest::Approx(0.75 * compute_flow(1.5, 0.375, 2) + 0.25 * compute_flow(1.5, 0.375, 3)));
  CHECK(outputs[2] == 12);
  CHECK(outputs[3] == 0);
}

TEST_CASE("a parameter that a BMI model ignores is an error before the calibration") {
  GainProblem problem;
  problem.parameters.add("offset", art::Normal{0, 0.1});
  art::BmiSetup setup = problem.make_tied_setup();
  setup.parameters = {{"offset"}, {.name = "gain", .variable = "gain"}};
  const auto calibrate = [&] {
    return art::BayesianCalibrator{make_class_model(setup)}
        .calibrate(problem.parameters, problem.table)
        .summary();
  };
  check_error(calibrate, "no output responds to 'offset'", "write_config");
  setup.check_response = false;
  CHECK(calibrate()["offset"].sd > 0.085);

  setup.check_response = true;
  setup.write_config = [](std::span<const double> theta, art::Index) {
    return std::to_string(theta[0]);
  };
  CHECK(calibrate()["offset"].sd < 0.05);
}

TEST_CASE("a BMI model that fails, exits or has global state is calibrated") {
  const GainProblem problem;
  const art::Parameters wide{{"gain", art::Uniform{1, 3}}};
  const auto check = [&](const char* config, const auto& executor, const std::string& reason) {
    const art::BmiModel model{art::BmiLibrary{ARTESIAN_BMI_LIBRARY, "register_reservoirs"},
                              problem.make_tied_setup(config)};
    const art::Posterior posterior =
        art::BayesianCalibrator{model, art::Glue{{.samples = 40, .best_share = 0.1}}}.calibrate(
            wide, problem.table, {}, executor);
    CHECK(posterior.model_runs().first_failure == reason);
    CHECK(std::abs(posterior.summary()["gain"].mean - 2) < 0.2);
  };
  check("fails", art::Serial{}, "the BMI model's update failed");
  check("exits", art::Processes{2}, "the model exited with status 3");
  check("once", art::Processes{2, {.reuse = false}}, "");
  check_error([&] { check("once", art::Processes{2}, ""); }, "cannot initialize");
}

TEST_CASE("a wrong BMI setup is an error that names its cause") {
  const auto check = [](const std::function<void(art::BmiSetup&)>& edit, const std::string& words) {
    art::BmiSetup setup = make_setup();
    edit(setup);
    check_error([&] { run_once(setup); }, words);
  };
  check([](auto& setup) { setup.config_file = "missing"; },
        "cannot initialize the BMI model from 'missing'");
  check([](auto& setup) { setup.parameters[0].variable = "Gain"; }, "no variable 'Gain'");
  check([](auto& setup) { setup.outputs[0].index = 2; }, "'flow' has no index 2");
  check([](auto& setup) { setup.outputs[0].time -= 1; }, "outside its period");
  check([](auto& setup) { setup.outputs[0].time += 5; }, "outside its period");
  check([](auto& setup) { setup.outputs[0].time += 1; }, "no record for the model's time 43200");
  check([](auto& setup) { setup.forcing[0].values[2] = art::not_a_number; }, "in record 3");
  check([](auto& setup) { setup.forcing[0].values.resize(24); }, "2 values for each time");
  check([](auto& setup) { setup.forcing[0].times[3] = 0; }, "record 4");
  check([](auto& setup) { setup.time_scale /= 2, setup.outputs[0].time += 0.25; }, "skips records");

  const auto load = [](const art::BmiLibrary& library) {
    std::vector<double> outputs(1);
    art::BmiModel{library, make_setup()}(std::vector{1.0}, outputs);
  };
  check_error([&] { load({"./absent.so"}); }, "cannot load ./absent.so");
  check_error([&] { load({ARTESIAN_BMI_LIBRARY}); }, "no function 'register_bmi'");
  const art::Observations table{{.name = "a", .covariates = {{"time", 1}, {"index", 0.5}}}};
  check_error([&] { art::make_bmi_outputs(table, {"flow"}); }, "'a' has the index 0.5");
}

}  // namespace bmi_model_test
