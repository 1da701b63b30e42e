#include <algorithm>
#include <cmath>

#include <artesian/calibrator.hpp>

#include "posterior_checks.hpp"
#include "test_support.hpp"

namespace forecast_noise_test {

using doctest::Approx;

/// The model's outputs are the covariate `level`, almost exactly.
art::Forecast forecast_levels(const art::Observations& table, const auto& likelihood) {
  const AnyModel model = [&](Theta theta, std::span<double> outputs) {
    std::ranges::transform(table.covariate("level"), outputs.begin(),
                           [&](double x) { return theta[0] * x; });
  };
  const art::BayesianCalibrator calibrator{model, likelihood,
                                           art::DreamZs{{.stop = {.rhat = 1.2, .ess = 50}}}};
  return calibrator.predict(calibrator.calibrate({{"gain", art::Normal{1, 1e-6}}}, table));
}

double get_sd(const art::Forecast& forecast, std::size_t index) {
  const art::Interval interval = forecast.interval(0.6827).at(index);
  return (interval.upper - interval.lower) / 2;
}

/// 60 fitted levels from 1 to 365, and forecast rows at 0.2, 20 and 1,000.
art::Observations make_table(const std::function<double(double level)>& compute_sd) {
  art::Observations table;
  for (int i = 0; i < 60; ++i) {
    const double level = std::exp(i / 10.0);
    table.add({.value = level,
               .sd = compute_sd(level),
               .covariates = {{"level", level}},
               .labels = {{"gauge", "new"}}});
  }
  for (const double level : {0.2, 20.0, 1000.0})
    table.add({.covariates = {{"level", level}}, .labels = {{"gauge", level < 1 ? "old" : "new"}}});
  return table;
}

TEST_CASE("forecast rows without an sd follow the rule of the fitted rows") {
  const art::GaussianLikelihood noise;
  const auto relative =
      forecast_levels(make_table([](double level) { return 0.1 * level; }), noise);
  CHECK(relative.interval().front().lower > 0);
  CHECK(get_sd(relative, 0) / 0.02 == Approx(1).epsilon(0.03));
  CHECK(get_sd(relative, 2) / 100 == Approx(1).epsilon(0.03));

  const auto floored =
      forecast_levels(make_table([](double level) { return std::max(0.5, 0.1 * level); }), noise);
  CHECK(get_sd(floored, 0) / 0.5 == Approx(1).epsilon(0.03));
  CHECK(get_sd(floored, 1) / 2 == Approx(1).epsilon(0.03));

  // Sds that are unrelated to the value give their root mean square.
  const auto alternating = forecast_levels(
      make_table([count = 0](double) mutable { return ++count % 2 == 0 ? 1 : 7; }), noise);
  CHECK(get_sd(alternating, 0) / 5 == Approx(1).epsilon(0.03));
  CHECK(get_sd(alternating, 2) / 5 == Approx(1).epsilon(0.03));
}

struct GaugeError {
  struct Noise {
    static art::NoiseVariance variance(const art::Vector& /*values*/, const art::Reading& row,
                                       double /*simulated*/) {
      return {.measurement =
                  std::pow((row.label("gauge") == "old" ? 0.3 : 0.1) * row.covariate("level"), 2)};
    }
  };

  static Noise bind(art::Binding& /*binding*/) { return {}; }
};

TEST_CASE("a user's likelihood sees the columns of its row") {
  const auto forecast = forecast_levels(make_table([](double) { return 1; }), GaugeError{});
  CHECK(get_sd(forecast, 0) / 0.06 == Approx(1).epsilon(0.03));
  CHECK(get_sd(forecast, 1) / 2 == Approx(1).epsilon(0.03));
}

TEST_CASE("a chain's forecast of the quantity itself has the closed form's exceedance") {
  const art::Parameters parameters{{"a", art::Normal{0, 1}}};
  const art::Observations table{{.value = 2, .sd = 1}, {.sd = 3}};
  const art::BayesianCalibrator calibrator{[](std::span<const double> theta) {
    return std::vector{theta[0], theta[0]};
  }};
  const art::Posterior posterior = calibrator.calibrate(parameters, table);
  const auto compute_exceedance = [](double variance) {
    return std::erfc(1 / std::sqrt(2 * variance)) / 2;
  };
  CHECK(std::abs(calibrator.predict(posterior, {.noise = false}).exceedance(2)[0] -
                 compute_exceedance(0.5)) < 0.03);
  CHECK(std::abs(calibrator.predict(posterior).exceedance(2)[0] - compute_exceedance(9.5)) < 0.03);
}

}  // namespace forecast_noise_test
