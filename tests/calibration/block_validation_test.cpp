#include <cmath>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>
#include <artesian/io/saved_posterior.hpp>

#include "linear_problem.hpp"
#include "test_support.hpp"

namespace block_validation_test {

using art::Index;
using art::Matrix;
using art::Vector;

TEST_CASE("block forecasts match a closed-form calibration without the block") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{AnyModel{problem}, LinearProblem::known_gp(),
                                           art::GaussianLikelihood{art::NoiseLevel::known},
                                           art::DreamZs{{.stop = {.ess = 4000}}}};
  const art::Posterior posterior = calibrator.calibrate(problem.parameters, problem.table);
  const art::BlockValidation validation =
      calibrator.validate(posterior, {.by = "t", .blocks = 4, .draws = 1000});
  REQUIRE(validation.forecast.size() == LinearProblem::fitted);
  REQUIRE(validation.block_scores.size() == 4);
  const Matrix errors = problem.gp_covariance() + 0.04 * Matrix::Identity(40, 40);
  const Matrix covariance = problem.design * problem.design.transpose() + errors;
  const std::vector<art::Interval> intervals = validation.forecast.interval(0.6827);
  double max_unshifted_error = 0;
  for (std::size_t i = 0; const Index row : validation.forecast.rows()) {
    CHECK(validation.blocks[i] == row / 8);
    const std::vector<Index> others =
        problem.table.rows([&](Index r) { return r < 32 && r / 8 != row / 8; });
    const Vector gains =
        Matrix{covariance(others, others)}.llt().solve(Vector{covariance(others, row)});
    const double mean = gains.dot(problem.observed(others));
    const double sd = std::sqrt(covariance(row, row) - gains.dot(covariance(others, row)));
    CHECK(std::abs(validation.forecast.mean()[i] - mean) < 0.12 * sd);
    CHECK(std::abs((intervals[i].upper - intervals[i].lower) / 2 / sd - 1) < 0.15);
    // The negative control keeps the parameters that were fitted to the block.
    const Vector fit = problem.design * problem.posterior_with_gp().mean;
    const Vector error_gains =
        Matrix{errors(others, others)}.llt().solve(Vector{errors(others, row)});
    max_unshifted_error = std::max(
        max_unshifted_error,
        std::abs(fit[row] + error_gains.dot((problem.observed - fit)(others)) - mean) / sd);
    ++i;
  }
  CHECK(max_unshifted_error > 0.3);
}

/// A constant level at 12 sites. The noise has the sd 1, and the table states `stated_sd`.
art::Observations make_sites(double stated_sd) {
  art::Random random{1, "sites"};
  art::Observations table;
  for (int i = 0; i < 2400; ++i) {
    table.add({.value = 50 + random.normal(),
               .sd = stated_sd,
               .held_out = i >= 1200,
               .covariates = {{"constant", 1}},
               .labels = {{"site", std::to_string(i % 12)}}});
  }
  return table;
}

const AnyModel constant_model = [](Theta theta, std::span<double> outputs) {
  std::ranges::fill(outputs, theta[0]);
};
const art::Parameters level{{"level", art::Normal{50, 2}}};
const art::DreamZs short_chains{{.stop = {.rhat = 1.1, .ess = 100}}};

TEST_CASE("recalibration corrects intervals that are too narrow or too wide, and is saved") {
  const art::BayesianCalibrator calibrator{constant_model, art::BoxCox{}, short_chains};
  for (const double stated_sd : {0.25, 1.0, 2.0}) {
    CAPTURE(stated_sd);
    art::Posterior posterior = calibrator.calibrate(level, make_sites(stated_sd));
    const auto is_calibrated = [](const art::Forecast& forecast) {
      return std::abs(forecast.scores().coverage - 0.95) < 0.02;
    };
    CHECK(is_calibrated(calibrator.predict(posterior, {.draws = 50})) == (stated_sd == 1));
    const art::BlockValidation validation = calibrator.validate(posterior, {.by = "site"});
    CHECK(validation.block_scores.at(0).count == 200);
    CHECK(validation.block_scores.at(7).count == 100);
    CHECK(std::abs(validation.recalibrations.at(0).width_factor * stated_sd - 1) < 0.06);

    posterior.recalibrate(validation.recalibrations);
    const TemporaryDirectory directory{"recalibrated"};
    art::save_posterior(posterior, directory / "posterior");
    const art::Posterior loaded = art::load_posterior(directory / "posterior");
    CHECK(has_note(loaded, validation.recalibrations.at(0).describe()));
    const art::Forecast forecast = calibrator.predict(loaded, {.draws = 50, .joint = true});
    CHECK(is_calibrated(forecast));
    double mean_square = 0;
    for (const double x : forecast.realisations().storage())
      mean_square += std::pow(x - 50, 2) / (50 * 1200);
    CHECK(std::abs(mean_square - 1) < 0.12);
  }
}

TEST_CASE("validation names a column or an option that cannot make blocks") {
  const art::BayesianCalibrator calibrator{constant_model, short_chains};
  art::Posterior posterior = calibrator.calibrate(level, make_sites(1));
  check_error([&] { calibrator.validate(posterior, {}); }, ".by");
  check_error([&] { calibrator.validate(posterior, {.by = "day"}); }, "'day'", "'constant'");
  check_error([&] { calibrator.validate(posterior, {.by = "constant"}); }, "'constant'",
              "two blocks");
  check_error([&] { calibrator.validate(posterior, {.by = "site", .blocks = 1}); }, "blocks is 1");
  check_error([&] { posterior.recalibrate({{.group = "flow"}}); }, "'flow'");
  check_error([&] { posterior.recalibrate({{.width_factor = 0}}); }, "width_factor");
}

}  // namespace block_validation_test
