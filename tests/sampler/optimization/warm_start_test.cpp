#include <cmath>
#include <stdexcept>

#include <artesian/calibration/sample.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/sampler/linearised.hpp>

#include "common/correlated_gaussian.hpp"
#include "linear_problem.hpp"

namespace warm_start_test {

using art::Index;
using Outputs = std::span<double>;

TEST_CASE("the mode and covariance of a linear problem are its posterior") {
  const LinearProblem problem;
  const auto truth = problem.posterior();
  const auto posterior = art::BayesianCalibrator{AnyModel{problem}, art::Linearised{}}.calibrate(
      problem.parameters, problem.table);
  const auto& mode = posterior.details<art::Mode>();
  CHECK((mode.values - truth.mean).norm() < 0.01 * std::sqrt(truth.covariance(0, 0)));
  CHECK(mode.covariance.isApprox(truth.covariance, 1e-6));
  CHECK(posterior.model_runs().runs < 400);
}

TEST_CASE("the mode and covariance of a plain Gaussian density come from its curvature") {
  const example::CorrelatedGaussian gaussian{6};
  const auto posterior =
      art::sample(make_iid_parameters(6, art::Normal{3, 1000}), gaussian, art::Linearised{});
  const auto& mode = posterior.details<art::Mode>();
  CHECK(mode.values.norm() < 0.01);
  CHECK(mode.covariance(5, 5) == doctest::Approx(6).epsilon(0.01));
  CHECK(mode.covariance(0, 3) == doctest::Approx(1).epsilon(0.01));
}

TEST_CASE("failed runs and a model that rounds its outputs do not bias the mode search") {
  const LinearProblem problem;
  const AnyModel rough = [&](Theta theta, Outputs outputs) {
    // One run in five fails, in stripes too fine to change the posterior's moments.
    if (std::fmod(std::abs(theta[0] + theta[1]) * 1e6, 1) < 0.2) throw std::runtime_error{"dry"};
    problem(theta, outputs);
    for (double& x : outputs) x = std::round(x * 200) / 200;
  };
  const auto posterior =
      art::BayesianCalibrator{rough, art::DreamZs{{.stop = {.ess = 1500}}}}.calibrate(
          problem.parameters, problem.table);
  const auto truth = problem.posterior();
  LinearProblem::check(posterior, truth);
  const art::Mode mode = posterior.details<art::ChainReport>().mode.value_or(art::Mode{});
  REQUIRE(mode.values.size() == 3);
  CHECK((mode.values - truth.mean).norm() < 2 * std::sqrt(truth.covariance.trace()));
}

TEST_CASE("a model's second mode keeps its weight of 1/3") {
  // The fit is as good on both sides, but the mode on the left is half as wide.
  const AnyModel folded = [](Theta theta, Outputs outputs) {
    outputs[0] = theta[0] > 0 ? theta[0] : -2 * theta[0];
    for (std::size_t i = 1; i < outputs.size(); ++i)
      outputs[i] = theta[i] + (theta[0] > 0 ? 3 : -3);
  };
  art::Observations table{{.value = 5, .sd = 0.1}};
  for (int i = 1; i < 6; ++i) table.add({.value = 0, .sd = 0.1});
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const auto posterior = art::BayesianCalibrator{folded}.calibrate(
        make_iid_parameters(6, art::Uniform{-10, 10}), table, {.seed = seed});
    check_mean(
        posterior, [](Theta x) { return x[0] > 0 ? 1.0 : 0.0; }, 2.0 / 3, 0.025);
  }
}

TEST_CASE("screening leaves the posterior as it is, hyperparameters included") {
  const LinearProblem problem;
  const art::GpError error{art::SquaredExponential{}, {.inputs = {"t", art::simulated}}};
  const auto run = [&](const art::DreamZs& sampler) {
    return art::BayesianCalibrator{AnyModel{problem}, error, sampler}.calibrate(problem.parameters,
                                                                                problem.table);
  };
  const auto screened =
      run(art::DreamZs{{.stop = {.ess = 1500}, .screening = art::Screening::always}});
  CHECK(screened.details<art::ChainReport>().screened);
  const art::Summary plain = run(art::DreamZs::plain({.stop = {.ess = 1500}})).summary();
  for (const art::Estimate& estimate : screened.summary().estimates) {
    CAPTURE(estimate.name);
    CHECK(std::abs(estimate.mean - plain[estimate.name].mean) <
          4.5 * std::hypot(estimate.mcse, plain[estimate.name].mcse));
    CHECK((estimate.upper - estimate.lower) /
              (plain[estimate.name].upper - plain[estimate.name].lower) ==
          doctest::Approx(1).epsilon(0.12));
  }
}

}  // namespace warm_start_test
