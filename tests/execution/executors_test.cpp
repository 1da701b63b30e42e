#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include <artesian/execution/processes.hpp>
#include <artesian/execution/worker_process.hpp>

#include "execution/descendant_monitor.hpp"
#include "execution/studies.hpp"

namespace executors_test {

using art::Index;
using studies::make_observations;
using studies::make_parameters;
using Outputs = std::span<double>;

template <class Simulator>
void run_and_tell(auto& calibration, Simulator simulator, const art::ModelRun& run) {
  Index level = 0;
  art::detail::for_each_level(simulator, [&](auto& model, const art::LevelOptions& options) {
    if (level++ != run.level) return;
    std::vector<double> outputs(options.rows.empty() ? 6 : options.rows.size());
    try {
      model(run.theta, outputs);
    } catch (const std::runtime_error& failure) {
      return calibration.tell_failure(run.id, failure.what());
    }
    calibration.tell(run.id, outputs);
  });
}

TEST_CASE("every sampler and phase gives the same bits on threads, on processes and to a host") {
  std::set<std::string> phases;
  const art::Threads threads{3};  // Alive while the processes fork.
  const art::Processes processes{2};
  studies::for_each_study([&](const auto& calibrator, const auto& simulator) {
    const auto calibrate_on = [&](const art::ExecutorRef& executor) {
      return calibrator.calibrate(make_parameters(), make_observations(), {.seed = 3}, executor);
    };
    const art::Posterior serial = calibrate_on(art::Serial{});
    CHECK(serial.runs().levels.front().failures > 0);
    studies::check_identical(calibrate_on(threads), serial);
    studies::check_identical(calibrate_on(processes), serial);

    // The host answers in a random order, and only some of the runs before it asks again.
    art::Random random{1, "order"};
    auto calibration = calibrator.start(make_parameters(), make_observations(), 3);
    for (auto runs = calibration.ask(threads); !runs.empty(); runs = calibration.ask(threads)) {
      phases.emplace(calibration.status().phase);
      std::shuffle(runs.begin(), runs.end(), random);
      runs.resize((runs.size() + 1) / 2);
      for (const art::ModelRun& run : runs) run_and_tell(calibration, simulator, run);
    }
    CHECK(calibration.finished());
    studies::check_identical(calibration.posterior(), serial);
  });
  for (const std::string phase : {"design", "refinement", "checking the surrogate"})
    CHECK_MESSAGE(phases.contains(phase), phase);
  CHECK(studies::compute_forecast(studies::make_decay_model(1), processes) ==
        studies::compute_forecast(studies::make_decay_model(1), art::Serial{}));
  CHECK(has_no_child_processes());
}

TEST_CASE("a host's invalid calls throw and change nothing, and run() completes the calibration") {
  studies::Model model = studies::make_decay_model();
  const art::BayesianCalibrator calibrator{model, art::DreamZs{{.stop = studies::loose_stopping}}};
  auto calibration = calibrator.start(make_parameters(), make_observations());
  const art::ModelRun run = calibration.ask().front();
  check_error([&] { calibration.tell(run.id, std::vector<double>(5)); }, "5 outputs", "6 rows");
  check_error([&] { calibration.tell_failure(run.id + 10'000, "no"); }, "not asked for");
  run_and_tell(calibration, model, run);
  check_error([&] { run_and_tell(calibration, model, run); }, "told already");
  calibration.run(model, {}, art::Processes{2});
  studies::check_identical(calibration.posterior(),
                           calibrator.calibrate(make_parameters(), make_observations()));
  check_error([] { art::HostModel{}({}, {}); }, "ask and tell");
}

// Depends on the parameters alone, and is below 4 for a fifth of them.
int select_outcome(Theta theta) { return static_cast<int>(std::fmod(theta[0] * 1e7, 20)); }

void hang() {
  while (true) ::pause();
}

void unreliable_model(Theta theta, Outputs simulated) {
  if (select_outcome(theta) == 0) std::raise(SIGSEGV);
  if (select_outcome(theta) == 1) std::exit(theta[1] < 1 ? 0 : 2);  // NOLINT(concurrency-mt-unsafe)
  if (select_outcome(theta) == 2) std::abort();
  studies::make_decay_model()(theta, simulated);
  if (select_outcome(theta) == 3) simulated[2] = art::infinity;
}

TEST_CASE("a model that crashes, exits or gives infinity in a fifth of its runs loses only those") {
  const studies::Model throwing_model = [](Theta theta, Outputs simulated) {
    if (select_outcome(theta) < 4) throw std::runtime_error{"failed"};
    studies::make_decay_model()(theta, simulated);
  };
  const auto calibrate = [](const studies::Model& model, const art::ExecutorRef& executor) {
    return art::BayesianCalibrator{model, art::DreamZs{{.stop = studies::loose_stopping}}}
        .calibrate(make_parameters(), make_observations(), {}, executor);
  };
  DescendantMonitor monitor;
  const art::Posterior actual = calibrate(unreliable_model, art::Processes{3});
  const art::Posterior serial = calibrate(throwing_model, art::Serial{});
  CHECK((actual.draws() == serial.draws()));
  CHECK(actual.model_runs().runs == serial.model_runs().runs);
  CHECK(actual.model_runs().failures == serial.model_runs().failures);
  CHECK(6 * actual.model_runs().failures > actual.model_runs().runs);
  CHECK(has_no_child_processes());
  CHECK(monitor.wait_until_all_exited());
}

TEST_CASE("a run that hangs is killed with its children, and the next run has a new process") {
  const studies::Model model = [runs = 0](Theta theta, Outputs simulated) mutable {
    if (theta[0] < 0.4) {
      ::fork();
      hang();
    }
    std::ranges::fill(simulated, ++runs);
  };
  DescendantMonitor monitor;
  const art::Ensemble runs =
      studies::evaluate_design(model, 10, art::Processes{1, {.time_limit = 0.5}});
  CHECK(runs.run_statistics().first_failure == "the run exceeded its time limit of 0.5 s");
  std::vector<double> expected;
  double since_hang = 0;
  for (const art::Vector& point : art::Design{}.points(make_parameters(), 10, 1)) {
    since_hang = point[0] < 0.4 ? 0 : since_hang + 1;
    if (since_hang > 0) expected.push_back(since_hang);
  }
  CHECK(runs.run_statistics().failures == 10 - std::ssize(expected));
  CHECK(std::ranges::equal(runs.outputs().col(0), expected));
  CHECK(monitor.wait_until_all_exited());
}

TEST_CASE("the reason names the signal or the status") {
  const auto get_failure_reason = [](const studies::Model& model) {
    return studies::evaluate_design(model, 2, art::Processes{1}).run_statistics().first_failure;
  };
  CHECK(get_failure_reason([](Theta, Outputs) { std::raise(SIGFPE); }) ==
        "the model crashed with signal 8");
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  CHECK(get_failure_reason([](Theta, Outputs) { std::exit(2); }) ==
        "the model exited with status 2");
}

TEST_CASE("a programming error stops the run, and leaves no process") {
  const art::Processes processes{2};
  check_error([&] { studies::evaluate_design([](Theta, Outputs) {}, 8, processes); },
              "did not set output");
  const art::PerWorker broken{[]() -> studies::Model { throw std::runtime_error{"no licence"}; }};
  check_error(
      [&] {
        art::run_design(broken, make_parameters(), make_observations(), 8, {}, {}, processes);
      },
      "no licence");
  CHECK(has_no_child_processes());
  check_error([] { art::Processes{0}; }, "number of processes is 0");
  check_error([] { art::Processes{1, {.time_limit = -1}}; }, "time_limit is -1");
}

TEST_CASE("a worker's model is made and destroyed in its own process") {
  const TemporaryDirectory directory{"workers"};
  struct Marker {
    std::filesystem::path path;
    void operator()(Theta /*theta*/, Outputs simulated) const {
      std::ranges::fill(simulated, ::getpid());
    }
    ~Marker() { std::ofstream{path} << ::getpid(); }
  };
  const art::PerWorker model{[&] { return Marker{directory / "pid"}; }};
  const auto runs =
      art::run_design(model, make_parameters(), make_observations(), 2, {}, {}, art::Processes{1});
  int pid = 0;
  std::ifstream{directory / "pid"} >> pid;
  CHECK(pid == runs.outputs()(0, 0));
  CHECK(pid != ::getpid());
}

TEST_CASE("workers end when the host is killed during a run") {
  DescendantMonitor monitor;
  auto [host, channel] = art::detail::fork_child([](const art::detail::SocketChannel& test) {
    const auto hanging_model = [&](Theta, Outputs) {
      test.write("!");
      hang();
    };
    studies::evaluate_design(hanging_model, 4, art::Processes{2});
  });
  std::string started(2, ' ');
  CHECK(channel.read(started));
  ::kill(host, SIGKILL);
  art::detail::reap_child(host);
  CHECK(monitor.wait_until_all_exited());
}

}  // namespace executors_test
