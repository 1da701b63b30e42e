#include <artesian/execution/serial.hpp>
#include <artesian/sampler/mcmc/schedule.hpp>

#include "test_support.hpp"

namespace schedule_test {

using art::Ending;
using art::detail::Schedule;

/// At step 2,000, with 1,000 steps of draws.
Schedule make_schedule(double seconds_per_step) {
  Schedule schedule{{}, 8, 10, seconds_per_step};
  schedule.step = 1000;
  schedule.begin_window(Schedule::Phase::sampling);
  schedule.step = 2000;
  return schedule;
}

/// Returns whether the draws were discarded.
bool check_at_next_step(Schedule& schedule, art::detail::ConvergenceStatistics statistics) {
  schedule.step = std::max(schedule.step, schedule.next_check);
  schedule.convergence = statistics;
  return schedule.apply_stopping_rule();
}

TEST_CASE("the targets must hold at both ends of a confirmation segment") {
  Schedule schedule = make_schedule(1e-5);
  CHECK(!check_at_next_step(schedule, {1.005, 500}));
  CHECK((schedule.ending == Ending::stopped && schedule.next_check == 2300));
  check_at_next_step(schedule, {1.005, 399});
  check_at_next_step(schedule, {1.005, 500});
  CHECK(schedule.ending == Ending::stopped);
  check_at_next_step(schedule, {1.005, 500});
  CHECK(schedule.ending == Ending::converged);
}

TEST_CASE("under a heavy tail a longer segment replaces the draws, once, if the model is fast") {
  Schedule fast = make_schedule(1e-5);
  CHECK(check_at_next_step(fast, {1.005, 500, 3}));
  CHECK((fast.window_start == 2000 && fast.next_check > 4500));
  check_at_next_step(fast, {1.02, 500, 3});
  CHECK(!check_at_next_step(fast, {1.005, 500, 3}));

  Schedule slow = make_schedule(1);
  CHECK(!check_at_next_step(slow, {1.005, 500, 3}));
  CHECK(slow.next_check == 2300);
}

TEST_CASE("the ESS of a stopping rule covers a tail or a scale that mixes slowly") {
  const art::Parameters prior{{"x", art::Normal{0, 1}}};
  const auto compute_ess = [&](double log_scale_sd) {
    std::vector<art::detail::Chain> chains;
    art::Random random{1, "schedule test"};
    for (art::Index index = 0; index < 8; ++index) {
      chains.push_back({index, random, {2048, {2}, 1}});
      for (int block = 0; block < 10; ++block) {
        const double scale = std::exp(log_scale_sd * random.normal());
        for (int i = 0; i < 100; ++i)
          chains.back().history.record(1, {art::Vector{{scale * random.normal()}}});
      }
    }
    return art::detail::compute_convergence(chains, prior, art::Vector::Ones(2), {.rhat = 2},
                                            art::Serial{})
        .ess;
  };
  CHECK(compute_ess(0) > 6000);
  CHECK(compute_ess(0.5) < 400);  // The signs are independent, so the bulk ESS is still 8,000.
}

}  // namespace schedule_test
