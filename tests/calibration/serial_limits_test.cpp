#include <cmath>
#include <cstdint>

#include <artesian/artesian.hpp>

#include "posterior_checks.hpp"
#include "storm_series.hpp"
#include "test_support.hpp"

namespace serial_limits_test {

const art::DreamZs sampler{{.stop = {.rhat = 1.05, .ess = 100}}};
const art::GpError default_gp{art::Matern12{{.inputs = {"time"}}}};
const StormSeries delayed{1000, true, 0.9, 1};

struct Outcome {
  art::Posterior posterior;
  art::Scores scores;
};

Outcome calibrate(const StormSeries& series, const auto&... policies) {
  const art::BayesianCalibrator calibrator{AnyModel{series}, policies...};
  const art::Posterior posterior = calibrator.calibrate(series.parameters, series.table);
  return {posterior, calibrator.predict(posterior, {.draws = 100}).scores()};
}

TEST_CASE("default serial correlation does not ruin the forecast of a model that is a day early") {
  const double least_squares_rmse = calibrate(delayed, sampler).scores.rmse;
  const auto check_limited = [&](const Outcome& outcome) {
    CHECK(has_note(outcome.posterior, "The default priors were truncated"));
    CHECK(has_note(outcome.posterior, "In block validation"));
    CHECK(outcome.posterior.summary().trustworthy());
    CHECK(outcome.scores.rmse < 1.2 * least_squares_rmse);
    CHECK(std::abs(outcome.scores.coverage - 0.95) < 0.035);
  };
  check_limited(calibrate(delayed, sampler, default_gp));
  check_limited(calibrate(delayed, sampler, art::Autoregressive{}));

  // The negative controls state the default priors, which are then never truncated.
  const art::GpError stated_gp{
      art::Matern12{{.inputs = {"time"}, .length = art::LogNormal{std::log(0.3), 1.5}}}};
  CHECK(calibrate(delayed, sampler, stated_gp).scores.rmse > 2 * least_squares_rmse);
  const art::Autoregressive stated_memory{
      {.memory = art::Memory{.correlation = art::Uniform{0, 1}}}};
  CHECK(calibrate(delayed, sampler, stated_memory).scores.rmse > 2 * least_squares_rmse);
}

TEST_CASE("a right model keeps its priors, however long its errors last") {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const double correlation = seed % 2 == 0 ? 0.9 : 0.99;
    const art::Posterior posterior =
        calibrate(StormSeries{600, false, correlation, seed}, sampler, art::Autoregressive{})
            .posterior;
    CAPTURE(seed);
    CHECK(!has_note(posterior, "truncated"));
    CHECK(std::abs(posterior.summary()["correlation"].median - correlation) < 0.06);
  }
}

TEST_CASE("a table that only fills gaps keeps the GP that fills them") {
  StormSeries gaps = delayed;
  gaps.table = {};
  for (art::Index i = 0; i < delayed.table.size(); ++i)
    gaps.table.add(
        {.value = delayed.table.value(i), .held_out = i % 10 == 5, .covariates = {{"time", i}}});
  CHECK(!has_note(calibrate(gaps, sampler, default_gp).posterior, "truncated"));
}

TEST_CASE("the nugget's limit can be requested, and a sampler that cannot start again warns") {
  const art::GpError limited{art::Matern12{{.inputs = {"time"}}}, {.always_limit_nugget = true}};
  const art::Posterior posterior =
      calibrate(StormSeries{1000, false, 0.8, 1}, sampler, limited).posterior;
  CHECK(
      std::abs(
          posterior.parameters().prior(posterior.parameters().position("nugget")).support().lower -
          0.085) < 0.012);
  CHECK(!has_note(posterior, "'matern12.length' to"));

  const art::Posterior linearised = calibrate(delayed, art::Linearised{}, default_gp).posterior;
  CHECK(has_note(linearised, "WARNING: With free serial correlation"));
}

TEST_CASE("a calibration that starts again resumes to identical draws from any round") {
  const art::BayesianCalibrator calibrator{AnyModel{delayed}, sampler, art::Autoregressive{}};
  const art::Posterior expected = calibrator.calibrate(delayed.parameters, delayed.table);
  const TemporaryDirectory directory{"serial_limits"};
  for (int round_count = 1;; round_count += 2) {
    const auto observer = [remaining = round_count](const art::Progress&) mutable {
      return --remaining > 0;
    };
    const art::Posterior posterior = calibrator.calibrate(
        delayed.parameters, delayed.table, {1, observer, {directory / "run"}}, art::Threads{2});
    if (posterior.ending() == art::Ending::stopped) continue;
    CHECK((posterior.draws() == expected.draws()));
    CHECK(round_count > 5);
    break;
  }
}

}  // namespace serial_limits_test
