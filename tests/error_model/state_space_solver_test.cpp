#include <cmath>
#include <vector>

#include <artesian/calibration/draw_forecast.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/likelihood/gaussian.hpp>

#include "test_support.hpp"

namespace state_space_solver_test {

using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::LikelihoodEvaluator;

/// Days with gaps, repeats and fractions, in random order. Every fifth row is held out.
art::Observations make_record(Index size, double sd) {
  art::Random random{1, "record"};
  art::Observations table;
  for (Index i = 0; i < size; ++i) {
    const double day =
        static_cast<double>(random.index(size)) + (i % 7 == 0 ? random.uniform() : 0);
    table.add({.value = std::sin(day / 20) + sd * random.normal(),
               .sd = sd * random.uniform(0.5, 2),
               .held_out = i % 5 == 0,
               .covariates = {{"day", 19'000 + day}, {"depth", random.uniform()}}});
  }
  return table;
}

art::KernelOptions make_day_options(double sd, double length) {
  return {.inputs = {{"day", 2}}, .sd = art::Fixed{sd}, .length = art::Fixed{length / 2}};
}

struct Fixture {
  art::Parameters hyperparameters;
  Vector values;
  LikelihoodEvaluator evaluator;

  Fixture(const art::Kernel auto& kernel, const art::Observations& table,
          art::GpErrorOptions options = {})
      : evaluator{art::detail::make_likelihood_evaluator(
            art::GpError{kernel, std::move(options)},
            art::GaussianLikelihood{art::NoiseLevel::known}, table, hyperparameters)} {
    values = hyperparameters.values(Vector{});
  }

  bool uses_state_space() const {
    return evaluator.residuals().blocks().front().solver.state_space().has_value();
  }
};

std::vector<Index> get_held_out_rows(const art::Observations& table) {
  return table.rows([&](Index i) { return !table.fitted(i); });
}

/// All results of a solver: the likelihood, its linearized gradient, leave-one-out and a forecast.
std::vector<Vector> compute_results(Fixture fixture, const art::Observations& table, Index rank) {
  art::Random random{1, "outputs"};
  const auto draw_perturbation = [&] { return 0.05 * random.normal(); };
  const Vector outputs = Vector::NullaryExpr(table.size(), draw_perturbation);
  const art::OutputError error{Matrix::NullaryExpr(table.size(), rank, draw_perturbation),
                               Vector::Constant(table.size(), 1e-4 * static_cast<double>(rank))};
  Vector densities = Vector::Zero(table.size());
  for (Index i = 0;
       const auto& score : fixture.evaluator.score_rows(fixture.values, outputs, error))
    densities[art::detail::at(fixture.evaluator.rows(), i++)] = score.log_density;
  const double likelihood = fixture.evaluator.log_likelihood(fixture.values, outputs, error);
  const auto linearized = fixture.evaluator.linearize(outputs, 1);
  art::detail::DrawForecast draw{fixture.evaluator, table, table, get_held_out_rows(table), 1, {}};
  draw.condition(fixture.values, outputs, error);
  const auto moments = draw.forecast(fixture.values, outputs, error, random).moments;
  return {Vector{{likelihood}},
          linearized->solve(linearized->residuals(outputs)),
          densities,
          moments.mean,
          moments.structure,
          moments.surrogate};
}

void check_equal(const Fixture& state_space, const Fixture& dense, const art::Observations& table) {
  REQUIRE((state_space.uses_state_space() && !dense.uses_state_space()));
  for (const Index rank : {0, 3}) {
    const std::vector<Vector> actual = compute_results(state_space, table, rank);
    const std::vector<Vector> expected = compute_results(dense, table, rank);
    CHECK(std::abs(actual[0][0] - expected[0][0]) < 1e-8);
    for (std::size_t k = 1; k < actual.size(); ++k) {
      CAPTURE(k);
      CHECK((actual[k] - expected[k]).lpNorm<Eigen::Infinity>() <=
            1e-8 * expected[k].lpNorm<Eigen::Infinity>());
    }
  }
}

TEST_CASE("the state-space solver equals the dense one, at any length scale") {
  const art::Observations table = make_record(300, 0.1);
  art::GpErrorOptions options{.inputs = {"depth"},
                              .mean = [](auto inputs, auto) { return 0.1 * inputs[0]; }};
  const auto check_kernel = [&](const auto& kernel) {
    options.solver = art::Solver::automatic;
    const Fixture state_space{kernel, table, options};
    options.solver = art::Solver::dense;
    check_equal(state_space, {kernel, table, options}, table);
  };
  for (const double length : {1e-3, 0.7, 30.0, 2e3, 1e6}) {
    CAPTURE(length);
    check_kernel(art::Matern12{make_day_options(1, length)});
    check_kernel(art::Matern32{make_day_options(1, length)});
    check_kernel(art::Matern52{make_day_options(1, length)});
    check_kernel(art::Matern32{make_day_options(0.5, 8)} +
                 art::Matern12{make_day_options(0.2, 90)} +
                 art::Matern52{make_day_options(1, length)});
  }
}

TEST_CASE("joint forecasts by the state-space solver have the dense solver's covariance") {
  const art::Observations table = make_record(30, 0.3);
  const art::Matern32 kernel{make_day_options(1, 6)};
  const auto estimate_covariance = [&](const Fixture& fixture) {
    constexpr int count = 20'000;
    const Vector outputs = Vector::Zero(table.size());
    art::detail::DrawForecast draw{fixture.evaluator,        table, table,
                                   get_held_out_rows(table), 1,     {.joint = true}};
    draw.condition(fixture.values, outputs, {});
    art::Random random{1, "joint"};
    Matrix sum = Matrix::Zero(6, 6);
    for (int i = 0; i < count; ++i) {
      const auto outcome = draw.forecast(fixture.values, outputs, {}, random);
      const Vector deviation = outcome.realisation - outcome.moments.mean;
      sum += deviation * deviation.transpose() / count;
    }
    return sum;
  };
  const Matrix expected = estimate_covariance({kernel, table, {.solver = art::Solver::dense}});
  CHECK((estimate_covariance({kernel, table}) - expected).norm() < 0.04 * expected.norm());
}

TEST_CASE("only sums of Matern kernels of one column use the state-space solver") {
  const art::Observations table = make_record(30, 0.1);
  const art::Matern12 days{make_day_options(1, 5)};
  const auto make_kernel = [](art::Inputs inputs) {
    return art::Matern12{
        {.inputs = std::move(inputs), .sd = art::Fixed{1}, .length = art::Fixed{1}}};
  };
  CHECK(Fixture{make_kernel({"depth"}), table}.uses_state_space());
  CHECK(!Fixture{make_kernel({"day", "depth"}), table}.uses_state_space());
  CHECK(!Fixture{make_kernel({art::simulated}), table}.uses_state_space());
  CHECK(!Fixture{days + make_kernel({"depth"}), table}.uses_state_space());
  CHECK(!Fixture{days + make_kernel({"day", "depth"}), table}.uses_state_space());
  CHECK(!Fixture{days * days, table}.uses_state_space());
  CHECK(!Fixture{days + art::SquaredExponential{make_day_options(1, 5)}, table}.uses_state_space());
}

TEST_CASE("a long record matches the closed form of an AR(1) process; other kernels are rejected") {
  constexpr Index size = 200'000;
  const double correlation = std::exp(-0.1);
  art::Random random{1, "long"};
  art::Observations table;
  double expected = 0;
  double value = 0;
  for (Index day = 0; day < size; ++day) {
    const art::Normal next{correlation * value,
                           day == 0 ? 1 : std::sqrt(1 - correlation * correlation)};
    value = next.mean + next.sd * random.normal();
    expected += next.log_density(value);
    table.add({.value = value, .sd = 1e-8, .covariates = {{"day", day}}});
  }
  Fixture fixture{art::Matern12{make_day_options(1, 10)}, table};
  CHECK(fixture.evaluator.log_likelihood(fixture.values, Vector::Zero(size), {}) ==
        doctest::Approx(expected).epsilon(1e-10));
  check_error(
      [&] {
        Fixture{art::SquaredExponential{make_day_options(1, 10)},
                table,
                {.solver = art::Solver::dense}};
      },
      "200000 fitted rows", "limit is 20000", "Solver::automatic");
}

}  // namespace state_space_solver_test
