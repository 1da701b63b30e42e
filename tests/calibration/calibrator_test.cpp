#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <mutex>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <artesian/artesian.hpp>

#include "linear_problem.hpp"

namespace calibrator_test {

using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::at;
using doctest::Approx;
using Outputs = std::span<double>;

const art::DreamZs precise_sampler{{.stop = {.ess = 6000}}};
const art::DreamZs fast_sampler{{.stop = {.rhat = 1.2, .ess = 50}}};
const art::GpError default_gp{art::SquaredExponential{}, {.inputs = {"t", art::simulated}}};

/// The closed-form forecast of the held-out rows, for a GP of covariance `gp` and a nugget.
struct ExactForecast {
  LinearProblem::Gaussian theta;
  Vector mean;
  Matrix parameters;
  Matrix structure;
  double noise;

  ExactForecast(const LinearProblem& problem, const Matrix& gp, double nugget)
      : noise{nugget * nugget + LinearProblem::sd * LinearProblem::sd} {
    const Matrix errors = gp.topLeftCorner(32, 32) + noise * Matrix::Identity(32, 32);
    theta = problem.posterior(errors);
    const Matrix gain = errors.llt().solve(gp.topRightCorner(32, 8)).transpose();
    const Matrix slope = problem.design.bottomRows(8) - gain * problem.design.topRows(32);
    mean = slope * theta.mean + gain * problem.observed.head(32);
    parameters = slope * theta.covariance * slope.transpose();
    structure = gp.bottomRightCorner(8, 8) - gain * gp.topRightCorner(32, 8);
  }

  double variance(Index i) const { return parameters(i, i) + structure(i, i) + noise; }

  void check(const art::Forecast& forecast) const {
    const auto interval = forecast.interval(0.9);
    const auto fractions = forecast.variance_decomposition();
    const auto binned = forecast.binned_variance_decomposition(100);
    REQUIRE(forecast.size() == 8);
    for (Index i = 0; i < 8; ++i) {
      const double sd = std::sqrt(variance(i));
      const art::VarianceShares& actual = at(fractions, i);
      CHECK(std::abs(at(forecast.mean(), i) - mean[i]) < 0.1 * sd);
      CHECK(std::abs(at(interval, i).lower - (mean[i] - 1.645 * sd)) < 0.15 * sd);
      CHECK(std::abs(at(interval, i).upper - (mean[i] + 1.645 * sd)) < 0.15 * sd);
      CHECK(actual.variance / variance(i) == Approx(1).epsilon(0.04));
      CHECK(std::abs(actual.parameters - parameters(i, i) / variance(i)) < 0.03);
      CHECK(actual.structure * actual.variance == Approx(structure(i, i)));
      CHECK(actual.measurement * actual.variance == Approx(0.04));
      CHECK(actual.unresolvable * actual.variance == Approx(noise - 0.04));
      CHECK(actual.parameters + actual.structure + actual.unresolvable + actual.measurement ==
            Approx(1));
      CHECK(std::abs(at(binned, i).parameters - actual.parameters) < 0.08);
      CHECK(std::abs(at(binned, i).structure - actual.structure) < 0.08);
    }
    check_joint(forecast);
    check_scores(forecast);
  }

  // The variance of the rows' sum needs all their covariances.
  void check_joint(const art::Forecast& forecast) const {
    const auto& joint = forecast.realisations();
    const Eigen::Map<const Matrix> draws{joint.data(), 8, static_cast<Index>(joint.shape(0))};
    const double sum_variance = (draws.colwise().sum().array() - mean.sum()).square().mean();
    CHECK(sum_variance / (parameters.sum() + structure.sum() + 8 * noise) ==
          Approx(1).epsilon(0.07));
  }

  void check_scores(const art::Forecast& forecast) const {
    const Vector observed = LinearProblem{}.observed.tail(8);
    const Vector error = art::detail::as_vector(forecast.mean()) - observed;
    double crps = 0;
    double coverage = 0;
    for (Index i = 0; i < 8; ++i) {
      const double z = (observed[i] - mean[i]) / std::sqrt(variance(i));
      crps += std::sqrt(variance(i) / std::numbers::pi) / 8 *
              (z * std::erf(z / std::sqrt(2)) * std::sqrt(std::numbers::pi) +
               std::sqrt(2) * std::exp(-z * z / 2) - 1);
      const art::Interval interval = at(forecast.interval(0.5), i);
      coverage += interval.lower < observed[i] && observed[i] < interval.upper ? 0.125 : 0;
    }
    const art::Scores scores = forecast.scores({.level = 0.5});
    CHECK(scores.count == 8);
    CHECK(scores.mean_error == Approx(error.mean()));
    CHECK(scores.mape == Approx(100 * error.cwiseQuotient(observed).cwiseAbs().mean()));
    CHECK(scores.rmse == Approx(error.norm() / std::sqrt(8)));
    CHECK(scores.nse ==
          Approx(1 - error.squaredNorm() / (observed.array() - observed.mean()).square().sum()));
    CHECK(scores.coverage == coverage);
    CHECK(scores.crps / crps == Approx(1).epsilon(0.03));
  }
};

/// A simulator with state, which can be neither copied nor moved.
struct Simulator {
  LinearProblem problem;
  std::mutex in_use;

  void operator()(Theta theta, Outputs simulated) {
    const std::unique_lock lock{in_use, std::try_to_lock};
    if (!lock) throw art::Error{"two workers shared one simulator"};
    problem(theta, simulated);
  }
};

template <class Model>
auto make_calibration_action(Model model) {
  return [=] {
    const LinearProblem problem;
    return art::BayesianCalibrator{model, fast_sampler}.calibrate(problem.parameters,
                                                                  problem.table);
  };
}

TEST_CASE("a linear model with known noise has its closed-form posterior and forecast") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{problem, precise_sampler};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  const ExactForecast exact{problem, Matrix::Zero(40, 40), 0};
  LinearProblem::check(posterior, exact.theta);
  exact.check(calibrator.predict(posterior, {.draws = 2000, .joint = true}));
}

TEST_CASE("a linear model with GP error has its closed-form posterior, forecast and scenario") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{problem, precise_sampler,
                                           art::GaussianLikelihood{art::Fixed{0.1}},
                                           LinearProblem::known_gp()};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  const ExactForecast exact{problem, problem.gp_covariance(), 0.1};
  LinearProblem::check(posterior, exact.theta);
  exact.check(calibrator.predict(posterior, {.draws = 2000, .joint = true}));

  art::Observations scenario_table;
  for (Index i = 32; i < 40; ++i)
    scenario_table.add({.value = problem.observed[i], .covariates = {{"t", problem.time[i]}}});
  const auto scenario_model = [&](Theta theta) -> Vector {
    return problem.design.bottomRows(8) * art::detail::as_vector(theta);
  };
  exact.check(calibrator.predict(posterior, scenario_model, scenario_table,
                                 {.draws = 2000, .joint = true}));
  const art::BayesianCalibrator other{problem, precise_sampler,
                                      art::GaussianLikelihood{art::Fixed{0.3}},
                                      LinearProblem::known_gp()};
  check_error([&] { other.predict(posterior); }, "from other policies", "log-likelihood");
  CHECK(calibrator.predict(posterior, {.fitted_too = true}).scores({.fitted = true}).count == 32);
}

TEST_CASE("the noise of a group without sd is inferred, and matches quadrature") {
  art::Observations table{{.value = 0.1, .sd = 1, .group = "known"}};
  const std::vector<double> values{1.2, -0.7, 2.5, -1.9, 0.3, 0.8};
  for (const double value : values) table.add({.value = value, .group = "unknown"});
  const auto zero_model = [](Theta, Outputs outputs) { std::ranges::fill(outputs, 0); };
  const auto posterior =
      art::BayesianCalibrator{zero_model, precise_sampler,
                              art::GaussianLikelihood{{"unknown", art::Exponential{2}}}}
          .calibrate({}, table);
  REQUIRE(posterior.names() == std::vector<std::string>{"unknown.nugget"});
  double mass = 0;
  double moment = 0;
  for (int i = 1; i < 20'000; ++i) {
    const double sd = i * 0.002;
    const double density =
        std::exp(-sd / 2 - art::detail::as_vector(values).squaredNorm() / (2 * sd * sd)) /
        std::pow(sd, 6);
    mass += density;
    moment += sd * density;
  }
  check_mean(
      posterior, [](Theta x) { return x[0]; }, moment / mass, 0.01);
}

TEST_CASE("the posterior is invariant under a change of units") {
  std::vector<art::Summary> summaries;
  for (const double unit : {1.0, 1024.0}) {
    const LinearProblem problem{unit};
    summaries.push_back(art::BayesianCalibrator{problem, default_gp}
                            .calibrate(problem.parameters, problem.table)
                            .summary());
  }
  for (const auto& [name, unit] :
       {std::pair{"x1", 1.0}, {"se.length", 1.0}, {"se.sd", 1024.0}, {"nugget", 1024.0}}) {
    const art::Estimate& actual = summaries[0][name];
    CHECK(std::abs(summaries[1][name].mean / unit - actual.mean) < 6 * actual.mcse);
  }
}

TEST_CASE(
    "one seed gives the same draws and forecast on 1, 2 and 5 threads, and when the host drives") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{art::PerWorker{[] { return Simulator{}; }}, default_gp,
                                           fast_sampler};
  const auto serial = calibrator.calibrate(problem.parameters, problem.table, {.seed = 5});
  for (const Index count : {1, 2, 5}) {
    const art::Threads threads{count};
    const auto parallel =
        calibrator.calibrate(problem.parameters, problem.table, {.seed = 5}, threads);
    CHECK((parallel.draws() == serial.draws()));
    CHECK(parallel.model_runs().runs == serial.model_runs().runs);
    CHECK(calibrator.predict(parallel, {}, threads).quantile(0.1) ==
          calibrator.predict(serial).quantile(0.1));
  }

  auto calibration = calibrator.start(problem.parameters, problem.table, 5);
  std::vector<double> outputs(40);
  for (auto runs = calibration.ask(); !runs.empty(); runs = calibration.ask()) {
    problem(runs.back().theta, outputs);  // Last first, and one at a time.
    calibration.tell(runs.back().id, outputs);
  }
  CHECK((calibration.posterior().draws() == serial.draws()));
  check_error([&] { calibration.tell(0, outputs); }, "run 0");
}

TEST_CASE("a calibration can be moved while runs are pending, and then finished by run") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{problem, fast_sampler};
  art::Calibration original = calibrator.start(problem.parameters, problem.table);
  const std::vector<art::ModelRun> runs = original.ask();
  art::Calibration moved = std::move(original);
  std::vector<double> outputs(LinearProblem::rows);
  problem(runs.front().theta, outputs);
  moved.tell(runs.front().id, outputs);
  moved.run(problem, {}, art::Serial{});
  CHECK(moved.finished());
  CHECK((moved.posterior().draws() ==
         calibrator.calibrate(problem.parameters, problem.table).draws()));
}

/// A Gaussian density with a variance but no `draw`, which only a forecast would need.
struct DensityOnlyLikelihood {
  static art::NoiseVariance variance(const Vector& /*values*/, const art::Reading& reading,
                                     double /*output*/) {
    return {reading.sd * reading.sd};
  }

  static double log_density(const Vector& /*values*/, std::span<const art::Reading> readings,
                            std::span<const double> outputs) {
    double sum = 0;
    for (std::size_t i = 0; i < readings.size(); ++i)
      sum -= std::pow((readings[i].value - outputs[i]) / readings[i].sd, 2) / 2;
    return sum;
  }

  static DensityOnlyLikelihood bind(art::Binding& /*binding*/) { return {}; }
};

TEST_CASE("a likelihood that cannot be sampled still calibrates") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{problem, precise_sampler, DensityOnlyLikelihood{}};
  LinearProblem::check(calibrator.calibrate(problem.parameters, problem.table),
                       problem.posterior());
}

TEST_CASE("failed runs are counted rejections, with the first reason in the summary") {
  const auto model = [](Theta theta, Outputs outputs) {
    if (theta[0] < -1) throw std::runtime_error{"the solver diverged"};
    outputs[0] = theta[0] < 0 ? art::not_a_number : theta[0];
  };
  const auto posterior = art::BayesianCalibrator{model, precise_sampler}.calibrate(
      {{"k", art::Uniform{-9, 9}}}, {{.name = "w", .value = 0, .sd = 1}});
  check_moments(posterior, 0, std::sqrt(2 / std::numbers::pi), std::sqrt(1 - 2 / std::numbers::pi));
  const art::RunStatistics& run_statistics = posterior.model_runs();
  CHECK(run_statistics.failures > run_statistics.runs / 10);
  CHECK((run_statistics.first_failure == "the solver diverged" ||
         run_statistics.first_failure == "the model gave NaN for observation 'w'"));
  CHECK(art::detail::concat(posterior.summary())
            .find(art::detail::concat(run_statistics.failures,
                                      " failed and were rejected. The first reason: ",
                                      run_statistics.first_failure)) != std::string::npos);
}

TEST_CASE("a programming error in the model stops the calibration") {
  using FillingFunction = std::function<void(Theta, Outputs)>;
  const auto make_filling_model = [](int count) -> FillingFunction {
    return [=](Theta, Outputs outputs) { std::fill_n(outputs.data(), count, 1.0); };
  };
  check_error(make_calibration_action([](Theta) { return std::vector<double>(39); }), "39 outputs",
              "40 rows");
  check_error(make_calibration_action(make_filling_model(39)), "did not set output 40 of 40");
  check_error(make_calibration_action(make_filling_model(45)), "wrote past its 40 outputs");
  check_error(make_calibration_action(
                  FillingFunction{[](Theta, Outputs) { throw std::runtime_error{"no licence"}; }}),
              "no starting point", "no licence");
  check_error(make_calibration_action([](Theta, Outputs) { return false; }), "no starting point",
              "returned false");
}

TEST_CASE("policies that do not match the observations are rejected by name") {
  const LinearProblem problem;
  art::Observations table = problem.table;
  const auto make_start_action = [&](const art::GpErrorOptions& options,
                                     const art::GaussianLikelihood& likelihood = {}) {
    return [=, &table] {
      art::BayesianCalibrator{problem, art::GpError{art::SquaredExponential{}, options}, likelihood}
          .start(problem.parameters, table);
    };
  };
  check_error(make_start_action({.group = "haed", .inputs = {"t"}}), "group 'haed'");
  check_error(make_start_action({.inputs = {"time"}}), "column 'time'", "'t'");
  check_error(make_start_action({}), "no inputs");
  check_error(make_start_action({.inputs = {"t"}}, {{"flow", art::NoiseLevel::known}}),
              "group 'flow'");
  check_error(make_start_action({.inputs = {"t"}}, art::GaussianLikelihood{art::Normal{}}),
              "'nugget'", "negative");
  table.add({.name = "bare", .value = 1});
  check_error(make_start_action({.inputs = {"t"}}), "'bare' has no 't'");
  check_error(make_start_action({.inputs = {art::simulated}},
                                art::GaussianLikelihood{art::NoiseLevel::known}),
              "'bare' needs a positive sd");
  table = {{.sd = 1}};
  check_error(make_start_action({.inputs = {"t"}}), "nothing to fit");

  const art::BayesianCalibrator duplicate_gp{problem, art::GroupErrors{default_gp, default_gp}};
  check_error([&] { duplicate_gp.start(problem.parameters, problem.table); }, "two");
  check_error(
      [&] {
        art::BayesianCalibrator{problem, default_gp}.predict(make_calibration_action(problem)());
      },
      "other policies");
}

TEST_CASE("observations are read from a table") {
  const auto parse_observations = [](const char* text) {
    return art::read_observations(art::parse_table(text, "obs.csv"));
  };
  const art::Observations table = parse_observations(
      "Name;Group;Period;Site;X;Date;Value;SD\n"
      "a;head;Calibration;w1;1,5;1970-01-11;10;0,1\n"
      "b;head;evaluation;w2;;1970-01-12;11;\n"
      "c;gain;calibration;w3;2;1970-01-13;NA;0,2\n");
  CHECK(table.fitted_rows() == std::vector<Index>{0});
  CHECK(table.value(1) == 11);
  CHECK(table.sd(2) == 0.2);
  CHECK(table.covariate("x")[0] == 1.5);
  CHECK(table.covariate("date")[2] == 12);
  CHECK(table.label("site")[1] == "w2");
  CHECK(parse_observations("value,held_out\n1,no\n2,TRUE\n").fitted_rows() ==
        std::vector<Index>{0});
  check_error([&] { parse_observations("value,sd\n1,1\n2,-1\n"); }, "obs.csv, line 3",
              "negative sd");
  check_error([&] { parse_observations("name,value\na,1\nb,inf\n"); }, "line 3", "inf");
  check_error([&] { parse_observations("value,period\n1,calibration\n2,evalution\n"); }, "line 3",
              "evalution");
  check_error([&] { parse_observations("name,head\na,1\n"); }, "'value'");
}

TEST_CASE("CSV output keeps every digit, and escapes names that look like formulas") {
  LinearProblem problem;
  problem.parameters = {
      {"=1+1", art::Normal{}}, {"a,\"b\"", art::Normal{}}, {"Brévenne", art::Normal{}}};
  const art::BayesianCalibrator calibrator{problem, fast_sampler};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  const TemporaryDirectory directory{"csv"};
  art::write_csv(posterior, directory / "draws.csv");
  const art::Table draws = art::read_table(directory / "draws.csv");
  CHECK(draws.names() == std::vector<std::string>{".chain", ".iteration", "'=1+1", "a,\"b\"",
                                                  "Brévenne", "log_likelihood__"});
  const auto length = static_cast<Index>(posterior.draws().shape(1));
  REQUIRE(draws.rows() == 8 * length);
  CHECK(draws.number(length + 2, 0) == 2);
  CHECK(draws.number(length + 2, 4) == posterior.draws()(1, 2, 2));

  const auto forecast = calibrator.predict(posterior);
  art::write_csv(forecast, directory / "forecast.csv");
  CHECK(art::read_table(directory / "forecast.csv").number(7, 6) == forecast.interval()[7].upper);
  check_error([&] { art::write_csv(posterior.summary(), directory / "absent" / "summary.csv"); },
              "cannot write", "absent");
}

}  // namespace calibrator_test
