#pragma once

#include <utility>

#include <artesian/calibration/calibration.hpp>
#include <artesian/calibration/calibration_driver.hpp>

namespace artesian {

Calibration::Calibration(const detail::CalibrationPolicies& policies, const Parameters& parameters,
                         const Observations& observations, std::uint64_t seed,
                         const CheckpointOptions& checkpoint_options) {
  const detail::FloatingPointGuard guard;
  auto problem = std::make_unique<detail::Problem>();
  problem->model_parameters = problem->parameters = parameters;
  problem->levels = detail::make_problem_levels(policies.levels, observations);
  problem->model_traits = policies.levels.back().traits;
  detail::LikelihoodEvaluator likelihood = detail::bind_policies(
      policies.errors, problem->table(), problem->parameters, &problem->serial_errors);
  detail::require_free_parameters(problem->parameters);
  problem->is_gaussian = likelihood.gaussian();
  problem->is_informal = likelihood.noise().is_informal();
  problem->has_correlated_errors =
      !likelihood.residuals().blocks().empty() ||
      std::ranges::any_of(problem->serial_errors,
                          [](const auto& error) { return !error.time_column.empty(); });
  for (const auto& block : likelihood.residuals().blocks()) {
    problem->gp_factor_seconds += block.solver.estimate_condition_seconds();
    problem->gp_solve_seconds += block.solver.estimate_solve_seconds();
  }

  std::unique_ptr<detail::Plan> plan = policies.make_plan(*problem);
  const auto describe = [&](detail::Manifest& manifest) {
    detail::describe_problem(*problem, likelihood, manifest);
    plan->describe(manifest);
  };
  auto checkpoint = detail::Checkpoint::open(checkpoint_options, "a calibration", seed, describe);
  driver_ = std::make_unique<detail::CalibrationDriver>(std::move(problem), std::move(likelihood),
                                                        std::move(plan), std::move(checkpoint));
}

Calibration::Calibration(Calibration&& other) noexcept = default;
Calibration& Calibration::operator=(Calibration&& other) noexcept = default;
Calibration::~Calibration() = default;

bool Calibration::finished() const { return driver_->finished(); }

Status Calibration::status() const {
  const detail::FloatingPointGuard guard;
  return driver_->status();
}

std::vector<ModelRun> Calibration::ask(const ExecutorRef& executor) {
  const detail::FloatingPointGuard guard;
  return driver_->ask(executor);
}

std::optional<ModelRun> Calibration::ask_next(const ExecutorRef& executor) {
  const detail::FloatingPointGuard guard;
  return driver_->ask_next(executor);
}

void Calibration::tell(Index id, std::span<const double> outputs) {
  const detail::FloatingPointGuard guard;
  driver_->tell(id, outputs);
}

void Calibration::tell_failure(Index id, const std::string& reason) {
  const detail::FloatingPointGuard guard;
  driver_->complete_run(id, reason.empty() ? "no reason was given" : reason);
}

void Calibration::run_levels(std::span<const detail::ModelRef> levels, const Observer& observer,
                             const ExecutorRef& executor) {
  const detail::FloatingPointGuard guard;
  driver_->run(levels, observer, executor, guard.host());
}

Posterior Calibration::posterior() const& {
  const detail::FloatingPointGuard guard;
  return driver_->copy_posterior();
}

Posterior Calibration::posterior() && {
  const detail::FloatingPointGuard guard;
  return driver_->take_posterior();
}

}  // namespace artesian
