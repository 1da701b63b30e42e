#include <set>

#include "resumable.hpp"

namespace scenario_test {

using art::Index;
using Outputs = std::span<double>;

const LinearProblem problem;

struct CalibratedFixture {
  art::BayesianCalibrator<AnyModel> calibrator{AnyModel{problem}};
  art::Posterior posterior = calibrator.calibrate(problem.parameters, problem.table);
};

/// The linear problem, with its parameters and outputs in reverse order.
struct ReversedModel {
  std::vector<std::string> names{"X2", "x1", "x0"};

  std::vector<std::string> parameter_names() const { return names; }

  static std::vector<std::string> output_names() {
    return {problem.table.names().rbegin(), problem.table.names().rend()};
  }

  void operator()(Theta theta, Outputs outputs) const {
    problem(std::vector<double>(theta.rbegin(), theta.rend()), outputs);
    std::ranges::reverse(outputs);
  }
};

TEST_CASE_FIXTURE(CalibratedFixture, "a scenario does not score the fitted rows as held out") {
  const art::Forecast scenario = calibrator.predict(posterior, AnyModel{problem}, problem.table);
  CHECK(scenario.scores().count == LinearProblem::rows - LinearProblem::fitted);
  CHECK(scenario.scores().rmse == doctest::Approx(calibrator.predict(posterior).scores().rmse));
  CHECK(scenario.scores({.fitted = true}).count == LinearProblem::fitted);

  // New observations count as held out without being marked.
  const LinearProblem other{2};
  CHECK(calibrator.predict(posterior, AnyModel{other}, other.table).scores().count ==
        LinearProblem::rows);
}

TEST_CASE_FIXTURE(CalibratedFixture, "a model with names is matched by them") {
  const auto expected = calibrator.predict(posterior, AnyModel{problem}, problem.table).mean();
  CHECK(calibrator.predict(posterior, ReversedModel{}, problem.table).mean() == expected);
  const auto reversed =
      art::BayesianCalibrator{ReversedModel{}}.calibrate(problem.parameters, problem.table);
  CHECK((reversed.draws() == posterior.draws()));
  check_error(
      [&] {
        calibrator.predict(posterior, ReversedModel{{"x2", "x1", "k"}}, problem.table);
      },
      "parameter 'k'", "'x0', 'x1', 'x2'");
  check_error([&] { calibrator.predict(posterior, ReversedModel{}, {{.name = "spring"}}); },
              "observation 'spring' is not among the model's outputs");
}

TEST_CASE("priors under other names are taken in the model's order, for its scenarios too") {
  const art::Parameters priors{
      {"c", art::Normal{0, 1}}, {"b", art::Normal{0, 1}}, {"a", art::Normal{0, 1}}};
  const art::BayesianCalibrator calibrator{ReversedModel{}};
  const auto posterior = calibrator.calibrate(priors, problem.table);
  const LinearProblem::Gaussian expected = problem.posterior();
  check_moments(posterior, 2, expected.mean[0], std::sqrt(expected.covariance(0, 0)));
  CHECK(calibrator.predict(posterior, ReversedModel{}, problem.table).mean().back() ==
        doctest::Approx(calibrator.predict(posterior).mean().back()));
  check_error(
      [&] {
        calibrator.predict(posterior, ReversedModel{{"p", "q", "r"}}, problem.table);
      },
      "parameter 'p'");
}

TEST_CASE("a scenario runs each distinct point once") {
  const art::BayesianCalibrator calibrator{AnyModel{problem},
                                           art::Glue{{.samples = 2000, .best_share = 0.02}},
                                           art::InverseErrorVariance{}};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  REQUIRE(posterior.draws_with_outputs().size() == 40);
  Index call_count = 0;
  const AnyModel counted = [&](Theta theta, Outputs outputs) {
    ++call_count;
    problem(theta, outputs);
  };
  CHECK(calibrator.predict(posterior, counted, problem.table).model_runs().runs == 40);
  CHECK(call_count == 41);  // One run is repeated, to check the model.
}

TEST_CASE("printed scores warn of poor coverage") {
  CHECK(art::detail::concat(art::Scores{.count = 100, .coverage = 0.61})
            .find("WARNING: The 95 % intervals hold only 61 %") != std::string::npos);
  CHECK(!art::Scores{.count = 100, .coverage = 0.9}.is_overconfident());
  CHECK(!art::Scores{.count = 4, .coverage = 0.75}.is_overconfident());
  CHECK(!art::Scores{.count = 100, .coverage = 0.5, .level = 0.5}.is_overconfident());
}

}  // namespace scenario_test
