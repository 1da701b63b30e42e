// A long table retains few full outputs, and its forecasts must not suffer.

#include <artesian/calibrator.hpp>
#include <artesian/io/saved_posterior.hpp>
#include <artesian/sampler/linearised.hpp>
#include <artesian/sampler/mlda.hpp>

#include "posterior_checks.hpp"

namespace long_table_test {

using art::Index;

constexpr Index fitted_count = 40'000;

/// A constant, measured with sd 1. The last row is ten times that constant.
void run_constant(Theta theta, std::span<double> outputs) {
  std::ranges::fill(outputs, theta[0]);
  outputs.back() = 10 * theta[0];
}

TEST_CASE("a long table keeps few full outputs, and forecasts from many draws") {
  const TemporaryDirectory directory{"long_table"};
  art::Observations table;
  art::Random random{1, "long table"};
  double sum = 0;
  for (Index i = 0; i < fitted_count; ++i) {
    table.add({.value = 3 + random.normal(), .sd = 1});
    sum += table.value(i);
  }
  table.add({});
  const art::Parameters parameters{{"level", art::Uniform{0, 10}}};
  const art::BayesianCalibrator calibrator{AnyModel{run_constant}};
  const art::Posterior posterior = calibrator.calibrate(parameters, table);
  CHECK(std::ssize(posterior.draws_with_outputs()) * fitted_count * 8 < 36'000'000);

  const auto check_forecast = [&](const art::Forecast& forecast) {
    const double sd = 10 / std::sqrt(fitted_count);
    CHECK(forecast.replicates().rows() == 1000);
    CHECK(std::abs(forecast.mean().back() - 10 * sum / fitted_count) < 0.2 * sd);
    const art::Interval interval = forecast.interval().back();
    CHECK((interval.upper - interval.lower) / sd == doctest::Approx(3.92).epsilon(0.1));
  };
  const art::Forecast forecast = calibrator.predict(posterior, {.noise = false});
  check_forecast(forecast);
  check_forecast(calibrator.predict(posterior, AnyModel{run_constant}, {{}, {}}, {.noise = false}));

  art::save_posterior(posterior, directory / "posterior");
  CHECK(calibrator.predict(art::load_posterior(directory / "posterior"), {.noise = false}).mean() ==
        forecast.mean());
  const art::Observer stop_sampling = [](const art::Progress& progress) {
    return progress.phase != "sampling";
  };
  calibrator.calibrate(parameters, table, {1, stop_sampling, {directory / "run"}});
  const art::Posterior resumed =
      calibrator.calibrate(parameters, table, {.checkpoint = {directory / "run"}});
  CHECK(calibrator.predict(resumed, {.noise = false}).mean() == forecast.mean());
}

TEST_CASE("too many parameters for MCMC are rejected before any run") {
  const AnyModel model = [](Theta, std::span<double>) { FAIL("the model ran"); };
  const auto check = [](const auto& calibrator) {
    check_error(
        [&] {
          calibrator.calibrate(make_iid_parameters(5000, art::Normal{}), {{.value = 1, .sd = 1}});
        },
        "there are 5000", "EnsembleSmoother");
  };
  check(art::BayesianCalibrator{model});
  check(art::BayesianCalibrator{model, art::Linearised{}});
  check(art::BayesianCalibrator{art::Levels{model, model}, art::Mlda{}});
}

}  // namespace long_table_test
