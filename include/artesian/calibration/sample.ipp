#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/checks/model_change.hpp>
#include <artesian/calibration/checks/repeatability.hpp>
#include <artesian/calibration/sample.hpp>
#include <artesian/calibration/sampler_driver.hpp>
#include <artesian/model/runner.hpp>

namespace artesian::detail {

Posterior sample_density(const Parameters& parameters, const DensityRef& density,
                         const SamplerStart& start_sampler, const RunOptions& options,
                         const ExecutorRef& executor) {
  const FloatingPointGuard guard;
  require_free_parameters(parameters);
  SamplerDriver driver{start_sampler({parameters}, options.seed), 1};
  driver.resume(Checkpoint::open(options.checkpoint, "a density", options.seed,
                                 [&](Manifest& manifest) { manifest.add_parameters(parameters); }));
  std::vector<Vector> worker_values(to_size(executor.workers()));
  const auto evaluate = [&](Evaluation& evaluation, Index worker) {
    Vector& theta = at(worker_values, worker);
    parameters.to_values(evaluation.point, theta);
    double log_likelihood = 0;
    evaluation.failure = invoke_and_capture_failure([&] {
      log_likelihood = guard.host().invoke([&] { return density.log_likelihood(as_span(theta)); });
      return std::string{};
    });
    set_log_likelihood(evaluation, log_likelihood);
  };
  // The current log-likelihood at `point` minus `previous`; zero if the evaluation fails.
  const auto compute_change = [&](const Vector& point, double previous) {
    Evaluation repeat{point};
    evaluate(repeat, 0);
    return repeat.failure.empty() && repeat.log_likelihood != previous
               ? repeat.log_likelihood - previous
               : 0;
  };
  if (!density.is_stochastic)
    verify_density_unchanged(driver.restored_draws(), options.checkpoint.folder, compute_change);

  // An unbiased estimate of a likelihood is a valid target, so only threads are tested, and a
  // difference is a warning.
  const bool checks_repeats = executor.workers() > 1 && !density.is_stochastic;
  RepeatSchedule schedule{executor.workers(), true};
  bool is_repeatable = true;
  const auto evaluate_and_check = [&](Evaluation& evaluation, Index worker) {
    evaluate(evaluation, worker);
    if (worker != 0 || !checks_repeats) return;
    if (const auto original = schedule.observe(evaluation)) {
      const double previous = original->log_likelihood;
      const double tolerance = 1 + 0.01 * std::abs(previous);
      is_repeatable &= !(std::abs(compute_change(original->point, previous)) > tolerance);
    }
  };
  ProgressReporter reporter{options.observer, guard.host()};
  if (driver.run_rounds(evaluate_and_check, executor, reporter))
    reporter.report(driver.status(), true);
  Draws draws = driver.draws();
  if (!is_repeatable) {
    draws.notes.push_back(
        warning("The log-likelihood does not repeat itself, as when threads share a simulator. "
                "If it is random on purpose, declare it as Stochastic{log_likelihood}."));
  }
  return {parameters, std::move(draws), {driver.level_statistics()}};
}

}  // namespace artesian::detail
