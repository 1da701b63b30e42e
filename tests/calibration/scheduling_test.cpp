#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <set>
#include <thread>
#include <vector>

#include <artesian/artesian.hpp>
#include <artesian/execution/processes.hpp>

#include "posterior_checks.hpp"

namespace scheduling_test {

using art::Index;
using namespace std::chrono_literals;

const art::Parameters parameters = make_iid_parameters(2, art::Uniform{0, 2});
const art::Observations table{{.value = 0.5, .sd = 0.05}, {.value = 1.2, .sd = 0.05}};
const art::DreamZs sampler{{.stop = {.rhat = 1.1, .ess = 100}}};

void simulate(Theta theta, std::span<double> outputs) {
  outputs[0] = theta[0] * std::exp(-theta[1]);
  outputs[1] = theta[0] + 0.1 * theta[1];
}

void tell(art::Calibration& calibration, const art::ModelRun& run) {
  std::vector<double> outputs(2);
  simulate(run.theta, outputs);
  calibration.tell(run.id, outputs);
}

/// Waits for up to a minute, and returns the condition.
template <std::predicate Condition>
bool wait_until(const Condition& condition) {
  for (int i = 0; i < 60'000 && !condition(); ++i) std::this_thread::sleep_for(1ms);
  return condition();
}

TEST_CASE("a host gets a run for each free worker, and the draws ignore the order of results") {
  constexpr Index in_flight = 6;
  const art::BayesianCalibrator calibrator{simulate, art::GpSurrogate{{.in_flight = in_flight}},
                                           sampler};
  art::Calibration calibration = calibrator.start(parameters, table);
  art::Random random{1, "order"};
  std::vector<art::ModelRun> running;
  std::set<Index> ids;
  while (true) {
    while (const auto run = calibration.ask_next()) {
      running.push_back(*run);
      REQUIRE(ids.insert(run->id).second);
    }
    if (running.empty()) break;
    REQUIRE(std::ssize(running) <= in_flight);
    // The first run stays unfinished while 20 others are made.
    if (ids.size() < 20) REQUIRE(std::ssize(running) == in_flight);
    const Index first = ids.size() < 20 ? 1 : 0;
    const auto next = running.begin() + first + random.index(std::ssize(running) - first);
    tell(calibration, *next);
    running.erase(next);
  }
  REQUIRE(calibration.finished());
  const art::Posterior expected = calibrator.calibrate(parameters, table);
  CHECK((calibration.posterior().draws() == expected.draws()));
  CHECK((calibrator.calibrate(parameters, table, {}, art::Threads{9}).draws() == expected.draws()));
}

TEST_CASE("a design continues past a slow run, and reports on the calling thread") {
  constexpr Index run_count = 700;
  std::atomic<Index> started_count = 0;
  const AnyModel model = [&](Theta theta, std::span<double> outputs) {
    if (started_count++ == 0) CHECK(wait_until([&] { return started_count >= run_count; }));
    simulate(theta, outputs);
  };
  const art::Observer observer = [caller = std::this_thread::get_id()](const art::Progress&) {
    CHECK(std::this_thread::get_id() == caller);
  };
  const art::Ensemble runs =
      art::run_design(model, parameters, table, run_count, {}, {1, observer}, art::Threads{3});
  CHECK(runs.outputs() == art::run_design(simulate, parameters, table, run_count).outputs());
}

TEST_CASE("a host's overdue run is dropped and counted, and a resume repeats that choice") {
  const TemporaryDirectory directory{"overdue"};
  const art::BayesianCalibrator calibrator{simulate, art::GpSurrogate{{.overdue = 3}}, sampler};
  const art::CheckpointOptions checkpoint{.folder = directory / "run", .slow_run = 0};
  {
    art::Calibration calibration = calibrator.start(parameters, table, 1, checkpoint);
    const std::vector<art::ModelRun> runs = calibration.ask();
    for (const art::ModelRun& run : std::span{runs}.subspan(1)) tell(calibration, run);
    REQUIRE(wait_until([&] { return calibration.ask().front().id != runs.front().id; }));
    tell(calibration, runs.front());
    check_error([&] { tell(calibration, runs.front()); }, "told already");
  }
  const art::Posterior resumed =
      calibrator.calibrate(parameters, table, {.checkpoint = checkpoint});
  CHECK(resumed.surrogate().overdue_count == 1);
  CHECK(resumed.model_runs().failures == 0);
  CHECK(has_note(resumed, "went on without 1 overdue run"));
  CHECK(resumed.summary().trustworthy());
}

TEST_CASE("an overdue run in a worker process is killed") {
  const art::BayesianCalibrator first{simulate, art::GpSurrogate{}};
  const std::vector<double> hanging = first.start(parameters, table).ask().front().theta;
  const AnyModel model = [&](Theta theta, std::span<double> outputs) {
    if (std::ranges::equal(theta, hanging)) std::this_thread::sleep_for(1h);
    simulate(theta, outputs);
  };
  const art::BayesianCalibrator calibrator{model, art::GpSurrogate{{.overdue = 200}}, sampler};
  const art::Posterior posterior = calibrator.calibrate(parameters, table, {}, art::Processes{3});
  CHECK(posterior.surrogate().overdue_count >= 1);
  CHECK(posterior.model_runs().failures == 0);
}

}  // namespace scheduling_test
