#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include <artesian/analysis/leave_one_out.hpp>
#include <artesian/analysis/residuals.hpp>
#include <artesian/calibrator.hpp>

#include "linear_problem.hpp"

namespace residuals_test {

using art::Index;
using doctest::Approx;

/// A process with unit variance and correlation exp(−distance / 4), seen on two days in three.
struct AutocorrelatedSeries {
  std::vector<double> times;
  std::vector<double> values;

  explicit AutocorrelatedSeries(int day_count) {
    art::Random random{1, "memory"};
    const double correlation = std::exp(-0.25);
    double state = random.normal();
    for (int day = 0; day < day_count; ++day) {
      state = correlation * state + std::sqrt(1 - correlation * correlation) * random.normal();
      if (random.uniform() < 1.0 / 3) continue;
      times.push_back(-0.5 * day);
      values.push_back(state);
    }
  }
};

TEST_CASE("the autocorrelation respects missing times, and takes times in any order") {
  const AutocorrelatedSeries series{60'000};
  const art::Curve curve = art::autocorrelation(series.values, series.times, 8);
  REQUIRE(curve.size() == 8);
  for (double lag = 1; const auto& [x, y, count] : curve) {
    CHECK(x == Approx(lag / 2));
    CHECK(std::abs(y - std::exp(-lag++ / 4)) < 0.025);
  }
  const std::vector<double> constant(3, 1.0);
  const std::vector<double> rising{1, 2, 3};
  CHECK(art::autocorrelation(constant, rising).empty());
  CHECK(art::autocorrelation(rising, constant).empty());
  check_error([&] { art::autocorrelation(rising, series.times); }, "times for 3 values");
  check_error(
      [&] {
        art::autocorrelation(std::vector{1.0, art::not_a_number, 3.0}, rising);
      },
      "entry 2 of the values");
}

TEST_CASE("the variogram averages half the squared differences of near pairs") {
  const std::vector<double> values{0, 2, 4, 10};
  const art::Curve curve = art::variogram(values, {{0, 0, 3, 12}, {0, 0, 4, 16}}, 4);
  REQUIRE(curve.size() == 2);
  CHECK((curve[0].x == 0 && curve[0].y == 2 && curve[0].count == 1));
  CHECK((curve[1].x == 5 && curve[1].y == 5 && curve[1].count == 2));
  CHECK(art::variogram(values, {{1, 1, 1, 1}}).empty());
}

TEST_CASE("spread against level, QQ and PIT") {
  const std::vector<double> values{3, -1, -4, 1};
  const art::Curve spread = art::spread_against_level(values, std::vector{8.0, 1.0, 6.0, 2.0}, 2);
  REQUIRE(spread.size() == 2);
  CHECK((spread[0].x == 1.5 && spread[0].y == 1 && spread[1].x == 7));
  CHECK(spread[1].y == Approx(std::sqrt(12.5)));

  const art::Curve qq = art::normal_qq(values);
  CHECK(qq.front().x == Approx(-1.150349));
  CHECK((qq.front().y == -4 && qq.back().y == 3));

  const art::Curve pit = art::pit_histogram(std::vector{0.0, 0.1, 0.4, 1.0}, 2);
  CHECK((pit[0].x == 0.25 && pit[0].y == 1.5 && pit[1].y == 0.5));
  check_error([&] { art::pit_histogram(values); }, "probability is 3");
}

TEST_CASE("leave-one-out equals ArviZ's") {
  constexpr std::size_t draws = 400;
  constexpr std::array observed{0.1, -1.5, 6.0};
  art::Pointwise pointwise;
  pointwise.log_likelihood.resize({draws, observed.size()});
  for (std::size_t d = 0; d < draws; ++d) {
    const double mean = art::Normal{0, 0.5}.quantile((static_cast<double>(d) + 0.5) / draws);
    for (std::size_t i = 0; i < observed.size(); ++i)
      pointwise.log_likelihood(d, i) = art::Normal{mean, 1}.log_density(observed[i]);
  }
  const art::LeaveOneOut loo = art::leave_one_out(pointwise);
  // From arviz_loo.py.
  constexpr std::array expected_terms{-1.0683820763445517, -2.5485026440998384,
                                      -23.625754626820026};
  constexpr std::array expected_shapes{0.28949291395524585, 0.4633995141646248, 1.2822495841947017};
  for (std::size_t i = 0; i < observed.size(); ++i) {
    CHECK(loo.by_row[i] == Approx(expected_terms[i]).epsilon(1e-9));
    CHECK(loo.pareto_k[i] == Approx(expected_shapes[i]).epsilon(1e-9));
  }
  CHECK(loo.unreliable_row_count() == 1);
  check_error([&] { art::advantage(loo, {}); }, "different data");
}

TEST_CASE("a calibration's residuals, pointwise terms and leave-one-out match their closed forms") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{std::function<void(Theta, std::span<double>)>{problem},
                                           art::DreamZs{{.stop = {.ess = 2000}}}};
  const art::Posterior posterior = calibrator.calibrate(problem.parameters, problem.table);
  const art::Pointwise pointwise = calibrator.pointwise(posterior);
  REQUIRE(pointwise.rows == problem.table.fitted_rows());
  for (std::size_t d = 0; d < pointwise.draws.size(); d += 100) {
    double sum = 0;
    for (std::size_t i = 0; i < pointwise.rows.size(); ++i) sum += pointwise.log_likelihood(d, i);
    CHECK(
        sum ==
        Approx(art::detail::at(posterior.draws_with_outputs(), pointwise.draws[d]).log_likelihood));
  }

  const auto [mean, covariance] = problem.posterior();
  const art::Residuals residuals = art::residuals(posterior);
  const art::LeaveOneOut loo = art::leave_one_out(pointwise);
  const std::vector<double> held_out = calibrator.predict(posterior).pit();
  constexpr double noise_variance = LinearProblem::sd * LinearProblem::sd;
  double expected_elpd = 0;
  for (Index i = 0; i < LinearProblem::rows; ++i) {
    const art::Vector row = problem.design.row(i);
    const double residual = problem.observed[i] - row.dot(mean);
    const double variance = row.dot(covariance * row);
    const double pit = art::Normal{0, std::sqrt(noise_variance + variance)}.cdf(residual);
    if (i >= LinearProblem::fitted) {
      CHECK(std::abs(art::detail::at(held_out, i - LinearProblem::fitted) - pit) < 0.04);
      continue;
    }
    CHECK(std::abs(art::detail::at(residuals.values, i) - residual) < 0.015);
    CHECK(std::abs(art::detail::at(pointwise.pit, i) - pit) < 0.025);
    const double one_minus_leverage = 1 - variance / noise_variance;
    expected_elpd += art::Normal{0, std::sqrt(noise_variance / one_minus_leverage)}.log_density(
        residual / one_minus_leverage);
  }
  CHECK(std::abs(loo.score.value - expected_elpd) < 0.5);
  CHECK(residuals.select(problem.table.covariate("t"))[3] == problem.time[3]);
}

}  // namespace residuals_test
