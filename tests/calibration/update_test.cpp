#include <algorithm>
#include <cmath>

#include <artesian/artesian.hpp>
#include <artesian/io/saved_posterior.hpp>

#include "linear_problem.hpp"

namespace update_test {

using art::Index;

const art::Smc precise{{.stop = {.rhat = 1.02, .ess = 800}}};

/// The linear problem, with only its first `count` rows fitted.
art::Observations keep_first_rows(const LinearProblem& problem, Index count) {
  art::Observations table = problem.table;
  for (Index row = count; row < table.size(); ++row) table.hold_out(row);
  return table;
}

TEST_CASE("an update gives the posterior of all the data") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{AnyModel{problem}};
  const art::Posterior earlier =
      calibrator.calibrate(problem.parameters, keep_first_rows(problem, 26));
  const art::Posterior updated = calibrator.update(earlier, problem.parameters, problem.table);
  CHECK(updated.summary().trustworthy());
  const auto truth = problem.posterior();
  for (Index p = 0; p < 3; ++p)
    CHECK(is_consistent(art::detail::at(updated.summary().estimates, p), truth.mean[p]));
  CHECK(!is_consistent(earlier.summary()["x2"], truth.mean[2]));
  CHECK(calibrator.predict(updated).size() == 8);
}

TEST_CASE("it is right after a large change, from a loaded posterior, and gives the evidence") {
  const LinearProblem problem;
  const TemporaryDirectory directory{"update"};
  const art::BayesianCalibrator calibrator{AnyModel{problem}, precise};
  art::save_posterior(calibrator.calibrate(problem.parameters, keep_first_rows(problem, 12)),
                      directory / "earlier");
  const art::Posterior updated = calibrator.update(art::load_posterior(directory / "earlier"),
                                                   problem.parameters, problem.table);
  LinearProblem::check(updated, problem.posterior());
  const art::Evidence fresh =
      calibrator.calibrate(problem.parameters, problem.table).details<art::SmcReport>().evidence;
  CHECK(std::abs(updated.details<art::SmcReport>().evidence.log_value - fresh.log_value) < 0.06);
}

TEST_CASE("new data can move the posterior to a mode that the earlier data had excluded") {
  const art::Parameters parameters{{"x", art::Uniform{-3, 3}}};
  // The first row fixes |x| = 1, and the others only its sign.
  const AnyModel model = [](Theta x, std::span<double> outputs) {
    std::ranges::fill(outputs, x[0] > 0 ? 1 : -1);
    outputs[0] = x[0] * x[0];
  };
  const art::BayesianCalibrator calibrator{model};
  art::Observations table{{.value = 1, .sd = 0.02}, {.value = 1, .sd = 0.3}};
  const art::Posterior earlier = calibrator.calibrate(parameters, table);
  CHECK(earlier.summary()["x"].lower > 0.9);
  table.add({.value = -1, .sd = 0.1});
  CHECK(calibrator.update(earlier, parameters, table).summary()["x"].upper < -0.9);
}

TEST_CASE("an update resumes to identical draws, and needs the same parameters") {
  const LinearProblem problem;
  const TemporaryDirectory directory{"resumed_update"};
  const art::BayesianCalibrator calibrator{AnyModel{problem}, precise};
  const art::Posterior earlier =
      calibrator.calibrate(problem.parameters, keep_first_rows(problem, 20));
  const auto update = [&](const art::RunOptions& options) {
    return calibrator.update(earlier, problem.parameters, problem.table, options);
  };
  const art::RunOptions one_round{
      1, [](const art::Progress&) { return false; }, {directory / "run"}};
  while (!update(one_round).converged()) {
  }
  const art::Posterior expected = update({});
  CHECK((update(one_round).draws() == expected.draws()));
  CHECK(update(one_round).details<art::SmcReport>().evidence.log_value ==
        expected.details<art::SmcReport>().evidence.log_value);
  check_error(
      [&] { calibrator.update(earlier, make_iid_parameters(4, art::Normal{}), problem.table); },
      "earlier posterior's parameters");
}

}  // namespace update_test
