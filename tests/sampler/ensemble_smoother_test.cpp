#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <string>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <artesian/artesian.hpp>

#include "field/problem.hpp"
#include "field/scores.hpp"
#include "linear_field.hpp"
#include "test_support.hpp"

namespace ensemble_smoother_test {

using art::Fixed;
using art::Index;
using art::Matrix;
using art::Vector;

using linear_field::LinearProblem;
using linear_field::noise_sd;

struct Moments {
  Vector mean;
  Vector sd;
  double log_evidence = 0;
};

// Of the parameters, and then of the noise-free quantity at each row.
Moments solve_exactly(const LinearProblem& problem, double error_sd) {
  const Index dimension = problem.jacobian.cols();
  const Index row_count = problem.jacobian.rows();
  Matrix map(dimension + row_count, dimension);
  map << Matrix::Identity(dimension, dimension), problem.jacobian;
  Matrix joint = map * problem.prior_covariance * map.transpose();
  joint.bottomRightCorner(row_count, row_count) += problem.compute_error_covariance(error_sd);
  const std::vector<Index> rows = problem.table.fitted_rows();
  std::vector<Index> indices = rows;
  for (Index& index : indices) index += dimension;
  const Eigen::LLT<Matrix> factor{Matrix{joint(indices, indices)}};
  joint.diagonal().tail(row_count).array() -= noise_sd * noise_sd;
  const Matrix cross = joint(indices, Eigen::indexing::all);
  const Vector data = problem.data(rows);
  return {cross.transpose() * factor.solve(data),
          (joint - cross.transpose() * factor.solve(cross)).diagonal().cwiseSqrt(),
          -data.dot(factor.solve(data)) / 2 - factor.matrixLLT().diagonal().array().log().sum()};
}

// The largest error of a mean or an sd, in standard errors of that many independent draws.
double compute_max_error(const art::Posterior& posterior, const art::Forecast& forecast,
                         const Moments& expected) {
  const Index dimension = posterior.calibration_data().model_parameters.size();
  const auto count = static_cast<double>(posterior.weights().size());
  double max_error = 0;
  const auto compare = [&](double mean, double sd, Index i) {
    max_error =
        std::max({max_error, std::abs(mean - expected.mean[i]) / expected.sd[i] * std::sqrt(count),
                  std::abs(sd / expected.sd[i] - 1) * std::sqrt(2 * count)});
  };
  const art::Summary summary = posterior.summary();
  for (Index i = 0; i < dimension; ++i)
    compare(art::detail::at(summary.estimates, i).mean, art::detail::at(summary.estimates, i).sd,
            i);
  const auto decomposition = forecast.variance_decomposition();
  for (std::size_t k = 0; k < decomposition.size(); ++k)
    compare(forecast.mean()[k], std::sqrt(decomposition[k].variance),
            dimension + forecast.rows()[k]);
  return max_error;
}

bool has_note(const art::Posterior& posterior, const std::string& text) {
  return std::ranges::any_of(posterior.summary().notes, [&](const std::string& note) {
    return note.find(text) != std::string::npos;
  });
}

auto make_gp(art::Prior sd) {
  return art::GpError{art::Matern12{{.sd = std::move(sd), .length = Fixed{0.1}}},
                      {.inputs = {{"x", 1}}}};
}

const art::GaussianLikelihood known_noise{art::NoiseLevel::known};

TEST_CASE("the smoother matches a linear-Gaussian posterior, with and without GP error") {
  const LinearProblem problem{12, 40, 0.3};
  const Moments with_error = solve_exactly(problem, 0.3);
  for (const auto method : {art::SmootherMethod::regression, art::SmootherMethod::es_mda}) {
    const art::EnsembleSmoother smoother{{.runs = 3000, .members = 1000, .method = method}};
    // ES-MDA's gain has a sampling error of its own.
    const double tolerance = method == art::SmootherMethod::regression ? 3.5 : 6;
    const LinearProblem exact_model{12, 40};
    const art::BayesianCalibrator classical{exact_model.model(), smoother};
    const art::Posterior posterior = classical.calibrate(exact_model.parameters, exact_model.table);
    CHECK(compute_max_error(posterior, classical.predict(posterior, {.noise = false}),
                            solve_exactly(exact_model, 0)) < tolerance);
    CHECK(posterior.summary().trustworthy() == (method == art::SmootherMethod::regression));
    CHECK(has_note(posterior, "approximate"));
    CHECK(posterior.model_runs().runs == 3000);

    const art::BayesianCalibrator explicit_error{problem.model(), make_gp(Fixed{0.3}), known_noise,
                                                 smoother};
    const art::Posterior corrected = explicit_error.calibrate(problem.parameters, problem.table);
    const art::Forecast forecast = explicit_error.predict(corrected, {.noise = false});
    CHECK(compute_max_error(corrected, forecast, with_error) < tolerance);
    CHECK(compute_max_error(corrected, forecast, solve_exactly(problem, 0.15)) > 10);
  }
}

TEST_CASE("the smoother's hyperparameters match quadrature") {
  const LinearProblem problem{12, 40, 0.3};
  Moments expected{Vector::Zero(52), Vector::Zero(52)};
  double total = 0;
  double mean_sd = 0;
  double mean_square = 0;
  for (int step = 0; step < 200; ++step) {
    const double sd = (step + 0.5) / 200;
    const Moments conditional = solve_exactly(problem, sd);
    const double weight = std::exp(conditional.log_evidence);
    total += weight;
    mean_sd += weight * sd;
    mean_square += weight * sd * sd;
    expected.mean += weight * conditional.mean;
    expected.sd += weight * (conditional.mean.cwiseAbs2() + conditional.sd.cwiseAbs2());
  }
  expected.mean /= total;
  expected.sd = (expected.sd / total - expected.mean.cwiseAbs2()).cwiseSqrt();
  const double sd_of_sd = std::sqrt(mean_square / total - std::pow(mean_sd / total, 2));

  const art::BayesianCalibrator calibrator{problem.model(), make_gp(art::Uniform{0, 1}),
                                           known_noise,
                                           art::EnsembleSmoother{{.runs = 600, .members = 200}}};
  const art::Posterior posterior = calibrator.calibrate(problem.parameters, problem.table);
  CHECK(compute_max_error(posterior, calibrator.predict(posterior, {.noise = false}), expected) <
        4);
  const art::Estimate estimate = posterior.summary()["matern12.sd"];
  CHECK(std::abs(estimate.mean - mean_sd / total) < 0.3 * sd_of_sd);
  CHECK(std::abs(estimate.sd / sd_of_sd - 1) < 0.25);
}

TEST_CASE("an inequality truncates the smoother's posterior") {
  const art::Parameters parameters{{"a", art::Normal{0, 1}}, {"b", art::Normal{0, 1}}};
  const art::Observations table{{.value = 0.5, .sd = 0.01, .at_least = 0.5},
                                {.value = 0, .sd = 0.01, .at_least = -1, .at_most = 0},
                                {.value = 50, .sd = 0.01, .at_most = 50}};
  const auto model = [](std::span<const double> theta) {
    return std::vector{theta[0], theta[1], theta[0] + theta[1]};
  };
  const art::Summary summary =
      art::BayesianCalibrator{model, art::EnsembleSmoother{{.runs = 1500, .members = 500}}}
          .calibrate(parameters, table)
          .summary();
  // The moments of truncated normal distributions.
  CHECK(std::abs(summary["a"].mean - 1.141) < 0.08);
  CHECK(std::abs(summary["a"].sd - 0.518) < 0.06);
  CHECK(std::abs(summary["b"].mean + 0.460) < 0.04);
  CHECK(std::abs(summary["b"].sd - 0.282) < 0.03);
}

TEST_CASE("a nonlinear field's intervals hold, where ES-MDA's collapse") {
  const art::Parameters prior = example::field::make_prior(20);
  for (const auto method : {art::SmootherMethod::regression, art::SmootherMethod::es_mda}) {
    const bool is_es_mda = method == art::SmootherMethod::es_mda;
    example::field::EnsembleScores field;
    example::field::EnsembleScores heads;
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      const auto problem = example::field::make_problem(prior, seed);
      const art::BayesianCalibrator calibrator{
          problem.model, art::EnsembleSmoother{{.runs = 160, .method = method}}};
      const art::Posterior posterior = calibrator.calibrate(prior, problem.observations, {seed});
      field.add(example::field::score_field(posterior, problem.true_field), 0.25);
      heads.add(example::field::score_heads(calibrator.predict(posterior, {.noise = false})), 0.25);
      CHECK(has_note(posterior, "collapsed") == is_es_mda);
      CHECK_FALSE(posterior.summary().trustworthy());
    }
    CHECK((field.coverage > 0.9) == !is_es_mda);
    CHECK((heads.coverage > 0.9) == !is_es_mda);
  }
}

TEST_CASE("the smoother warns of a poor fit, too good a fit and prior-data conflict") {
  const auto calibrate = [](const LinearProblem& problem) {
    return art::BayesianCalibrator{problem.model(), art::EnsembleSmoother{}}.calibrate(
        problem.parameters, problem.table);
  };
  CHECK(calibrate(LinearProblem{12, 80}).summary().trustworthy());
  CHECK(has_note(calibrate(LinearProblem{12, 80, 0.3}), "WARNING: The fit is too poor"));
  CHECK(has_note(calibrate(LinearProblem{12, 80, 0, 0.5}), "WARNING: The fit is too good"));
  LinearProblem shifted{12, 40};
  shifted.table = {};
  for (Index i = 0; i < 40; ++i)
    shifted.table.add({.value = shifted.data[i] + (i == 6 ? 30 : 0), .sd = noise_sd});
  CHECK(has_note(calibrate(shifted),
                 "conflict: 1 of 40 observations lie far outside the prior's simulations ('7')"));
}

TEST_CASE("failed members and outliers are replaced, and too few survivors are an error") {
  const LinearProblem problem{12, 40};
  const auto calibrate = [&](int failure_period) {
    int run_count = 0;
    const auto model = [&](std::span<const double> theta, std::span<double> outputs) {
      problem.model()(theta, outputs);
      if (++run_count % failure_period == 0) throw std::runtime_error{"no convergence"};
      if (run_count % 50 == 7) outputs[1] = -1e30;
    };
    const art::BayesianCalibrator calibrator{art::Stochastic{model},
                                             art::EnsembleSmoother{{.runs = 900, .members = 300}}};
    const art::Posterior posterior = calibrator.calibrate(problem.parameters, problem.table);
    CHECK(posterior.model_runs().failures == 900 / failure_period);
    CHECK(posterior.weights().size() == 274);
    CHECK(compute_max_error(posterior, calibrator.predict(posterior, {.noise = false}),
                            solve_exactly(problem, 0)) < 3.5);
  };
  calibrate(15);
  check_error([&] { calibrate(1); }, "too few members survive iteration 1: 0 of 300",
              "no convergence");
}

TEST_CASE("the smoother starts from the members of an ensemble prior") {
  const LinearProblem problem{60, 40};
  art::Random random{1, "members"};
  Matrix members(30, 60);
  for (Index i = 0; i < members.rows(); ++i) members.row(i) = problem.parameters.draw(random);
  art::Parameters parameters;
  parameters.add(art::EnsemblePrior{.members = members});
  auto calibration = art::BayesianCalibrator{problem.model(), art::EnsembleSmoother{}}.start(
      parameters, problem.table);
  const auto runs = calibration.ask();
  REQUIRE(runs.size() == 30);
  for (Index i = 0; const art::ModelRun& run : runs)
    CHECK((art::detail::as_vector(run.theta).transpose() - members.row(i++)).norm() < 1e-12);
}

TEST_CASE("the smoother's draws are the same on threads, by ask and tell, and after resumes") {
  const art::Parameters prior = example::field::make_prior(8);
  const auto problem = example::field::make_problem(prior, 1, 0.8);
  std::atomic<int> run_count = 0;
  const auto model = [&](std::span<const double> theta, std::span<double> heads) {
    ++run_count;
    return theta[0] < 1.5 && problem.model(theta, heads);
  };
  const art::BayesianCalibrator calibrator{model, make_gp(art::Exponential{0.1}),
                                           art::EnsembleSmoother{{.runs = 60}}};
  const art::Posterior expected = calibrator.calibrate(prior, problem.observations);
  CHECK(calibrator.calibrate(prior, problem.observations, {}, art::Threads{3}).draws() ==
        expected.draws());

  auto calibration = calibrator.start(prior, problem.observations);
  while (!calibration.finished()) {
    auto runs = calibration.ask();
    std::ranges::reverse(runs);
    for (const art::ModelRun& run : runs) {
      std::vector<double> heads(240);
      model(run.theta, heads) ? calibration.tell(run.id, heads)
                              : calibration.tell_failure(run.id, "failed");
    }
  }
  CHECK(calibration.posterior().draws() == expected.draws());

  const TemporaryDirectory directory{"smoother"};
  const art::RunOptions one_round{.observer = [](const art::Progress&) { return false; },
                                  .checkpoint = {directory / "checkpoint"}};
  for (int round = 0; round < 7; ++round)
    calibrator.calibrate(prior, problem.observations, one_round);
  run_count = 0;
  const art::Posterior resumed = calibrator.calibrate(prior, problem.observations, one_round);
  CHECK(run_count == resumed.runs().checks);
  CHECK(resumed.draws() == expected.draws());
  CHECK(resumed.summary().notes == expected.summary().notes);
  CHECK(calibrator.predict(resumed).mean() == calibrator.predict(expected).mean());
}

TEST_CASE("the smoother rejects what it cannot do") {
  const LinearProblem problem{12, 40};
  check_error([] { art::EnsembleSmoother{{.runs = 29}}; }, "runs is 29");
  check_error([] { art::EnsembleSmoother{{.runs = 100, .members = 51}}; }, "members is 51", "50");
  check_error(
      [&] {
        art::sample(
            problem.parameters, [](std::span<const double>) { return 0.0; },
            art::EnsembleSmoother{});
      },
      "plain density");
  check_error(
      [&] {
        art::BayesianCalibrator{problem.model(), art::StudentT{}, art::EnsembleSmoother{}}
            .calibrate(problem.parameters, problem.table);
      },
      "Gaussian noise");
  const auto constant = [](std::span<const double>, std::span<double> outputs) {
    std::ranges::fill(outputs, 1);
  };
  check_error(
      [&] {
        art::BayesianCalibrator{constant, art::EnsembleSmoother{}}.calibrate(problem.parameters,
                                                                             problem.table);
      },
      "responds to any parameter");
}

}  // namespace ensemble_smoother_test
