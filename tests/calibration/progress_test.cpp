
#include <algorithm>
#include <atomic>
#include <stdexcept>

#include <artesian/artesian.hpp>
#include <artesian/calibration/sampler_driver.hpp>

#include "linear_problem.hpp"

namespace progress_test {

TEST_CASE("after a resume, the remaining time is estimated from the rate since then") {
  const LinearProblem problem;
  const art::BayesianCalibrator calibrator{AnyModel{problem}, art::Glue{{.samples = 20'000}}};
  const TemporaryDirectory directory{"progress"};
  art::Progress last;
  const auto run_until = [&](double fraction) {
    const auto observer = [&](const art::Progress& progress) {
      return (last = progress).share_done < fraction;
    };
    calibrator.calibrate(problem.parameters, problem.table, {1, observer, {directory / "run"}});
    return last.share_done;
  };
  const double first = run_until(0.5);
  const double second = run_until(0.75);
  CHECK(last.seconds_left() / last.seconds == doctest::Approx((1 - second) / (second - first)));
}

TEST_CASE("points that a surrogate excludes are not reported as failures") {
  const art::Parameters parameters = make_iid_parameters(2, art::Uniform{0, 10});
  const art::Observations table{{.value = 0.5, .sd = 1}, {.value = 0.5, .sd = 1}};
  const AnyModel model = [](Theta x, std::span<double> y) {
    if (x[0] > 2) throw std::runtime_error{"too high"};
    std::ranges::copy(x, y.begin());
  };
  const art::Ensemble runs = art::run_design(model, parameters, table, 200);
  art::Progress last;
  const auto posterior = art::BayesianCalibrator{runs, art::GpSurrogate{}}.calibrate(
      parameters, table, {.observer = [&](const art::Progress& progress) { last = progress; }});
  CHECK(posterior.runs().surrogate.failures > 0);
  CHECK(last.failures == 0);
}

TEST_CASE("an observer cancels a slow evaluation, and the round then continues to the same draws") {
  const art::Target target{make_iid_parameters(2, art::Normal{0, 1})};
  const auto run = [&](art::Index thread_count, art::Index stop_count) {
    art::detail::SamplerDriver driver{art::DreamZs{}.start(target, 1), 1};
    std::atomic<art::Index> call_count = 0;
    std::atomic<bool> is_blocked = false;
    const art::Observer observer = [&](const art::Progress&) { return !is_blocked; };
    const auto evaluate = [&](art::Evaluation& evaluation, art::Index /*worker*/) {
      if (++call_count == 1000 && stop_count > 0) is_blocked = true;
      while (is_blocked) art::detail::CancellationScope::check();  // Only a cancellation ends it.
      evaluation.log_likelihood = -evaluation.point.squaredNorm();
    };
    art::detail::ProgressReporter reporter{observer, {}};
    const art::Threads threads{thread_count};
    while (!driver.run_rounds(evaluate, threads, reporter, false, true)) {
      --stop_count;
      call_count = 0;
      is_blocked = false;
    }
    CHECK(stop_count == 0);
    return driver.draws().chains.back().back().point;
  };
  const art::Vector expected = run(1, 0);
  // With 20 threads, there are more workers than tasks.
  for (const art::Index thread_count : {1, 2, 20}) CHECK(run(thread_count, 2) == expected);
}

}  // namespace progress_test
