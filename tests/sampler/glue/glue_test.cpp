#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>
#include <vector>

#include <artesian/calibration/noise_rows.hpp>
#include <artesian/calibration/sample.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/likelihood/informal.hpp>
#include <artesian/sampler/glue.hpp>
#include <artesian/sampler/ml_glue.hpp>

#include "line_problem.hpp"
#include "linear_problem.hpp"

namespace glue_test {

using art::Index;
using art::detail::at;
using doctest::Approx;
using Outputs = std::span<double>;

template <class Likelihood>
double compute_weight(const Likelihood& likelihood, const art::Observations& table,
                      const std::vector<double>& outputs) {
  art::Parameters none;
  art::Binding binding{table, none};
  const auto noise = likelihood.bind(binding);
  const art::detail::NoiseRows rows{noise, table, table.fitted_rows(), table};
  return std::exp(noise.log_density({}, rows.readings(), outputs));
}

art::Observations make_table(const std::vector<double>& values) {
  art::Observations table;
  for (const double y : values) table.add({.value = y, .sd = 0.5, .group = "flow"});
  return table;
}

TEST_CASE("informal measures follow their definitions") {
  const auto table = make_table({1, 2, 3, 6});
  const std::vector<double> run{2, 2, 4, 6};
  CHECK(compute_weight(art::InverseErrorVariance{{.shape = 3}}, table, run) == Approx(8));
  CHECK(compute_weight(art::NashSutcliffe{{.shape = 2}}, table, run) == Approx(36.0 / 49));
  const double distance =
      std::hypot(12 / std::sqrt(14.0 * 11) - 1, std::sqrt(11.0 / 14) - 1, 1.0 / 6);
  CHECK(compute_weight(art::KlingGupta{}, table, run) == Approx(1 - distance));
  CHECK(compute_weight(art::NashSutcliffe{}, table, {6, 3, 2, 1}) == 0);
  CHECK(compute_weight(art::KlingGupta{}, table, {3, 3, 3, 3}) == 0);
  CHECK(std::isfinite(compute_weight(art::InverseErrorVariance{}, table, {1, 2, 3, 6})));
  CHECK(compute_weight(art::LimitsOfAcceptability{}, table, run) == 1);
  CHECK(compute_weight(art::LimitsOfAcceptability{{.relative = 0.5}}, table, run) == 0);
  CHECK(compute_weight(art::LimitsOfAcceptability{{.absolute = 0.5, .relative = 0.5}}, table,
                       run) == 1);

  const art::Observations mixed{{.value = 1e9 + 1, .group = "head"},
                                {.value = 0, .group = "flow"},
                                {.value = 1e9 + 3, .group = "head"},
                                {.value = 4, .group = "flow"}};
  CHECK(compute_weight(art::NashSutcliffe{}, mixed, {1e9 + 2, 1, 1e9 + 3, 3}) ==
        Approx(0.5 * 0.75));

  const auto constant = make_table({0.1, 0.1, 0.1});
  check_error([&] { compute_weight(art::NashSutcliffe{}, constant, run); }, "'flow'", "constant");
  check_error([&] { compute_weight(art::KlingGupta{}, constant, run); }, "constant");
  check_error(
      [&] {
        compute_weight(art::KlingGupta{}, make_table({0.1, 0.2, -0.3}), run);
      },
      "mean of zero");
  check_error([&] { compute_weight(art::LimitsOfAcceptability{}, mixed, run); },
              "'1' has no limit");
  check_error([] { art::NashSutcliffe{{.shape = 0}}; }, "shape is 0");
  check_error([] { art::LimitsOfAcceptability{{.absolute = -1}}; }, "absolute is -1");
}

TEST_CASE("weights are likelihoods, so GLUE with all samples gives the posterior") {
  for (const auto design :
       {art::GlueDesign::random, art::GlueDesign::latin_hypercube, art::GlueDesign::sobol}) {
    const auto posterior = art::sample(
        make_iid_parameters(1, art::Normal{0, 1}),
        [](Theta x) { return quadratic_log_likelihood(x) - 5000; },
        art::Glue{{.samples = 5000, .design = design, .best_share = 1}});
    CHECK(posterior.weighted());
    CHECK(posterior.ending() == art::Ending::complete);
    check_moments(posterior, 0, 8.0 / 17, std::sqrt(1.0 / 17));
    // The resample for forecasts has the same mean.
    CHECK(posterior.draws_with_outputs().size() <= 2048);
    double mean = 0;
    for (const art::Draw& draw : posterior.draws_with_outputs())
      mean += draw.weight * draw.point[0];
    CHECK(std::abs(mean - 8.0 / 17) < 0.02);
  }
}

TEST_CASE("GLUE keeps exactly the best fraction, or what reaches the threshold") {
  std::vector<double> log_likelihoods;
  const auto recording_likelihood = [&](Theta x) {
    return log_likelihoods.emplace_back(quadratic_log_likelihood(x));
  };
  const auto prior = make_iid_parameters(1, art::Uniform{-1, 1});
  const auto best =
      art::sample(prior, recording_likelihood, art::Glue{{.samples = 3001, .best_share = 0.03}});
  std::vector<double> sorted = log_likelihoods;
  std::ranges::sort(sorted);
  std::vector<Index> expected;
  for (Index i = 0; i < 3001; ++i) {
    if (at(log_likelihoods, i) >= sorted[2910]) expected.push_back(i);
  }
  CHECK(best.details<art::GlueReport>().sample_indices == expected);
  CHECK(best.details<art::GlueReport>().threshold == sorted[2910]);
  const auto above = art::sample(prior, quadratic_log_likelihood,
                                 art::Glue{{.samples = 3001, .threshold = sorted[2910]}});
  CHECK(above.details<art::GlueReport>().sample_indices == expected);

  const auto step = [](Theta x) { return x[0] > 0 ? 0 : -art::infinity; };
  CHECK(art::sample(prior, step, art::Glue{{.samples = 1024}}).draws().shape()[1] == 512);
}

TEST_CASE("the Latin hypercube fills each stratum once, independently on each axis") {
  const art::GlueOptions options{
      .samples = 1500, .design = art::GlueDesign::latin_hypercube, .best_share = 1};
  const auto posterior = art::sample(
      make_iid_parameters(6, art::Uniform{0, 1}), [](Theta) { return 0.0; }, art::Glue{options});
  const Eigen::Map<const art::Matrix> points{posterior.draws().data(), 6, 1500};
  for (Index a = 0; a < 6; ++a) {
    std::set<int> strata;
    for (const double x : points.row(a)) strata.insert(static_cast<int>(1500 * x));
    CHECK(strata.size() == 1500);
    for (Index b = 0; b < a; ++b)
      CHECK(std::abs(12 * (points.row(a).dot(points.row(b)) / 1500 - 0.25)) < 0.1);
  }
}

TEST_CASE("no run is outside the prior") {
  // Half of this gamma distribution underflows to its bound.
  const art::Parameters prior{{"a", art::Gamma{0.001, 1}}, {"b", art::Uniform{1, 1 + 1e-14}}};
  Index outside_count = 0;
  const auto counting_likelihood = [&](Theta x) {
    outside_count += x[0] > 0 && x[1] > 1 && x[1] < 1 + 1e-14 ? 0 : 1;
    return 0.0;
  };
  for (const auto design :
       {art::GlueDesign::random, art::GlueDesign::latin_hypercube, art::GlueDesign::sobol}) {
    art::sample(prior, counting_likelihood, art::Glue{{.samples = 500, .design = design}});
    art::sample(prior, counting_likelihood, art::MlGlue{{.samples = 500, .design = design}});
  }
  CHECK(outside_count == 0);
}

TEST_CASE("bounds and the convergence statistic follow their definitions") {
  const LineProblem line;
  const art::Glue glue{{.samples = 4000, .best_share = 0.05, .quantiles = {0, 0.3, 1}}};
  const auto posterior =
      line.calibrate(LineProblem::make_biased_levels(), 1, art::InverseErrorVariance{}, glue);
  const auto& report = posterior.details<art::GlueReport>();
  double weight_below = 0;
  double max_weight = 0;
  art::Interval range{art::infinity, -art::infinity};
  std::vector<double> slopes;
  for (const art::Draw& draw : posterior.draws_with_outputs()) {
    weight_below += draw.outputs[7] <= report.bounds[1][7] ? draw.weight : 0;
    max_weight = std::max(max_weight, draw.weight);
    range = {std::min(range.lower, draw.outputs[7]), std::max(range.upper, draw.outputs[7])};
    slopes.push_back(draw.point[0]);
  }
  CHECK((weight_below <= 0.3 && weight_below > 0.3 - max_weight));
  CHECK(report.bounds[0][7] == range.lower);
  CHECK(report.bounds[2][7] == range.upper);

  REQUIRE(slopes.size() == 200);
  const auto values = art::detail::as_vector(slopes);
  const auto compute_deviation = [&](Index count) {
    return values.head(count).mean() / values.mean() - 1;
  };
  const art::MeanConvergence& slope = report.convergence[0];
  CHECK(slope.deviations[9] == Approx(compute_deviation(10)));
  CHECK(std::abs(compute_deviation(slope.converged_after - 1)) > 0.05);
  for (Index j = slope.converged_after; j <= 200; ++j)
    CHECK(std::abs(compute_deviation(j)) <= 0.05);
  const double error = std::sqrt((values.array() / values.mean() - 1).square().mean() / 200);
  CHECK((slope.bootstrap.upper - slope.bootstrap.lower) / (2 * 1.96 * error) ==
        Approx(1).epsilon(0.15));
  CHECK(!slope.near_zero);
}

TEST_CASE("GLUE and MLGLUE reject a tempered target") {
  const art::Target target{.prior = make_iid_parameters(1, art::Normal{}),
                           .inverse_temperature = 0.5};
  check_error([&] { art::Glue{}.start(target, 1); }, "inverse_temperature is 0.5", "1 for Glue");
  check_error([&] { art::MlGlue{}.start(target, 1); }, "inverse_temperature is 0.5",
              "1 for MlGlue");
}

}  // namespace glue_test
