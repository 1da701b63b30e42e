#pragma once

#include <memory>

#include <artesian/calibration/checks/model_change.hpp>
#include <artesian/calibration/checks/repeatability.hpp>
#include <artesian/calibration/model_evaluator.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/calibration/run_pipeline.hpp>
#include <artesian/model/model_ref.hpp>

namespace artesian::detail {

/// A model with the parameters that it takes and the table that it fills.
struct BoundModel {
  const ModelRef& model;
  const Parameters& parameters;
  const Observations& observations;
};

/// Runs or resumes `driver`, whose evaluations need only the model's outputs. `runs` is the list
/// that it consumes, or null. `subject` names the work in a checkpoint.
inline void run_without_likelihood(SamplerDriver& driver,
                                   const std::shared_ptr<const RunList>& runs, const char* subject,
                                   const BoundModel& bound, const RunOptions& options,
                                   const ExecutorRef& executor, const HostEnvironment& host) {
  const Parameters& parameters = bound.parameters;
  const Observations& observations = bound.observations;
  ModelEvaluator evaluator{
      bound.model, resolve_parameter_names(bound.model.traits.parameter_names, parameters.names()),
      observations, executor, host};
  const auto checkpoint =
      Checkpoint::open(options.checkpoint, subject, options.seed, [&](Manifest& manifest) {
        manifest.add_parameters(parameters);
        manifest.add_observations(observations);
      });
  driver.resume(checkpoint);
  if (checkpoint) {
    resume_evaluator(evaluator, checkpoint->run_store(), observations,
                     select_reference_runs(driver.restored_draws().draws_with_outputs, parameters,
                                           parameters.size(), 0));
  }
  ProgressReporter reporter{options.observer, host};
  RepeatCheckedRunner runner{evaluator, observations, executor.workers()};
  const auto evaluate = [&](Evaluation& evaluation, Index worker) {
    const Vector values = parameters.values(evaluation.point);
    evaluation.failure = runner.run(worker, as_span(values), evaluation.outputs);
  };
  const auto run_pipeline = [&] {
    RunScheduler scheduler{driver,
                           runs,
                           {},
                           parameters,
                           parameters.size(),
                           checkpoint ? &checkpoint->run_store() : nullptr,
                           0};
    return RunPipeline{driver, scheduler, executor, reporter}.run(evaluate);
  };
  if (runs && RunPipeline::is_needed(driver, *runs, {}, executor)
          ? run_pipeline()
          : driver.run_rounds(evaluate, executor, reporter))
    reporter.report(driver.status(), true);
}

}  // namespace artesian::detail
