#include <array>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include <Eigen/Cholesky>
#include <boost/math/distributions/students_t.hpp>

#include <artesian/artesian.hpp>
#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/io/saved_posterior.hpp>

#include "posterior_checks.hpp"
#include "test_support.hpp"

namespace censoring_test {

using art::Censoring;
using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::normal_cdf;
using doctest::Approx;

/// All hyperparameters must be fixed.
double compute_log_likelihood(const art::Observations& table, const Vector& outputs,
                              const auto& likelihood, const auto& error_model) {
  art::Parameters parameters;
  auto evaluator =
      art::detail::make_likelihood_evaluator(error_model, likelihood, table, parameters);
  return evaluator.log_likelihood(parameters.values({}), outputs, {});
}

TEST_CASE("an independent censored row has the probability of its side of the limit") {
  const art::Observations table{{.value = 1, .sd = 0.5},
                                {.value = 2, .sd = 0.5, .censoring = Censoring::below},
                                {.value = 4, .sd = 0.25, .censoring = Censoring::above}};
  const double density = art::Normal{1.2, 0.5}.log_density(1);
  const art::GaussianLikelihood gaussian;
  CHECK(compute_log_likelihood(table, Vector{{1.2, 2.5, 4.5}}, gaussian, art::NoError{}) ==
        Approx(density + std::log(normal_cdf(-1) * normal_cdf(2))).epsilon(1e-9));
  CHECK(compute_log_likelihood(table, Vector{{1.2, -1e6, 1e6}}, gaussian, art::NoError{}) ==
        Approx(density).epsilon(1e-9));
  // ln Φ(−40), from its continued fraction.
  CHECK(compute_log_likelihood(table, Vector{{1.2, 22, 1e6}}, gaussian, art::NoError{}) ==
        Approx(density - 804.6084420137538).epsilon(1e-9));

  const boost::math::students_t student{4};
  CHECK(compute_log_likelihood(table, Vector{{1.2, 2.5, 4.5}},
                               art::StudentT{{}, {.degrees = art::Fixed{4}}}, art::NoError{}) ==
        Approx(std::log(2 * pdf(student, -0.4) * cdf(student, -1) * cdf(student, 2))));

  // Under the logarithm, the sd is relative to the output, and only the measurement has a Jacobian.
  CHECK(compute_log_likelihood(table, Vector{{1.2, 2.5, 4.5}},
                               art::BoxCox{{.power = art::Fixed{0}, .offset = 0}},
                               art::NoError{}) ==
        Approx(art::LogNormal{std::log(1.2), 0.5 / 1.2}.log_density(1) +
               std::log(normal_cdf(5 * std::log(0.8)) * normal_cdf(18 * std::log(4.5 / 4)))));
}

TEST_CASE("under a GP, a dry spell has the likelihood and the forecast of exact simulation") {
  // 10 measurements, then 20 censored days, then a forecast row within them.
  constexpr Index measured_count = 10;
  constexpr Index size = 31;
  art::Observations table;
  Vector days(size);
  for (Index i = 0; i < size; ++i) {
    days[i] = i == size - 1 ? 20.5 : static_cast<double>(i);
    table.add(
        {.value = i < measured_count ? 0.4 - 0.1 * days[i] : -0.6,
         .sd = 0.1,
         .held_out = i == size - 1,
         .covariates = {{"day", days[i]}},
         .censoring = i < measured_count || i == size - 1 ? Censoring::none : Censoring::below});
  }
  const Matrix factor =
      Matrix{Matrix::NullaryExpr(size, size,
                                 [&](Index i, Index j) {
                                   return std::exp(-std::abs(days[i] - days[j]) / 20) +
                                          (i == j ? 0.01 : 0);
                                 })}
          .llt()
          .matrixL();
  // The Geweke-Hajivassiliou-Keane simulator.
  art::Random random{1, "GHK"};
  constexpr int sample_count = 40'000;
  double likelihood = 0;
  double weighted_forecast = 0;
  for (int sample = 0; sample < sample_count; ++sample) {
    Vector z = Vector::Zero(size);
    double weight = 1.0 / sample_count;
    for (Index i = 0; i < size - 1; ++i) {
      const double limit = (table.value(i) - factor.row(i).dot(z)) / factor(i, i);
      weight *= i < measured_count ? std::exp(art::Normal{}.log_density(limit)) / factor(i, i)
                                   : normal_cdf(limit);
      z[i] = i < measured_count
                 ? limit
                 : art::detail::normal_quantile(random.uniform() * normal_cdf(limit));
    }
    likelihood += weight;
    weighted_forecast += weight * factor.row(size - 1).dot(z);
  }
  const art::Matern12 kernel{
      {.inputs = {{"day", 1}}, .sd = art::Fixed{1}, .length = art::Fixed{20}}};
  // Of expectation propagation itself: sequential updates give -3.746 here, and a grid filter
  // -3.588.
  constexpr double propagation_bias = -0.158;
  const art::GaussianLikelihood noise{art::NoiseLevel::known};
  for (const art::Solver solver : {art::Solver::automatic, art::Solver::dense}) {
    const art::GpError error{kernel, {.solver = solver}};
    CHECK(std::abs(compute_log_likelihood(table, Vector::Zero(size), noise, error) -
                   std::log(likelihood) - propagation_bias) < 0.02);
    const art::BayesianCalibrator calibrator{AnyModel{[](Theta theta, std::span<double> outputs) {
                                               std::ranges::fill(outputs, theta[0]);
                                             }},
                                             error, noise,
                                             art::DreamZs{{.stop = {.rhat = 1.2, .ess = 20}}}};
    const auto forecast = calibrator.predict(
        calibrator.calibrate({{"level", art::Normal{0, 1e-3}}}, table), {.draws = 10});
    CHECK(std::abs(forecast.mean()[0] - weighted_forecast / likelihood) < 0.03);
  }
  CHECK(weighted_forecast / likelihood <
        -1.2);  // Fitting the limits as values would forecast -0.6.
}

TEST_CASE("a file's censored values give the posterior of quadrature, also after saving") {
  const TemporaryDirectory directory{"censored"};
  const auto read = [&](const std::string& text) {
    std::ofstream{directory / "samples.csv"} << text;
    return art::read_observations(directory / "samples.csv");
  };
  const art::Observations table = read(
      "value;sd\n<0,5;1\n< 0,5;1\n\xE2\x89\xA4"
      "0,5;1\n<=0,5;1\n0,9;1\n>-2;1\n");
  CHECK(table.value(2) == 0.5);
  CHECK(table.censoring(5) == Censoring::above);
  CHECK(!table.is_censored(4));
  std::array<double, 3> moments{};
  for (int i = -8000; i <= 8000; ++i) {
    const double x = i / 1000.0;
    const double density = std::exp(-x * x / 8 - std::pow(0.9 - x, 2) / 2) *
                           std::pow(normal_cdf(0.5 - x), 4) * normal_cdf(x + 2);
    for (std::size_t k = 0; k < 3; ++k) moments[k] += density * std::pow(x, k);
  }
  const double mean = moments[1] / moments[0];
  const art::BayesianCalibrator calibrator{AnyModel{
      [](Theta theta, std::span<double> outputs) { std::ranges::fill(outputs, theta[0]); }}};
  const art::Parameters prior{{"level", art::Normal{0, 2}}};
  const art::Posterior posterior = calibrator.calibrate(prior, table);
  check_moments(posterior, 0, mean, std::sqrt(moments[2] / moments[0] - mean * mean));
  const auto substituted =
      calibrator.calibrate(prior, read("value,sd\n0.5,1\n0.5,1\n0.5,1\n0.5,1\n0.9,1\n"));
  CHECK(!is_consistent(substituted.summary()["level"], mean));

  art::save_posterior(posterior, directory / "posterior");
  const art::Posterior loaded = art::load_posterior(directory / "posterior");
  const art::Pointwise pointwise = calibrator.pointwise(loaded);
  const double level =
      loaded.draws_with_outputs().at(art::detail::to_size(pointwise.draws[0])).point[0];
  CHECK(pointwise.log_likelihood(0, 0) == Approx(std::log(normal_cdf(0.5 - level))));

  check_error([&] { read("value\n1\n<LOD\n"); }, "line 3", "<LOD", "is not a number");
  check_error(
      [&] {
        calibrator.start(prior, table, 1, {directory / "run"});
        calibrator.start(prior, read("value;sd\n0,5;1\n<0,5;1\n<0,5;1\n<0,5;1\n0,9;1\n>-2;1\n"), 1,
                         {directory / "run"});
      },
      "censoring of observation 1");
}

TEST_CASE("censoring that cannot be honoured is rejected") {
  check_error([] { art::Observations{{.name = "dry", .censoring = Censoring::below}}; }, "'dry'",
              "limit as value");
  const art::Observations table{
      {.value = 1, .covariates = {{"time", 1}}},
      {.name = "dry", .value = 2, .covariates = {{"time", 2}}, .censoring = Censoring::below}};
  check_error(
      [&] {
        compute_log_likelihood(table, Vector::Ones(2), art::Autoregressive{}, art::NoError{});
      },
      "'dry'", "Matern12");
  check_error(
      [&] { compute_log_likelihood(table, Vector::Ones(2), art::NashSutcliffe{}, art::NoError{}); },
      "'dry'", "formal likelihood");
}

}  // namespace censoring_test
