#include <cmath>
#include <vector>

#include <artesian/calibration/checks/gp_accuracy.hpp>
#include <artesian/calibration/draw_forecast.hpp>
#include <artesian/calibrator.hpp>

#include "common/space_time_field.hpp"
#include "gaussian_formula.hpp"
#include "posterior_checks.hpp"
#include "test_support.hpp"

namespace approximate_solver_test {

using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::LikelihoodEvaluator;
using example::SpaceTimeField;

const art::GaussianLikelihood known_noise{art::NoiseLevel::known};

LikelihoodEvaluator bind(const SpaceTimeField& field, const auto& error_model) {
  art::Parameters parameters = field.parameters;
  return art::detail::make_likelihood_evaluator(error_model, known_noise, field.table, parameters);
}

/// The largest shift of a parameter's conditional mode by the error of `approximate`, in its sds.
double measure_shift(const SpaceTimeField& field, LikelihoodEvaluator& approximate,
                     LikelihoodEvaluator& exact) {
  const auto evaluate = [&](LikelihoodEvaluator& likelihood, Index p, double factor) {
    Vector values = field.truth;
    values[p] *= factor;
    return likelihood.log_likelihood(values, field.simulate(values), {});
  };
  const double centre = evaluate(exact, 0, 1);
  double max_shift = 0;
  for (Index p = 0; p < field.truth.size(); ++p) {
    const double step = p < 4 ? 1.05 : 1.3;  // About one sd.
    const double up = evaluate(exact, p, step);
    const double down = evaluate(exact, p, 1 / step);
    const double error =
        evaluate(approximate, p, step) - evaluate(approximate, p, 1 / step) - (up - down);
    max_shift =
        std::max(max_shift, std::abs(error) / 2 / std::sqrt(std::abs(2 * centre - up - down)));
  }
  return max_shift;
}

/// Compares leave-one-out, forecasts and joint draws, with the error of a surrogate. `tolerance` is
/// in predictive sds.
void check_predictions(const SpaceTimeField& field, LikelihoodEvaluator approximate,
                       LikelihoodEvaluator exact, double tolerance) {
  const Vector outputs = field.simulate(field.truth);
  const art::OutputError error{0.2 * field.points.leftCols(2),
                               Vector::Constant(outputs.size(), 0.001)};
  Vector differences = Vector::Zero(outputs.size());
  for (LikelihoodEvaluator* likelihood : {&approximate, &exact}) {
    for (std::size_t k = 0;
         const art::RowScore& score : likelihood->score_rows(field.truth, outputs, error))
      differences[likelihood->rows()[k++]] +=
          (likelihood == &exact ? 1 : -1) * art::detail::normal_quantile(score.probability);
  }
  CHECK(differences.norm() < tolerance * std::sqrt(differences.size()));
  REQUIRE(approximate.residuals().blocks().front().solver.approximate() != nullptr);

  const std::vector<Index> rows =
      field.table.rows([&](Index row) { return !field.table.fitted(row); });
  std::vector<art::detail::DrawForecast> forecasts;
  for (const LikelihoodEvaluator* likelihood : {&approximate, &exact}) {
    forecasts.emplace_back(*likelihood, field.table, field.table, rows, 1,
                           art::ForecastOptions{.joint = likelihood != &exact});
    forecasts.back().condition(field.truth, outputs, error);
  }
  art::Random random{1, "joint draws"};
  const auto expected = forecasts[1].forecast(field.truth, outputs, error, random).moments;
  const Eigen::ArrayXd variances = (expected.structure + expected.surrogate).array() + 0.01;
  constexpr int draw_count = 30;
  double mean_square = 0;
  for (int d = 0; d < draw_count; ++d) {
    const auto outcome = forecasts[0].forecast(field.truth, outputs, error, random);
    mean_square +=
        ((outcome.realisation - expected.mean).array().square() / variances).mean() / draw_count;
    if (d > 0) continue;
    CHECK(((outcome.moments.mean - expected.mean).array().square() / variances).mean() <
          tolerance * tolerance);
    CHECK((((outcome.moments.structure + outcome.moments.surrogate).array() + 0.01) / variances - 1)
              .abs()
              .maxCoeff() < tolerance);
  }
  CHECK(std::abs(mean_square - 1) < 0.08);
}

TEST_CASE("a space-time plus a state kernel on 2,000 rows is approximated to within 0.1 sd") {
  const SpaceTimeField field{2000, 200, 1};
  auto approximate = bind(field, SpaceTimeField::make_error_model(art::Solver::automatic));
  auto exact = bind(field, SpaceTimeField::make_error_model(art::Solver::dense));
  const Vector outputs = field.simulate(field.truth);
  const Vector residuals =
      Vector::NullaryExpr(2000, [&](Index i) { return field.table.value(i) - outputs[i]; });
  CHECK(exact.log_likelihood(field.truth, outputs, {}) ==
        doctest::Approx(
            log_gaussian(residuals,
                         field.compute_covariance(field.truth, outputs).topLeftCorner(2000, 2000)))
            .epsilon(1e-9));
  CHECK(measure_shift(field, approximate, exact) < 0.1);
  check_predictions(field, approximate, exact, 0.1);

  // The negative control: a rougher kernel is no approximation of this one.
  auto rough =
      bind(field,
           art::GpError{art::Matern12{{.inputs = {{"x", 1}, {"y", 1}, {"t", 0.2}}}} +
                        art::SquaredExponential{{.inputs = {{art::simulated, 1}, {"season", 1}}}}});
  CHECK(measure_shift(field, rough, exact) > 1);
}

TEST_CASE("a kernel in time plus a smooth one of other inputs is nearly exact") {
  const SpaceTimeField field{800, 200, 2};
  const auto kernel = art::Matern12{{.inputs = {{"t", 0.01}}}} +
                      art::SquaredExponential{{.inputs = {{art::simulated, 1}, {"season", 1}}}};
  auto approximate = bind(field, art::GpError{kernel});
  auto exact = bind(field, art::GpError{kernel, {.solver = art::Solver::dense}});
  check_predictions(field, approximate, exact, 0.02);
  approximate.log_likelihood(field.truth, field.simulate(field.truth), {});
  CHECK(approximate.residuals().blocks().front().solver.approximate()->uses_state_space());
}

TEST_CASE(
    "an observer stops a slow likelihood within a round, and the summary gives the solver's "
    "error") {
  const SpaceTimeField field{2000, 0, 1};
  Index run_count = 0;
  const AnyModel model = [&](Theta theta, std::span<double> outputs) {
    ++run_count;
    std::ranges::copy(field.simulate(Vector{{theta[0], theta[1]}}), outputs.begin());
  };
  const art::BayesianCalibrator calibrator{
      model, SpaceTimeField::make_error_model(art::Solver::automatic), known_noise};
  Index completed_count = -1;
  const auto stopped = calibrator.calibrate(field.parameters, field.table,
                                            {.observer = [&](const art::Progress& progress) {
                                              completed_count = progress.evaluations;
                                              return false;
                                            }});
  CHECK(stopped.ending() == art::Ending::stopped);
  CHECK(run_count > 0);
  CHECK(completed_count == 0);

  art::detail::Problem problem{
      field.parameters, field.parameters, {{field.table, 1, 1, false, false}}};
  const auto likelihood = art::detail::make_likelihood_evaluator(
      SpaceTimeField::make_error_model(art::Solver::automatic), known_noise, field.table,
      problem.parameters);
  std::vector<art::Draw> draws;
  for (const double factor : {0.97, 1.0, 1.03}) {
    const Vector values = factor * field.truth;
    draws.push_back({.point = problem.parameters.point(art::detail::as_span(values)),
                     .outputs = field.simulate(values)});
  }
  std::vector<std::string> notes;
  art::detail::add_gp_accuracy_notes(problem, likelihood, draws, notes);
  CHECK(notes.at(0).starts_with("The GP is approximated. Against the dense solver on 2000 rows"));
}

}  // namespace approximate_solver_test
