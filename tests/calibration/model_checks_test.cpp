// Models that are constant, unrepeatable or changed since a checkpoint, and suspect inputs.

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include <artesian/calibration/checks/group_names.hpp>

#include "resumable.hpp"

namespace model_checks_test {

using art::Index;
using Outputs = std::span<double>;

const LinearProblem problem;
const art::DreamZs fast_sampler{{.stop = {.rhat = 1.1, .ess = 100}}};
const art::GpSurrogate surrogate{{.runs = 90, .refinements = 1, .checks = 8}};

template <class... Policies>
art::Posterior calibrate(const AnyModel& model, const art::RunOptions& options,
                         Policies... policies) {
  return art::BayesianCalibrator{model, policies...}.calibrate(problem.parameters, problem.table,
                                                               options);
}

art::Posterior calibrate_by_ask_and_tell(const AnyModel& model,
                                         const art::CheckpointOptions& checkpoint = {}) {
  auto calibration = art::BayesianCalibrator{model, fast_sampler}.start(
      problem.parameters, problem.table, 1, checkpoint);
  std::vector<double> outputs(LinearProblem::rows);
  while (!calibration.finished()) {
    for (const art::ModelRun& run : calibration.ask()) {
      model(run.theta, outputs);
      calibration.tell(run.id, outputs);
    }
  }
  return calibration.posterior();
}

/// The linear problem plus independent noise, which differs in each run.
AnyModel make_noisy_model(double sd) {
  return [sd, random = std::make_shared<art::Random>(1, "solver")](Theta theta, Outputs outputs) {
    problem(theta, outputs);
    for (double& output : outputs) output += sd * random->normal();
  };
}

TEST_CASE("a model whose outputs ignore all parameters is an error") {
  const AnyModel constant = [](Theta, Outputs outputs) { std::ranges::fill(outputs, 1); };
  const char* message = "no output responds to any parameter";
  check_error([&] { calibrate(constant, {}, fast_sampler); }, message);
  check_error([&] { calibrate(constant, {}, art::Glue{{.samples = 100, .best_share = 0.5}}); },
              message);
  check_error([&] { calibrate(constant, {}, fast_sampler, surrogate); }, message);
  check_error([&] { calibrate_by_ask_and_tell(constant); }, message);
  const auto ensemble = art::run_design(constant, problem.parameters, problem.table, 50);
  check_error([&] { art::train(surrogate, problem.parameters, ensemble); }, message);
}

TEST_CASE("a parameter that changes no output is named, and one with a weak effect is not") {
  const auto make_model = [](double effect) -> AnyModel {
    return [effect](Theta theta, Outputs outputs) {
      problem(std::vector{theta[0], theta[1], effect * theta[2]}, outputs);
    };
  };
  const char* note = "No output moved when 'x2' was changed";
  CHECK(has_note(calibrate(make_model(0), {}, fast_sampler), note));
  CHECK(has_note(calibrate(make_model(0), {}, fast_sampler, surrogate), note));
  CHECK(has_note(calibrate(make_model(0), {}, art::Glue{{.samples = 3000, .best_share = 0.02}}),
                 note));
  CHECK(has_note(calibrate_by_ask_and_tell(make_model(0)), note));
  CHECK(!has_note(calibrate(make_model(1e-6), {}, fast_sampler), "No output moved"));
}

/// The linear problem. It requests the response check, and records the values of each run.
struct RecordingModel {
  std::vector<art::Vector> thetas;

  static std::vector<std::string> parameter_names() { return problem.parameters.names(); }
  static std::string no_response_advice() { return "Check the input file."; }

  void operator()(Theta theta, Outputs outputs) {
    thetas.emplace_back(art::detail::as_vector(theta));
    problem(theta, outputs);
  }
};

TEST_CASE("the response check precedes the first round, and a resume does not repeat it") {
  const TemporaryDirectory directory{"response"};
  RecordingModel model;
  const auto run_one_round = [&] {
    model.thetas.clear();
    art::BayesianCalibrator{std::ref(model), fast_sampler}.calibrate(
        problem.parameters, problem.table,
        {1, [](const art::Progress&) { return false; }, {directory / "run"}});
  };
  run_one_round();
  const art::Vector base = model.thetas.at(0);
  for (std::size_t i = 1; i <= 3; ++i)
    CHECK((model.thetas.at(i).array() != base.array()).count() == 1);
  run_one_round();
  CHECK(std::ranges::count(model.thetas, base) == 0);
}

TEST_CASE("a model that does not reset its state is stopped within its first 100 runs") {
  Index run_count = 0;
  double storage = 0;
  const AnyModel stateful_model = [&](Theta theta, Outputs outputs) {
    ++run_count;
    problem(theta, outputs);
    for (double& output : outputs) output += storage;
    storage = 0.5 * outputs.back();
  };
  const auto check = [&](const std::function<void()>& action) {
    run_count = 0;
    storage = 0;
    check_error(action, "does not repeat itself", "not reset", "PerWorker", "Stochastic");
    CHECK(run_count < 100);
  };
  check([&] { calibrate(stateful_model, {}, art::DreamZs{}); });
  check([&] { calibrate(stateful_model, {}, fast_sampler, surrogate); });
  check([&] {
    calibrate(stateful_model, {}, art::Glue{}, art::InverseErrorVariance{{.shape = 20}});
  });
  check([&] { calibrate_by_ask_and_tell(stateful_model); });
  check([&] { art::run_design(stateful_model, problem.parameters, problem.table, 500); });
  const art::BayesianCalibrator calibrator{AnyModel{problem}, fast_sampler};
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  check([&] { calibrator.predict(posterior, stateful_model, problem.table); });
}

TEST_CASE("a simulator that threads share is an error") {
  std::array<std::atomic<double>, 3> shared_parameters{};
  const AnyModel shared = [&](Theta theta, Outputs outputs) {
    std::ranges::copy(theta, shared_parameters.begin());
    std::this_thread::sleep_for(std::chrono::microseconds{200});
    problem(std::vector<double>(shared_parameters.begin(), shared_parameters.end()), outputs);
  };
  const art::BayesianCalibrator calibrator{shared, art::DreamZs{}};
  check_error([&] { calibrator.calibrate(problem.parameters, problem.table, {}, art::Threads{4}); },
              "threads share one simulator");
  const std::function<double(Theta)> density = [&](Theta theta) {
    std::vector<double> outputs(LinearProblem::rows);
    shared(theta, outputs);
    return -100 * outputs[0] * outputs[0];
  };
  const art::Glue glue{{.samples = 1000}};
  CHECK(has_note(art::sample(problem.parameters, density, glue, {}, art::Threads{4}),
                 "does not repeat itself"));
}

TEST_CASE("negligible solver noise passes, and larger noise passes if it is declared") {
  const auto posterior = calibrate(make_noisy_model(1e-3), {}, art::DreamZs{});
  CHECK(posterior.runs().checks > 0);
  LinearProblem::check(posterior, problem.posterior());

  check_error([&] { calibrate(make_noisy_model(0.1), {}, fast_sampler); },
              "does not repeat itself");
  const art::BayesianCalibrator declared{art::Stochastic{make_noisy_model(0.1)}, art::Glue{}};
  CHECK(declared.calibrate(problem.parameters, problem.table).runs().checks == 0);
}

TEST_CASE("the checks are counted, and add under 1 % to the runs of a long calibration") {
  Index call_count = 0;
  const AnyModel counted = [&](Theta theta, Outputs outputs) {
    ++call_count;
    problem(theta, outputs);
  };
  const art::RunCounts runs = calibrate(counted, {}, art::DreamZs{}).runs();
  CHECK(call_count == runs.model().runs + runs.checks);
  CHECK(100 * runs.checks < runs.model().runs);
}

TEST_CASE("a resume rejects a model that has changed only near the posterior") {
  const art::Vector mode = problem.posterior().mean;
  const AnyModel changed = [&](Theta theta, Outputs outputs) {
    problem(theta, outputs);
    if ((art::detail::as_vector(theta) - mode).norm() < 0.3) outputs[5] += 0.5;
  };
  for (const double slow_run : {0.0, 1.0}) {
    const TemporaryDirectory directory{"changed_model"};
    const auto check = [&](const std::string& name, const auto& run) {
      const art::CheckpointOptions checkpoint{.folder = directory / name, .slow_run = slow_run};
      const art::Posterior first = run(problem, checkpoint);
      check_error([&] { run(changed, checkpoint); }, "model or its input has changed", "output 6");
      CHECK((run(problem, checkpoint).draws() == first.draws()));
    };
    check("chains", [](const AnyModel& model, const art::CheckpointOptions& checkpoint) {
      return calibrate(model, {.checkpoint = checkpoint}, fast_sampler);
    });
    check("surrogate", [](const AnyModel& model, const art::CheckpointOptions& checkpoint) {
      return calibrate(model, {.checkpoint = checkpoint}, fast_sampler, surrogate);
    });
    check("host", calibrate_by_ask_and_tell);
  }
}

TEST_CASE("a resume accepts solver noise, and rejects a model that now always fails") {
  const TemporaryDirectory directory{"noisy_model"};
  const art::RunOptions options{.checkpoint = {directory / "run"}};
  const AnyModel noisy = make_noisy_model(1e-4);
  const auto first = calibrate(noisy, options, fast_sampler);
  CHECK((calibrate(noisy, options, fast_sampler).draws() == first.draws()));
  const AnyModel failing = [](Theta, Outputs) { throw std::runtime_error{"no input file"}; };
  check_error([&] { calibrate(failing, options, fast_sampler); }, "now fails", "no input file");
}

TEST_CASE("a resume rejects a changed design model and a changed density") {
  const TemporaryDirectory directory{"changed_design"};
  const auto run_design = [&](const AnyModel& model) {
    art::run_design(model, problem.parameters, problem.table, 30, {},
                    {.checkpoint = {.folder = directory / "design", .slow_run = 0}});
  };
  run_design(problem);
  check_error([&] { run_design(LinearProblem{2}); }, "has changed");

  const auto sample = [&](double mean) {
    const std::function<double(Theta)> density = [mean](Theta x) {
      return -std::pow(x[0] - mean, 2);
    };
    art::sample(problem.parameters, density, fast_sampler, {.checkpoint = {directory / "density"}});
  };
  sample(0);
  sample(0);
  check_error([&] { sample(1); }, "log-likelihood of a stored draw has changed");
}

TEST_CASE("an informal measure under MCMC is not trustworthy") {
  const auto posterior = calibrate(problem, {}, art::DreamZs{}, art::KlingGupta{});
  CHECK(has_note(posterior, "WARNING: This is no posterior"));
  CHECK(!posterior.summary().trustworthy());
  CHECK(
      !has_note(calibrate(problem, {}, art::Glue{}, art::InverseErrorVariance{}), "no posterior"));
}

TEST_CASE("a mistyped group is reported, and numbered groups are not") {
  const auto table = art::read_observations(ARTESIAN_TEST_DIR "/cases/tables/mistyped_group.csv");
  const AnyModel constant_model = [](Theta theta, Outputs outputs) {
    std::ranges::fill(outputs, theta[0]);
  };
  const auto posterior = art::BayesianCalibrator{constant_model, fast_sampler}.calibrate(
      make_iid_parameters(1, art::Uniform{90, 110}), table);
  CHECK(has_note(posterior, "Group 'heda' (2 rows) may be a misspelling of 'head' (28 rows)"));
  for (const char* typo : {"hed", "heads", "haed", "hexd"})
    CHECK(art::detail::differ_by_typo(typo, "head"));
  CHECK(!art::detail::differ_by_typo("well1", "well2"));
  CHECK(!art::detail::differ_by_typo("flow", "head"));
}

TEST_CASE("an inequality restricts only the outputs beyond its limit") {
  // x ~ N(0, 1) with x <= 0.5 within 0.01: a truncated normal, to first order in that sd.
  const art::Observations table{{.value = 0.5, .sd = 0.01, .at_most = 0.5},
                                {.value = 0, .sd = 1, .at_least = -100, .at_most = 100}};
  const AnyModel constant_model = [](Theta theta, Outputs outputs) {
    std::ranges::fill(outputs, theta[0]);
  };
  const art::BayesianCalibrator calibrator{constant_model, art::DreamZs{{.stop = {.ess = 2000}}}};
  const auto posterior = calibrator.calibrate(make_iid_parameters(1, art::Normal{0, 1}), table);
  check_moments(posterior, 0, -0.5027, 0.7000);
  CHECK(calibrator.predict(posterior, {.fitted_too = true}).mean()[0] ==
        doctest::Approx(-0.5).epsilon(0.06));
  check_error([] { art::Observations{{.value = 1, .at_least = 2, .at_most = 1}}; },
              "at_least 2 above at_most 1");
}

}  // namespace model_checks_test
