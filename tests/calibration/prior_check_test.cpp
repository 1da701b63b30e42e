#include <cmath>
#include <numeric>
#include <string>

#include <artesian/artesian.hpp>
#include <artesian/io/report.hpp>

#include "linear_problem.hpp"

namespace prior_check_test {

using art::Index;

TEST_CASE("the prior predictive has the closed form's variance, for each row and for their mean") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{AnyModel{problem}, LinearProblem::known_gp(),
                                           art::GaussianLikelihood{art::NoiseLevel::known}};
  const art::PriorCheck check = calibrator.check_prior(make_iid_parameters(3, art::Normal{0, 0.1}),
                                                       problem.table, {.runs = 8000});
  const art::Matrix covariance = 0.01 * problem.design * problem.design.transpose() +
                                 problem.gp_covariance() + 0.04 * art::Matrix::Identity(40, 40);
  for (const Index row : {0, 20, 39})
    CHECK(art::detail::at(check.intervals, row).upper / std::sqrt(covariance(row, row)) ==
          doctest::Approx(1.96).epsilon(0.03));
  // Independent draws of the GP would make this about a third narrower.
  const double sd = std::sqrt(covariance.topLeftCorner(32, 32).sum()) / 32;
  CHECK(check.statistics.front().replicates[7800] / sd == doctest::Approx(1.96).epsilon(0.03));
}

TEST_CASE(
    "data from the prior rarely conflict with it, and a wrong slope does under inferred noise") {
  const LinearProblem problem;
  const auto has_conflict = [&](const art::Parameters& prior, const art::Vector& truth,
                                art::NoiseLevel noise, art::Random& random) {
    art::Observations table;
    for (Index row = 0; row < LinearProblem::rows; ++row)
      table.add({.value = problem.design.row(row).dot(truth) + 0.2 * random.normal(), .sd = 0.2});
    return art::BayesianCalibrator{AnyModel{problem}, art::GaussianLikelihood{noise}}
        .check_prior(prior, table, {}, {.seed = random()})
        .has_conflict();
  };
  art::Random random{1, "truths"};
  int conflict_count = 0;
  for (int i = 0; i < 100; ++i)
    conflict_count += has_conflict(problem.parameters, problem.parameters.draw(random),
                                   art::NoiseLevel::known, random)
                          ? 1
                          : 0;
  CHECK(conflict_count <= 4);
  const art::Parameters flat{
      {"x0", art::Normal{0, 1}}, {"x1", art::Normal{0, 0.1}}, {"x2", art::Normal{0, 0.1}}};
  CHECK(has_conflict(flat, art::Vector{{0, 5, 0}}, art::NoiseLevel::inferred, random));
}

TEST_CASE("a conflict is a warning in the printed check and on its page, where text stays text") {
  const art::Observations table{{.value = 50, .sd = 1, .group = "<b>head"},
                                {.value = 1e9, .group = "<b>head", .held_out = true}};
  const AnyModel model = [](Theta x, std::span<double> outputs) { outputs[0] = outputs[1] = x[0]; };
  const art::PriorCheck check =
      art::BayesianCalibrator{model}.check_prior({{"x", art::Uniform{0, 10}}}, table);
  CHECK(check.statistics.front().observed == 50);
  CHECK(art::detail::concat(check).find("WARNING: The data conflict with the prior") !=
        std::string::npos);
  const TemporaryDirectory directory{"prior_check"};
  art::write_report(check, directory / "prior.html");
  const std::string page = art::detail::read_bytes(directory / "prior.html");
  CHECK(page.find("The data conflict with the prior") != std::string::npos);
  CHECK(page.find("<b>head") == std::string::npos);
}

/// A covariance of 1 on the diagonal, and of `correlation` elsewhere.
struct EquicorrelatedError {
  double correlation;

  std::vector<art::GpTerm> terms(art::Binding& /*binding*/) const {
    const auto covariance = [off_diagonal = correlation](const art::Vector&, const art::Panel& a,
                                                         const art::Points& b, art::PanelView out) {
      for (Index j = 0; j < out.cols(); ++j) {
        for (Index i = 0; i < out.rows(); ++i) out(i, j) = a(i, 0) == b(0, j) ? 1 : off_diagonal;
      }
    };
    return {{.inputs = {"t"}, .covariance = covariance, .solver = art::Solver::dense}};
  }
};

TEST_CASE("a kernel that is not positive definite gives a warning, and a singular one does not") {
  const LinearProblem problem;
  const auto has_warning = [&](double correlation) {
    const art::BayesianCalibrator calibrator{AnyModel{problem}, EquicorrelatedError{correlation}};
    return art::detail::concat(
               calibrator.check_prior(problem.parameters, problem.table, {.runs = 50}))
               .find("WARNING: In 50 draws, a GP's covariance") != std::string::npos;
  };
  CHECK(has_warning(-0.5));
  CHECK(!has_warning(1));
}

TEST_CASE("a row without an sd has the prior interval of the fitted rows' rule") {
  art::Observations table;
  for (int i = 1; i <= 50; ++i) table.add({.value = i, .sd = 0.1 * i});
  table.add({});
  const AnyModel model = [](Theta x, std::span<double> outputs) {
    std::iota(outputs.begin(), outputs.end(), 1 + x[0]);
    outputs.back() = 5 + x[0];
  };
  const art::Interval interval = art::BayesianCalibrator{model}
                                     .check_prior({{"x", art::Normal{0, 1e-3}}}, table)
                                     .intervals.back();
  // The root mean square of the sds would be 2.9.
  CHECK(interval.upper - interval.lower == doctest::Approx(3.92 * 0.5).epsilon(0.1));
}

}  // namespace prior_check_test
