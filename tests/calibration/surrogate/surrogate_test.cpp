#include <cmath>
#include <fstream>
#include <stdexcept>
#include <vector>

#include <artesian/artesian.hpp>

#include "linear_problem.hpp"

namespace surrogate_test {

using art::Index;
using art::Matrix;
using art::Vector;
using Outputs = std::span<double>;

const art::DreamZs precise_sampler{{.stop = {.ess = 1500}}};

void check_similar(const art::Summary& summary, const art::Summary& expected) {
  for (const art::Estimate& actual : summary.estimates) {
    if (actual.fixed) continue;
    CAPTURE(actual.name);
    CHECK(std::abs(actual.mean - expected[actual.name].mean) < 0.2 * expected[actual.name].sd);
    CHECK(std::abs(actual.sd / expected[actual.name].sd - 1) < 0.15);
  }
}

/// Two exponential recessions, too nonlinear for one surrogate over the whole prior.
struct SpringProblem {
  art::Parameters parameters{{"fast_flow", art::LogUniform{1, 100}},
                             {"fast_time", art::LogUniform{0.5, 8}},
                             {"base", art::Fixed{2}},
                             {"slow_flow", art::LogUniform{1, 100}},
                             {"slow_time", art::LogUniform{10, 200}}};
  AnyModel model = [](Theta theta, Outputs flows) {
    for (double day = 0; double& flow : flows) {
      flow = theta[0] * std::exp(-day / theta[1]) + theta[2] + theta[3] * std::exp(-day / theta[4]);
      ++day;
    }
  };
  art::Observations table;

  SpringProblem() {
    std::vector<double> flows(40);
    model(std::vector{20.0, 3.0, 2.0, 10.0, 40.0}, flows);
    art::Random random{1, "spring"};
    for (const double flow : flows) {
      table.add({.value = flow + 0.1 * random.normal(), .sd = 0.1, .held_out = table.size() >= 34});
    }
  }

  void check_against_model(const art::Posterior& posterior) const {
    check_similar(
        posterior.summary(),
        art::BayesianCalibrator{model, precise_sampler}.calibrate(parameters, table).summary());
  }
};

/// An emulator of the linear problem that is wrong by a known random term, for closed forms.
struct KnownErrorSurrogate {
  art::OutputError error;

  art::SurrogateEvaluator make_evaluator() const {
    return {.predict =
                [problem = LinearProblem{}](Theta point, Vector& outputs) {
                  outputs.resize(LinearProblem::rows);
                  problem(point, art::detail::as_span(outputs));
                  return true;
                },
            .well_supported = [](Theta) { return true; },
            .error = error};
  }
  static void check(const art::Parameters& /*parameters*/, Index /*outputs*/) {}
};

TEST_CASE("a surrogate's correlated error enters the likelihood and the forecast") {
  const LinearProblem problem;
  Matrix factor(40, 2);
  factor << 0.3 * (5 * problem.time.array()).sin(), 0.2 * problem.time.array().cube();
  const art::OutputError error{factor, Vector::Constant(40, 0.01)};
  const art::BayesianCalibrator calibrator{AnyModel{problem}, KnownErrorSurrogate{error},
                                           precise_sampler};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  const Matrix errors = factor * factor.transpose() + 0.05 * Matrix::Identity(40, 40);
  LinearProblem::check(posterior, problem.posterior(errors.topLeftCorner(32, 32)));

  const Matrix prior_covariance = errors + problem.design * problem.design.transpose();
  const Matrix gain = Matrix{prior_covariance.topLeftCorner(32, 32)}.llt().solve(
      prior_covariance.topRightCorner(32, 8));
  const Vector mean = gain.transpose() * problem.observed.head(32);
  const Matrix covariance = prior_covariance.bottomRightCorner(8, 8) -
                            gain.transpose() * prior_covariance.topRightCorner(32, 8);
  const art::Forecast forecast = calibrator.predict(posterior, {.draws = 2000});
  for (Index i = 0; const art::VarianceShares& fractions : forecast.variance_decomposition()) {
    CHECK(std::abs(art::detail::at(forecast.mean(), i) - mean[i]) <
          0.1 * std::sqrt(covariance(i, i)));
    CHECK(fractions.variance / covariance(i, i) == doctest::Approx(1).epsilon(0.05));
    CHECK(fractions.surrogate > 0);
    ++i;
  }
}

TEST_CASE(
    "refinement gives the model's posterior within the budget of runs, and passes its check") {
  const SpringProblem spring;
  const art::BayesianCalibrator calibrator{spring.model, art::GpSurrogate{{.runs = 400}},
                                           precise_sampler};
  const auto posterior = calibrator.calibrate(spring.parameters, spring.table);

  CHECK(posterior.model_runs().runs <= 400);
  CHECK(posterior.surrogate().passed);
  CHECK(has_note(posterior, "passed its check"));
  spring.check_against_model(posterior);
  CHECK((calibrator.calibrate(spring.parameters, spring.table, {}, art::Threads{3}).draws() ==
         posterior.draws()));
}

TEST_CASE("with a GP error model, a surrogate gives the model's posterior and forecast") {
  const SpringProblem spring;
  art::Observations table;
  for (Index row = 0; row < spring.table.size(); ++row) {
    const auto day = static_cast<double>(row);
    table.add({.value = spring.table.value(row) + 0.5 * std::sin(day / 3),
               .sd = 0.1,
               .held_out = row >= 34,
               .covariates = {{"day", day}}});
  }
  const art::GpError error{
      art::SquaredExponential{{.sd = art::Fixed{0.5}, .length = art::Fixed{4}}},
      {.inputs = {{"day", 1}}}};
  const art::BayesianCalibrator direct{spring.model, error, precise_sampler};
  const art::BayesianCalibrator emulated{spring.model, error, art::GpSurrogate{}, precise_sampler};
  const art::Posterior expected = direct.calibrate(spring.parameters, table);
  const art::Posterior actual = emulated.calibrate(spring.parameters, table);
  CHECK(actual.surrogate().passed);
  check_similar(actual.summary(), expected.summary());
  CHECK(emulated.predict(actual).mean().back() ==
        doctest::Approx(direct.predict(expected).mean().back()).epsilon(0.02));
}

TEST_CASE("an inaccurate surrogate fails its check, and as the cheapest level is corrected") {
  const SpringProblem spring;
  const art::GpSurrogate inaccurate{{.runs = 60, .refinements = 0}};
  const auto uncorrected =
      art::BayesianCalibrator{spring.model, inaccurate, precise_sampler}.calibrate(
          spring.parameters, spring.table);
  CHECK(!uncorrected.surrogate().passed);
  CHECK(has_note(uncorrected, "WARNING: The surrogate failed its check"));
  spring.check_against_model(
      art::BayesianCalibrator{spring.model, inaccurate, art::Mlda{{.stop = {.ess = 1500}}}}
          .calibrate(spring.parameters, spring.table));
}

TEST_CASE("failed runs of a design are reported and excluded") {
  const SpringProblem spring;
  const AnyModel failing_model = [&](Theta theta, Outputs flows) {
    if (theta[0] > 50) throw std::runtime_error{"flooded"};
    spring.model(theta, flows);
  };
  const art::Ensemble ensemble =
      art::run_design(failing_model, spring.parameters, spring.table, 200);
  CHECK(ensemble.run_statistics().failures == 30);  // The strata above 50, of 200 on a log scale.
  CHECK(ensemble.run_statistics().first_failure == "flooded");
  CHECK(ensemble.size() == 170);
  CHECK(ensemble.values().col(0).maxCoeff() <= 50);
  const auto posterior = art::BayesianCalibrator{ensemble, art::GpSurrogate{}}.calibrate(
      spring.parameters, spring.table);
  CHECK(has_note(posterior, "30 of the ensemble's 200 runs had failed"));
}

TEST_CASE("a posterior beyond the runs is not cut off, but flagged") {
  const LinearProblem problem;
  const art::Design off_mode_design{.narrow = {{"x0", {-2, -1}}}, .narrow_share = 1};
  const auto ensemble =
      art::run_design(AnyModel{problem}, problem.parameters, problem.table, 100, off_mode_design);
  const auto posterior =
      art::BayesianCalibrator{ensemble, art::GpSurrogate{}, precise_sampler}.calibrate(
          problem.parameters, problem.table);
  LinearProblem::check(posterior, problem.posterior());
  CHECK(!posterior.summary().trustworthy());
  CHECK(has_note(posterior, "beyond the region that the runs cover"));
}

TEST_CASE("the training runs never validate a surrogate, even after a file has rounded them") {
  const SpringProblem spring;
  const auto ensemble = art::run_design(spring.model, spring.parameters, spring.table, 100);
  const auto trained =
      art::train(art::GpSurrogate{}, spring.parameters, ensemble, {.hold_out_last = true});
  const art::Ensemble seen{ensemble.values().topRows(80).cast<float>().cast<double>(),
                           ensemble.outputs().topRows(80)};
  const auto posterior =
      art::BayesianCalibrator{seen, trained}.calibrate(spring.parameters, spring.table);
  CHECK(has_note(posterior, "no runs that it was not trained on"));
  CHECK(!posterior.summary().trustworthy());
}

TEST_CASE("a surrogate serves a likelihood that is zero at all of its first runs") {
  const art::Observations table{{.value = 1, .sd = 0.02}, {.value = 2, .sd = 0.02}};
  const AnyModel model = [](Theta x, Outputs y) { std::ranges::copy(x, y.begin()); };
  const auto posterior =
      art::BayesianCalibrator{model, art::GpSurrogate{{.runs = 60}}, art::LimitsOfAcceptability{},
                              art::Glue{{.samples = 100'000}}}
          .calibrate(make_iid_parameters(2, art::Uniform{0, 3}), table);
  CHECK(posterior.summary()["x1"].mean == doctest::Approx(2).epsilon(0.005));
}

TEST_CASE("a trained surrogate is saved, loaded, and rejected for other parameters") {
  const SpringProblem spring;
  const TemporaryDirectory directory{"surrogate"};
  const auto ensemble = art::run_design(spring.model, spring.parameters, spring.table, 150);
  const auto trained = art::train(art::GpSurrogate{}, spring.parameters, ensemble);
  trained.save(directory / "spring.bin");
  const auto loaded = art::GpSurrogate::Trained::load(directory / "spring.bin");
  const auto draws = [&](const art::GpSurrogate::Trained& surrogate,
                         const art::Parameters& parameters) {
    return art::BayesianCalibrator{ensemble, surrogate}.calibrate(parameters, spring.table).draws();
  };
  CHECK((draws(loaded, spring.parameters) == draws(trained, spring.parameters)));
  check_error(
      [&] {
        draws(loaded, make_iid_parameters(4, art::Uniform{0, 1}));
      },
      "log fast_flow", "x0");
  const Vector variance = trained.error().variance + trained.error().factor.rowwise().squaredNorm();
  CHECK(trained.diagonal().error().variance.isApprox(variance));
  CHECK(trained.diagonal().error().factor.cols() == 0);
}

TEST_CASE("an ensemble is read from one table, and too few runs are rejected") {
  const TemporaryDirectory directory{"ensemble"};
  std::ofstream{directory / "runs.csv"} << "H2,x1,h1,x0\n1,2,3,4\n5,6,nan,8\n9,10,11,12\n";
  const auto parameters = make_iid_parameters(2, art::Uniform{0, 20});
  const art::Observations table{{.name = "h1", .value = 1}, {.name = "h2", .value = 2}};
  const auto ensemble =
      art::read_ensemble(directory / "runs.csv", directory / "runs.csv", parameters, table);
  CHECK(ensemble.values() == Matrix{{4, 2}, {12, 10}});
  CHECK(ensemble.outputs() == Matrix{{3, 1}, {11, 9}});
  check_error([&] { art::train(art::GpSurrogate{}, parameters, ensemble); }, "at least 16",
              "there are 2");
}

}  // namespace surrogate_test
