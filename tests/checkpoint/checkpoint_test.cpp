#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include <sys/resource.h>
#include <unistd.h>

#include <artesian/checkpoint/run_log.hpp>

#include "calibration/resumable.hpp"
#include "child_process.hpp"

namespace checkpoint_test {

using art::Index;
using Outputs = std::span<double>;
namespace fs = std::filesystem;

const art::DreamZs fast_sampler{{.stop = {.rhat = 1.1, .ess = 100}}};

void check_identical(const art::Posterior& resumed, const art::Posterior& uninterrupted) {
  CHECK((resumed.draws() == uninterrupted.draws()));
  CHECK((resumed.log_likelihood() == uninterrupted.log_likelihood()));
  CHECK(art::detail::concat(resumed.summary()) == art::detail::concat(uninterrupted.summary()));
  CHECK(std::ranges::equal(resumed.draws_with_outputs(), uninterrupted.draws_with_outputs(), {},
                           &art::Draw::outputs, &art::Draw::outputs));
}

art::Observer make_stopping_observer(int round_count) {
  return [round_count](const art::Progress&) mutable { return --round_count > 0; };
}

TEST_CASE("stopped after every round, each sampler is bit-identical to an uninterrupted run") {
  for (const auto& entry : make_all_resumables()) {
    CAPTURE(entry.first);
    const TemporaryDirectory directory{"stopped"};

    for (Index attempt = 0;; ++attempt) {
      bool finished = false;
      const art::Observer observer =
          [&, should_continue = make_stopping_observer(1)](const art::Progress& progress) {
            finished = progress.finished;
            return should_continue(progress);
          };
      const auto posterior = entry.second({1, observer, {directory / "run"}}, 1 + attempt % 3);
      if (!finished) continue;
      CHECK(attempt > 1);
      check_identical(posterior, entry.second({}, 1));
      break;
    }
  }
}

TEST_CASE("killed at 50 random times, each sampler is bit-identical to an uninterrupted run") {
  art::Random random{1, "moments"};
  for (const auto& entry : make_all_resumables()) {
    CAPTURE(entry.first);
    const TemporaryDirectory directory{"killed"};
    const art::Posterior uninterrupted = entry.second({}, 1);
    const auto finish = [&] {
      check_identical(entry.second({.checkpoint = {directory / "run"}}, 2), uninterrupted);
      fs::remove_all(directory / "run");
    };
    // Attempts that save after every round alternate with ones that rely on the run log.
    for (int kill_count = 0; kill_count < 50;) {
      const art::CheckpointOptions options{
          .folder = directory / "run", .seconds = kill_count % 2 == 0 ? 0.0 : 30, .slow_run = 0};
      const int status =
          run_in_child([&] { entry.second({.checkpoint = options}, 1 + kill_count % 3); },
                       random.uniform(0, entry.first == "surrogate" ? 0.1 : 0.02));
      REQUIRE(status <= 0);
      if (status == 0) finish();
      if (status < 0) ++kill_count;
    }
    finish();
  }
}

/// The linear problem. It counts its runs, and ends the calibration with an error at one of them.
struct CountingModel {
  LinearProblem problem = {};
  Index runs = 0;
  Index fatal_run_index = -1;
  bool is_checked = true;  // If not, no run is repeated to test the model.

  art::Stochastic<AnyModel> model() {
    const AnyModel counted = [this](Theta theta, Outputs outputs) {
      if (runs == fatal_run_index) throw art::Error{"the power failed"};
      ++runs;
      problem(theta, outputs);
    };
    return {counted, !is_checked};
  }

  template <class... Policies>
  art::Posterior run(const art::RunOptions& options, Policies... policies) {
    return art::BayesianCalibrator{model(), policies...}.calibrate(problem.parameters,
                                                                   problem.table, options);
  }
};

/// A user's sampler, with no saved state: independent draws of the prior, in one round.
struct ImportanceSampler {
  struct Run {
    art::Target target;
    std::vector<art::Draw> samples = {};

    static Index task_count() { return 1; }
    art::SamplerTask make_task(Index /*task_index*/) {
      art::Random random{1, "importance"};
      for (int i = 0; i < 300; ++i) {
        art::Evaluation evaluation{target.prior.draw(random)};
        co_yield evaluation;
        samples.push_back({evaluation.point, evaluation.log_likelihood});
      }
    }
    static void synchronize(const art::ExecutorRef& /*executor*/) {}
    bool finished() const { return !samples.empty(); }
    static art::Status status() { return {}; }
    art::Draws draws() const { return {.chains = {samples}, .ending = art::Ending::complete}; }
  };
  static Run start(const art::Target& target, std::uint64_t /*seed*/) { return {target}; }
};

TEST_CASE("no stored run is repeated, in a design, in chains or by a user-defined sampler") {
  const auto check = [](auto... policies) {
    const TemporaryDirectory directory{"slow"};
    const art::RunOptions options{.checkpoint = {.folder = directory / "run", .slow_run = 0}};
    CountingModel counted{.is_checked = false};
    for (const Index fatal_run_index : {7, 31, 32, 77}) {
      counted.fatal_run_index = fatal_run_index;
      check_error([&] { counted.run(options, policies...); }, "power failed");
    }
    counted.fatal_run_index = -1;
    const auto posterior = counted.run(options, policies...);
    check_identical(counted.run(options, policies...), posterior);
    CHECK(counted.runs == posterior.model_runs().runs);
    check_identical(posterior, counted.run({}, policies...));
  };
  check(fast_sampler);
  check(fast_sampler, art::GpSurrogate{{.checks = 64}});
  check(fast_sampler, art::GpSurrogate{{.in_flight = 12}});
  check(ImportanceSampler{});
}

TEST_CASE("no stored run is repeated by ask and tell, run_design or a scenario") {
  const TemporaryDirectory directory{"others"};
  CountingModel counted{.is_checked = false};
  const LinearProblem& problem = counted.problem;
  const art::BayesianCalibrator calibrator{counted.model(), fast_sampler};
  const auto check_resume = [&](const std::string& name,
                                const std::function<Index(const art::CheckpointOptions&)>& action) {
    counted.runs = 0;
    counted.fatal_run_index = 45;
    check_error([&] { action({.folder = directory / name, .slow_run = 0}); }, "power failed");
    counted.fatal_run_index = -1;
    const Index expected_run_count = action({.folder = directory / name, .slow_run = 0});
    CHECK(counted.runs == expected_run_count);
  };
  const auto posterior = calibrator.calibrate(problem.parameters, problem.table);
  check_resume("host", [&](const art::CheckpointOptions& checkpoint) {
    auto calibration = calibrator.start(problem.parameters, problem.table, 1, checkpoint);
    std::vector<double> outputs(LinearProblem::rows);
    for (auto runs = calibration.ask(); !runs.empty(); runs = calibration.ask()) {
      for (const art::ModelRun& run : runs) {
        counted.model()(run.theta, outputs);
        calibration.tell(run.id, outputs);
      }
    }
    check_identical(calibration.posterior(), posterior);
    return posterior.model_runs().runs;
  });
  check_resume("design", [&](const art::CheckpointOptions& checkpoint) {
    return art::run_design(counted.model(), problem.parameters, problem.table, 300, {},
                           {.checkpoint = checkpoint})
        .size();
  });
  check_resume("scenario", [&](const art::CheckpointOptions& checkpoint) {
    return calibrator
        .predict(posterior, counted.model(), problem.table,
                 {.draws = 100, .checkpoint = checkpoint})
        .model_runs()
        .runs;
  });
}

TEST_CASE("a finished run is extended by stricter targets or a larger budget") {
  const TemporaryDirectory directory{"extended"};
  const art::RunOptions options{.checkpoint = {.folder = directory / "run", .slow_run = 0}};
  CountingModel counted{.is_checked = false};
  const auto run = [&](double ess, Index budget) {
    return counted.run(options, art::DreamZs{{.stop = {.ess = ess, .max_evaluations = budget}}});
  };
  CHECK(run(3000, 2000).ending() == art::Ending::budget);
  CHECK(run(500, 1'000'000).converged());
  const auto longer = run(20'000, 1'000'000);
  CHECK(longer.summary().min_ess() >= 20'000);
  CHECK(counted.runs == longer.model_runs().runs);
  LinearProblem::check(longer, counted.problem.posterior());
  check_error([&] { run(500, 2000); }, "max_evaluations was 1000000");

  const art::GpSurrogate surrogate{{.runs = 90, .refinements = 1, .checks = 8}};
  counted.run({.checkpoint = {directory / "surrogate"}}, surrogate, fast_sampler);
  const auto extended = counted.run({.checkpoint = {directory / "surrogate"}}, surrogate,
                                    art::DreamZs{{.stop = {.ess = 2000}}});
  CHECK(extended.summary().min_ess() >= 2000);
  CHECK(extended.surrogate().passed);
  check_error(
      [&] {
        counted.run({.checkpoint = {directory / "surrogate"}},
                    art::GpSurrogate{surrogate.options(), {.clusters = 2}}, fast_sampler);
      },
      "the emulator was");
}

TEST_CASE(
    "a resume with a changed input is rejected by name, and leaves the checkpoint unchanged") {
  const TemporaryDirectory directory{"rejected"};
  const art::RunOptions options{.checkpoint = {directory / "run"}};
  const auto posterior = CountingModel{}.run(options, fast_sampler);
  const auto make_changed_run = [&](const std::function<void(LinearProblem&)>& change) {
    return [&, change] {
      CountingModel counted;
      change(counted.problem);
      counted.run(options, fast_sampler);
    };
  };
  check_error(make_changed_run([](LinearProblem& problem) {
                problem.parameters = make_iid_parameters(3, art::Normal{0, 2});
              }),
              "parameter 1 was 'x0'", "0.67448975", "1.3489795");
  check_error(make_changed_run([](LinearProblem& problem) { problem = LinearProblem{2}; }),
              "observation 1 was", "sd 0.2", "sd 0.4");
  check_error(make_changed_run([](LinearProblem& problem) { problem.design(5, 1) = 0; }),
              "model or its input has changed", "output 6");
  check_error(
      [&] {
        CountingModel{}.run({2, {}, options.checkpoint}, fast_sampler);
      },
      "the seed was 1; now it is 2");
  check_error(
      [&] {
        CountingModel{}.run({.checkpoint = {.folder = directory / "run", .model = "v2"}},
                            fast_sampler);
      },
      "the model was ''", "'v2'");
  check_error(
      [&] {
        CountingModel{}.run(options, fast_sampler,
                            art::GaussianLikelihood{art::NoiseLevel::inferred});
      },
      "'nugget'");
  check_error([&] { CountingModel{}.run(options, fast_sampler, art::InverseErrorVariance{}); },
              "the likelihood");
  check_error([&] { CountingModel{}.run(options, art::Glue{}); },
              "the sampler was DreamZs, and is now Glue");
  check_error([&] { CountingModel{}.run(options, art::DreamZs{{.chains = 4}}); },
              "chains was 8, and is now 4");
  check_error([&] { CountingModel{}.run(options, fast_sampler, art::GpSurrogate{}); },
              "the surrogate was none");
  check_identical(CountingModel{}.run(options, fast_sampler), posterior);
}

TEST_CASE("a second process on the same directory is rejected") {
  const TemporaryDirectory directory{"locked"};
  CountingModel counted;
  const auto first = art::BayesianCalibrator{counted.model(), fast_sampler}.start(
      counted.problem.parameters, counted.problem.table, 1, {directory / "run"});
  const auto second = [&] { counted.run({.checkpoint = {directory / "run"}}, fast_sampler); };
  CHECK(run_in_child(second) == 1);
  check_error(second, "in use by another calibration");
}

TEST_CASE("a full disk or a damaged state gives an error, and the previous state still resumes") {
  const TemporaryDirectory directory{"damaged"};
  const auto uninterrupted = CountingModel{}.run({}, fast_sampler);
  for (const double slow_run : {0.0, 1.0}) {
    const art::RunOptions options{.checkpoint = {.folder = directory / "run",
                                                 .seconds = slow_run > 0 ? 0.0 : 30,
                                                 .slow_run = slow_run}};
    const auto run_with_file_size_limit = [&] {
      std::signal(SIGXFSZ, SIG_IGN);
      const rlimit limit{100'000, 100'000};
      setrlimit(RLIMIT_FSIZE, &limit);
      try {
        CountingModel{}.run(options, fast_sampler);
      } catch (const art::Error& error) {
        if (std::string_view{error.what()}.starts_with("cannot write")) _exit(7);
      }
    };
    CHECK(run_in_child(run_with_file_size_limit) == 7);
    CountingModel{}.run({1, make_stopping_observer(2), options.checkpoint}, fast_sampler);
    fs::resize_file(directory / "run/stage-1", 1000);
    check_error([&] { CountingModel{}.run(options, fast_sampler); }, "stage-1 is damaged",
                "Remove it");
    fs::remove(directory / "run/stage-1");
    check_identical(CountingModel{}.run(options, fast_sampler), uninterrupted);
    fs::remove_all(directory / "run");
  }
}

TEST_CASE("a truncated run log gives its complete records, and any changed byte is detected") {
  using art::detail::FinishedRun;
  std::string log = art::detail::encode_run_log_header();
  std::vector<std::size_t> ends{log.size()};
  for (const FinishedRun& run : {FinishedRun{{1, 2}, 0, art::Vector::Ones(2), art::Vector::Zero(3)},
                                 FinishedRun{{1, 3}, 1, art::Vector::Zero(2), {}, "dry"}}) {
    ends.push_back((log += art::detail::encode_run_log_record(run)).size());
  }
  for (std::size_t size = 0; size <= log.size(); ++size) {
    std::vector<FinishedRun> runs;
    const auto parse = [&] { return art::detail::parse_run_log(log.substr(0, size), "log", runs); };
    if (size < ends[0]) {
      check_error(parse, "log is");
      continue;
    }
    const auto last_complete_end = std::ranges::upper_bound(ends, size) - 1;
    CHECK(parse() == *last_complete_end);
    CHECK(std::ssize(runs) == last_complete_end - ends.begin());
  }
  for (std::size_t i = 0; i < log.size(); ++i) {
    std::string changed = log;
    changed[i] = static_cast<char>(changed[i] ^ 0x10);
    std::vector<FinishedRun> runs;
    check_error([&] { art::detail::parse_run_log(changed, "log", runs); }, "log");
  }
}

}  // namespace checkpoint_test
