#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include <artesian/analysis/leave_one_out.hpp>
#include <artesian/calibration/draw_forecast.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/io/table.hpp>
#include <artesian/likelihood/box_cox.hpp>
#include <artesian/likelihood/groups.hpp>
#include <artesian/likelihood/informal.hpp>
#include <artesian/likelihood/shaped.hpp>

#include "gaussian_formula.hpp"
#include "posterior_checks.hpp"

namespace likelihood_test {

using art::Fixed;
using art::Index;
using art::Matrix;
using art::Vector;
using doctest::Approx;

// Every likelihood goes inside GroupLikelihoods, so that one calibrator serves them all.
using Model = std::function<void(Theta, std::span<double>)>;

art::GroupLikelihoods erase_type(const art::Likelihood auto& likelihood) {
  return {{"", likelihood}};
}

art::Observations make_series(const Vector& values, const Vector& times, bool held_out = false) {
  art::Observations table;
  for (Index i = 0; i < values.size(); ++i)
    table.add({.value = values[i], .held_out = held_out, .covariates = {{"time", times[i]}}});
  return table;
}

Vector make_days(Index count) { return Vector::LinSpaced(count, 1, static_cast<double>(count)); }

/// An evaluator whose hyperparameters are all fixed.
template <class L, class E = art::NoError>
struct Fixture {
  art::Parameters hyperparameters;
  Vector values;
  art::detail::LikelihoodEvaluator evaluator;

  Fixture(const L& likelihood, const art::Observations& table, const E& error = {})
      : evaluator{
            art::detail::make_likelihood_evaluator(error, likelihood, table, hyperparameters)} {
    values = hyperparameters.values(Vector{});
  }

  double operator()(const Vector& outputs, const art::OutputError& error = {}) {
    return evaluator.log_likelihood(values, outputs, error);
  }
};

art::NoiseOptions make_noise_options(double nugget, double growth = 0,
                                     std::optional<art::Memory> memory = {}) {
  return {Fixed{nugget}, Fixed{growth}, std::move(memory)};
}

art::Memory make_memory(double correlation, std::optional<double> partial = {}) {
  return {.order = partial ? 2 : 1,
          .step = 1,
          .correlation = Fixed{correlation},
          .partial = Fixed{partial.value_or(0)}};
}

art::GeneralizedLikelihood make_generalized(art::NoiseOptions options, double kurtosis,
                                            double skew) {
  return art::GeneralizedLikelihood{std::move(options), {Fixed{kurtosis}, Fixed{skew}}};
}

const art::GaussianLikelihood gaussian{Fixed{0.3}};

TEST_CASE("densities equal SciPy's and the published values") {
  const art::Observations table = make_series(Vector{{0, 1.3, 2.2, 9}}, make_days(4));
  const auto check_density = [&](const auto& likelihood, double expected) {
    const Vector outputs{{0.4, 1, 3.1, 6.5}};
    CHECK(Fixture{likelihood, table}(outputs) == Approx(expected).epsilon(1e-12));
    CHECK(Fixture{erase_type(likelihood), table}(outputs) == Approx(expected).epsilon(1e-12));
  };
  // From scipy_values.py.
  check_density(art::HeteroscedasticGaussian{{Fixed{0.3}, Fixed{0.2}}}, -4.834861856263587);
  check_density(art::StudentT{make_noise_options(0.3), {Fixed{3.5}}}, -10.328907336465912);
  check_density(art::Laplace{make_noise_options(0.3)}, -15.897988496248448);
  check_density(art::BoxCox{gaussian, {Fixed{0}, 0.5}}, -13.667722306007422);
  check_density(art::BoxCox{gaussian, {Fixed{0.3}, 0.5}}, -12.360419386779467);

  const auto evaluate_at_one = [](double kurtosis, double skew) {
    return Fixture{make_generalized(make_noise_options(1, 0, make_memory(0)), kurtosis, skew),
                   make_series(Vector{{1}}, make_days(1))}(Vector{{0}});
  };
  CHECK(evaluate_at_one(0, 1) == Approx(-1.418939).epsilon(1e-6));
  CHECK(evaluate_at_one(1, 1) == Approx(-1.760787).epsilon(1e-6));
  CHECK(evaluate_at_one(0.5, 2) == Approx(-1.831635).epsilon(1e-6));
}

TEST_CASE("a memory gives the Gaussian of its covariance, over gaps and in any row order") {
  const Vector outputs{{1, 2, 4, 3, 2, 5, 1}};
  const Vector observed{{1.5, 2.2, 3, 2.5, 2.1, 6, 1.1}};
  const Vector scales = 0.3 + 0.2 * outputs.array();
  const auto check_density = [&](const art::Memory& memory, const Vector& times, auto correlation) {
    const Matrix covariance = Matrix::NullaryExpr(7, 7, [&](Index i, Index j) {
      return scales[i] * scales[j] * correlation(std::abs(times[i] - times[j]));
    });
    const art::Observations table = make_series(observed, times);
    const double expected = log_gaussian(observed - outputs, covariance);
    const art::NoiseOptions options = make_noise_options(0.3, 0.2, memory);
    CHECK(Fixture{art::Autoregressive{options}, table}(outputs) == Approx(expected).epsilon(1e-12));
    CHECK(Fixture{make_generalized(options, 0, 1), table}(outputs) ==
          Approx(expected).epsilon(1e-12));
  };
  check_density(make_memory(0.8), Vector{{3, 1, 2, 9, 9.25, 30, 4}},
                [](double d) { return std::pow(0.8, d); });
  // Yule-Walker, with the coefficients 1.12 and -0.4. The second order restarts after a gap.
  check_density(make_memory(0.8, -0.4), Vector{{3, 1, 2, 4, 52, 51, 53}}, [](double lag) {
    const std::vector<double> by_lag{1, 0.8, 0.496, 0.23552};
    return lag < 4 ? art::detail::at(by_lag, std::lround(lag)) : 0;
  });
}

/// Integrates the density of the last of three readings, and checks its moments and its PIT.
void check_integrals(const art::GroupLikelihoods& likelihood, bool moments = true) {
  const Vector outputs{{9, 11, 10}};
  Fixture fixture{likelihood, make_series(Vector{{9, 11, 10}}, make_days(3))};
  constexpr double step = 0.002;
  double mass = 0;
  double mean = 0;
  double second_moment = 0;
  for (int i = 0; i < 15'000; ++i) {
    const double y = (i + 0.5) * step;
    art::detail::LikelihoodEvaluator evaluator =
        fixture.evaluator.restrict_to(make_series(Vector{{9, 11, y}}, make_days(3)));
    const art::RowScore score = evaluator.score_rows(fixture.values, outputs, {}).back();
    const double cell_mass = step * std::exp(score.log_density);
    if (i % 250 == 0) CHECK(std::abs(score.probability - mass - cell_mass / 2) < 1e-4);
    mass += cell_mass;
    mean += cell_mass * (y - 10);
    second_moment += cell_mass * (y - 10) * (y - 10);
  }
  CHECK(mass == Approx(1).epsilon(1e-5));
  if (!moments) return;
  CHECK(std::abs(mean) < 1e-4);
  const art::NoiseVariance stated =
      fixture.evaluator.noise()
          .compute_variances(fixture.values, std::vector<art::Reading>(1), std::vector{10.0})
          .front();
  CHECK(second_moment == Approx(stated.unresolvable).epsilon(1e-3));
}

TEST_CASE("every density integrates to one, and has its stated variance and distribution") {
  check_integrals(erase_type(art::HeteroscedasticGaussian{{Fixed{0.3}, Fixed{0.05}}}));
  check_integrals(erase_type(art::StudentT{make_noise_options(0.3), {Fixed{5}}}));
  check_integrals(erase_type(art::Laplace{make_noise_options(0.2, 0.03)}));
  check_integrals(erase_type(art::Autoregressive{make_noise_options(1, 0, make_memory(0.8, -0.3))}),
                  false);
  check_integrals(erase_type(make_generalized(make_noise_options(0.5, 0, make_memory(0)), 0.7, 2)));
  check_integrals(
      erase_type(make_generalized(make_noise_options(0.5, 0, make_memory(0)), -0.8, 0.6)));
  check_integrals(
      erase_type(make_generalized(make_noise_options(0.3, 0.05, make_memory(0.7)), 0.4, 1.3)),
      false);
  check_integrals(erase_type(art::BoxCox{art::GaussianLikelihood{Fixed{1.5}}, {Fixed{0}}}), false);
  check_integrals(erase_type(art::BoxCox{art::Laplace{make_noise_options(0.8)}, {Fixed{0.4}}}),
                  false);
}

/// Draws a record as a forecast does, from the fixed form of a likelihood, and infers its free
/// form.
void check_recovery(const art::GroupLikelihoods& fixed, const art::GroupLikelihoods& free) {
  constexpr Index size = 1500;
  const Vector times = Vector::NullaryExpr(size, [](Index i) { return i + 3 * (i / 40); });
  const Vector flow = 2 * (1.2 * (times.array() / 9).sin()).exp();
  const art::Observations clean = make_series(flow, times);
  const Fixture generator{fixed, clean};
  art::detail::DrawForecast draw{generator.evaluator, clean, clean,
                                 clean.fitted_rows(), 1,     {.joint = true}};
  art::Random random{1, "record"};
  draw.condition(generator.values, flow, {});
  const Vector observed = draw.forecast(generator.values, flow, {}, random).realisation;

  const Model model = [&](Theta theta, std::span<double> simulated) {
    Eigen::Map<Vector>{simulated.data(), size} = theta[0] * flow;
  };
  const art::Posterior posterior =
      art::BayesianCalibrator{model, free, art::DreamZs{{.stop = {.rhat = 1.05, .ess = 200}}}}
          .calibrate({{"factor", art::Uniform{0.5, 2}}}, make_series(observed, times));
  CHECK(posterior.converged());
  for (const art::Estimate& estimate : posterior.summary().estimates) {
    if (estimate.fixed) continue;
    const double value = estimate.name == "factor"
                             ? 1
                             : generator.values[generator.hyperparameters.position(estimate.name)];
    CAPTURE(estimate.name);
    CHECK(std::abs(estimate.mean - value) < 3.5 * estimate.sd);
    CHECK(estimate.sd < 0.25 * std::abs(value));
  }
}

TEST_CASE("every likelihood recovers its parameters from its own noise") {
  check_recovery(erase_type(art::HeteroscedasticGaussian{{Fixed{0.2}, Fixed{0.1}}}),
                 erase_type(art::HeteroscedasticGaussian{}));
  check_recovery(erase_type(art::StudentT{make_noise_options(0.3), {Fixed{4}}}),
                 erase_type(art::StudentT{}));
  check_recovery(erase_type(art::Laplace{make_noise_options(0.3)}), erase_type(art::Laplace{}));
  check_recovery(erase_type(art::Autoregressive{make_noise_options(0.3, 0, make_memory(0.85))}),
                 erase_type(art::Autoregressive{}));
  check_recovery(
      erase_type(make_generalized(make_noise_options(0.2, 0.1, make_memory(0.8, -0.3)), 0.5, 1.5)),
      erase_type(art::GeneralizedLikelihood{{.memory = art::Memory{.order = 2}}}));
  check_recovery(erase_type(art::BoxCox{gaussian, {Fixed{0.3}}}),
                 erase_type(art::BoxCox{{.power = art::Uniform{0, 1}}}));
  check_recovery(
      erase_type(art::BoxCox{art::Autoregressive{make_noise_options(0.3, 0, make_memory(0.7))},
                             {Fixed{0}}}),
      erase_type(art::BoxCox{art::Autoregressive{}, {Fixed{0}}}));
}

const art::GpError drift{
    art::Matern32{{.inputs = {{"time", 1}}, .sd = Fixed{0.5}, .length = Fixed{2}}}, {.group = ""}};

TEST_CASE("a logarithm composes with a GP, stated sds, a surrogate's error and forecasts") {
  const Vector observed{{1.5, 2.2, 3, 2.5, 2.1, 6}};
  const Vector outputs{{1, 2, 4, 3, 2, 5}};
  art::Observations table;
  for (Index i = 0; i < 6; ++i) {
    table.add({.value = observed[i], .sd = 0.1, .held_out = i == 5, .covariates = {{"time", i}}});
  }
  const art::OutputError error{Vector::LinSpaced(6, 0.1, 0.4), Vector::Constant(6, 0.02)};
  const double centre = std::exp(observed.head(5).array().log().mean());
  const Vector slopes = centre / outputs.array();
  const Matrix covariance = Matrix::NullaryExpr(6, 6, [&](Index i, Index j) {
    const double s = std::numbers::sqrt3 * std::abs(static_cast<double>(i - j)) / 2;
    const double untransformed = error.factor(i) * error.factor(j) + (i == j ? 0.03 : 0);
    return 0.25 * (1 + s) * std::exp(-s) + slopes[i] * slopes[j] * untransformed +
           (i == j ? 0.09 : 0);
  });
  const Vector residuals = centre * (observed.array() / outputs.array()).log().head(5);
  const Matrix inverse = covariance.topLeftCorner(5, 5).llt().solve(Matrix::Identity(5, 5));

  Fixture fixture{art::BoxCox{gaussian, {Fixed{0}, 0}}, table, drift};
  CHECK(fixture(-outputs) == -art::infinity);
  CHECK(fixture(outputs, error) ==
        Approx(log_gaussian(residuals, covariance.topLeftCorner(5, 5))).epsilon(1e-12));
  const auto linearized = fixture.evaluator.linearize(outputs, 1);
  const Vector gradient = linearized->solve(linearized->residuals(outputs)).head(5);
  CHECK((gradient - slopes.head(5).cwiseProduct(inverse * residuals)).norm() < 1e-12);

  const Vector cross = covariance.col(5).head(5);
  const art::LogNormal expected{std::log(5) + cross.dot(inverse * residuals) / centre,
                                std::sqrt(covariance(5, 5) - cross.dot(inverse * cross)) / centre};
  art::detail::DrawForecast draw{fixture.evaluator, table, table, {5}, 20'000, {}};
  art::Random random{1, "forecast"};
  draw.condition(fixture.values, outputs, error);
  const auto outcome = draw.forecast(fixture.values, outputs, error, random);
  const double mean = std::exp(expected.log_mean + expected.log_sd * expected.log_sd / 2);
  CHECK(outcome.moments.mean[0] == Approx(mean).epsilon(1e-8));
  CHECK(outcome.moments.structure[0] + outcome.moments.surrogate[0] + outcome.noise[0].measurement +
            outcome.noise[0].unresolvable ==
        Approx(mean * mean * std::expm1(expected.log_sd * expected.log_sd)).epsilon(1e-6));
  const auto below_count = (outcome.samples.array() < expected.quantile(0.9)).count();
  CHECK(std::abs(below_count - 18'000) < 150);
}

TEST_CASE("each group has its own likelihood, with a GP on another group") {
  const Vector values{{1.5, 2.2, 3, 2.5}};
  const Vector outputs{{1, 2, 4, 3}};
  art::Observations table;
  Vector all_outputs(13);
  for (Index i = 0; i < 12; ++i) {
    all_outputs[i] = outputs[i / 3];
    table.add({.value = values[i / 3],
               .group = art::detail::at(std::array{"flow", "", "level"}, i % 3),
               .covariates = {{"time", 1 + i / 3}}});
  }
  table.add({.sd = 2, .group = "unfitted"});
  all_outputs[12] = 7;
  const art::BoxCox flow{art::Autoregressive{make_noise_options(0.3, 0, make_memory(0.5))}};
  const art::StudentT level{make_noise_options(0.01), {Fixed{4}}};
  Fixture fixture{art::GroupLikelihoods{{"level", level}, {"", gaussian}, {"flow", flow}}, table,
                  drift};
  const art::Observations single_group = make_series(values, make_days(4));
  CHECK(fixture(all_outputs) ==
        Approx(Fixture{flow, single_group}(outputs) + Fixture{level, single_group}(outputs) +
               Fixture{gaussian, single_group, drift}(outputs)));
  CHECK(!fixture.evaluator.gaussian());

  art::detail::DrawForecast draw{fixture.evaluator, table, table, {2, 12}, 4000, {}};
  art::Random random{1, "forecast"};
  draw.condition(fixture.values, all_outputs, {});
  const Matrix samples = draw.forecast(fixture.values, all_outputs, {}, random).samples;
  CHECK((samples.col(0).array() - 1).abs().mean() == Approx(0.01).epsilon(0.05).scale(0));
  CHECK((samples.col(1).array() - 7).square().mean() == Approx(4).epsilon(0.08).scale(0));

  check_error([&] { Fixture{erase_type(level), table, drift}; }, "group ''", "only under Gaussian");
  check_error(
      [&] {
        Fixture{art::GroupLikelihoods{{"flow", flow}, {"FLOW", level}}, table};
      },
      "twice");
  check_error(
      [&] {
        Fixture{erase_type(art::GaussianLikelihood{{"flow", Fixed{1}}}), table};
      },
      "another group");
}

TEST_CASE("invalid options and data are rejected by name") {
  const art::Observations table = make_series(Vector{{1, -2, 3, 4}}, Vector{{1, 2.5, 3, 7}});
  const auto check_rejected = [](const auto& likelihood, const auto& data,
                                 const auto&... fragments) {
    check_error([&] { Fixture{erase_type(likelihood), data}; }, fragments...);
  };
  check_rejected(art::BoxCox{}, table, "observation '2' is -2", ".offset");
  check_rejected(art::BoxCox{{art::Normal{}, 3}}, table, "'power'", "from 0 to 2");
  check_rejected(art::StudentT{{}, {Fixed{2}}}, table, "degrees of freedom is 2");
  check_rejected(art::Autoregressive{{.memory = art::Memory{.order = 3}}}, table, "order is 3");
  check_rejected(art::Autoregressive{make_noise_options(1, 0, make_memory(0.5, 0))}, table,
                 "even steps");
  check_rejected(art::Autoregressive{{.memory = art::Memory{"day"}}}, table,
                 "no numeric column 'day'");
  check_rejected(art::Autoregressive{}, make_series(make_days(3), Vector{{1, 2, 1}}), "'1' and '3'",
                 "same 'time'");
  art::Observations undated = table;
  undated.add({.name = "late", .value = 1});
  check_rejected(art::Autoregressive{}, undated, "'late' has no 'time'");
  Fixture informal{erase_type(art::NashSutcliffe{}), table};
  check_error([&] { informal.evaluator.score_rows({}, Vector{{1, -1, 3, 4}}, {}); }, "informal");
}

TEST_CASE("for a regional model Student's t predicts better than the Gaussian" *
          doctest::skip(!example::find_reference_data())) {
  const art::Table file =
      art::read_table(example::find_reference_data().value_or("") / "neversink" / "heads.csv");
  const auto get_number = [&](Index row, const char* name) {
    return file.number(row, file.column(name)).value_or(art::not_a_number);
  };
  art::Observations table;
  Vector heads(file.rows());
  for (Index row = 0; row < file.rows(); ++row) {
    heads[row] = get_number(row, "simulated_iter10_m");
    table.add({.value = get_number(row, "observed_m"),
               .covariates = {{"x", get_number(row, "x_m")}, {"y", get_number(row, "y_m")}}});
  }
  const Model model = [&](Theta theta, std::span<double> simulated) {
    Eigen::Map<Vector>{simulated.data(), heads.size()} = heads.array() + theta[0];
  };
  const auto compute_elpd = [&](const char* name, const auto&... policies) {
    const art::BayesianCalibrator calibrator{model, policies...,
                                             art::DreamZs{{.stop = {.rhat = 1.05, .ess = 200}}}};
    const art::Posterior posterior = calibrator.calibrate({{"bias", art::Normal{0, 20}}}, table);
    CHECK(posterior.converged());
    CHECK(posterior.model_runs().failures == 0);
    art::LeaveOneOut loo = art::leave_one_out(calibrator.pointwise(posterior, {.draws = 400}));
    MESSAGE(std::string{name}, ": ", loo);
    return loo;
  };
  const art::LeaveOneOut student = compute_elpd("Student", erase_type(art::StudentT{}));
  const art::GpError spatial{art::Matern32{{.inputs = {{"x", 1e4}, {"y", 1e4}}}}};
  for (const art::LeaveOneOut& other :
       {compute_elpd("Gaussian", erase_type(art::GaussianLikelihood{})),
        compute_elpd("Gaussian with a GP", spatial)}) {
    const auto [gain, error] = art::advantage(student, other);
    MESSAGE("Student's advantage: ", gain, ", standard error ", error);
    CHECK(gain > error);
  }
  CHECK(student.unreliable_row_count() == 0);
}

}  // namespace likelihood_test
