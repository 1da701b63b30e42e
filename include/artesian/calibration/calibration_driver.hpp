#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/model_evaluator.hpp>
#include <artesian/calibration/model_run.hpp>
#include <artesian/calibration/pending_runs.hpp>
#include <artesian/calibration/run_pipeline.hpp>
#include <artesian/calibration/stage_sequence.hpp>

namespace artesian::detail {

/// The state of a `Calibration`. It completes the evaluations of the stages and the model checks,
/// either through a host's `ask` and `tell` or on an executor.
class CalibrationDriver {
 public:
  CalibrationDriver(std::unique_ptr<const Problem> problem, LikelihoodEvaluator likelihood,
                    std::unique_ptr<Plan> plan, std::shared_ptr<Checkpoint> checkpoint)
      : problem_{std::move(problem)},
        stages_{*problem_, std::move(plan), std::move(checkpoint)},
        checks_{*problem_},
        cost_check_{problem_->level_count()} {
    likelihoods_.emplace_back(*problem_, std::move(likelihood));
  }

  bool finished() const { return stages_.finished() && !checks_.has_tasks(); }
  Posterior copy_posterior() const {
    return stages_.copy_posterior(checks_.run_count(), cost_check_.get_advice());
  }
  Posterior take_posterior() {
    return stages_.take_posterior(checks_.run_count(), cost_check_.get_advice());
  }

  Status status() const {
    Status current = stages_.status();
    current.advice = cost_check_.get_advice();
    return current;
  }

  std::vector<ModelRun> ask(const ExecutorRef& executor) {
    request_runs(executor, false);
    pending_.mark_all_asked();
    std::vector<ModelRun> runs;
    for (const auto& entry : pending_.runs()) runs.push_back(make_model_run(entry.first));
    return runs;
  }

  std::optional<ModelRun> ask_next(const ExecutorRef& executor) {
    if (!pending_.has_unasked()) request_runs(executor, true);
    const std::optional<Index> id = pending_.take_unasked_id();
    return id ? std::optional{make_model_run(*id)} : std::nullopt;
  }

  void tell(Index id, std::span<const double> outputs) {
    if (pending_.take_dropped_id(id)) return;
    const PendingRuns::Run& run = pending_.get_run(id);
    const Observations& table = at(problem_->levels, get_model_level(run)).table;
    complete_run(id, validate_outputs(outputs, table, run.evaluation->outputs));
  }

  /// `failure` is empty if the run's outputs are set.
  void complete_run(Index id, std::string failure) {
    if (pending_.take_dropped_id(id)) return;
    const PendingRuns::Run& run = pending_.get_run(id);
    Evaluation& evaluation = *run.evaluation;
    evaluation.failure = std::move(failure);
    if (!run.is_check) {
      MultilevelLikelihoodEvaluator& likelihood = likelihoods_.front();
      const std::span<const double> theta = likelihood.set_point(evaluation);
      const Index level = get_model_level(run);
      if (RunStore* store = stages_.run_store()) {
        store->add_run(level, theta, evaluation.outputs, evaluation.failure,
                       seconds_since(run.start_time));
      }
      // A host may run a batch in parallel, so its time for each run is a lower bound.
      if (pending_.size() == 1 && level + 1 == problem_->level_count() && cost_check_.needs_times())
        cost_check_.add_time(seconds_since(run.start_time) / static_cast<double>(run.batch_size));
      checks_.observe_outputs(evaluation, theta, level);
      likelihood.evaluate_likelihood(evaluation, stages_.config());
      if (auto original = checks_.select_repeat(evaluation, level))
        checks_.add_repeat_task(std::move(*original), level, likelihood);
    }
    remove_completed_run(id);
  }

  void run(std::span<const ModelRef> levels, const Observer& observer, const ExecutorRef& executor,
           const HostEnvironment& host) {
    std::vector<ModelEvaluator> models = make_model_evaluators(levels, executor, host);
    ProgressReporter reporter{observer, host, &cost_check_};
    evaluate_pending(models);  // The runs that a host has asked for and not told.
    run_checks(models, executor);
    while (std::ssize(likelihoods_) < executor.workers())
      likelihoods_.push_back(likelihoods_.front());
    while (advance_stages(executor)) {
      run_checks(models, executor);
      if (!run_stage(models, executor, reporter)) return;
    }
    run_checks(models, executor);
    reporter.report(stages_.status(), true);
  }

 private:
  static constexpr double slow_likelihood_seconds = 0.01;

  bool advance_stages(const ExecutorRef& executor) {
    const bool has_stage = stages_.advance(likelihoods_.front(), checks_, executor);
    cost_check_.set_enabled(has_stage && !problem_->levels.back().has_declared_cost &&
                            stages_.config().uses_model && stages_.status().uses_costs);
    return has_stage;
  }

  Index get_model_level(const Evaluation& evaluation) const {
    return stages_.config().to_model_level(evaluation.level);
  }

  Index get_model_level(const PendingRuns::Run& run) const {
    return run.is_check ? run.evaluation->level : get_model_level(*run.evaluation);
  }

  bool needs_model(const Evaluation& evaluation) const {
    return evaluation.runs_model() && get_model_level(evaluation) >= 0;
  }

  ModelRun make_model_run(Index id) {
    const PendingRuns::Run& run = pending_.get_run(id);
    const std::span<const double> theta = run.is_check
                                              ? as_span(run.evaluation->point)
                                              : likelihoods_.front().set_point(*run.evaluation);
    return {id, get_model_level(run), {theta.begin(), theta.end()}};
  }

  void remove_completed_run(Index id) {
    PendingRuns::Run& run = pending_.get_run(id);
    if (run.list_index) scheduler_.value().finish_run(*run.list_index, std::move(run.scheduled));
    pending_.remove_run(id);
  }

  // Advances until a run is pending, or the calibration has finished.
  void request_runs(const ExecutorRef& executor, bool needs_only_one) {
    while (true) {
      if (scheduler_) request_scheduled_runs(executor, needs_only_one);
      if (!pending_.empty()) return;
      const bool has_stage = advance_stages(executor);
      if (request_check_runs() || !has_stage) return;
      if (stages_.stage().runs) {
        start_scheduler();
      } else {
        request_stage_runs(executor);
      }
    }
  }

  // Returns false if no check needs a run.
  bool request_check_runs() {
    const std::vector<Evaluation*> evaluations = checks_.collect_requests();
    pending_.add_batch(evaluations, true);
    return !evaluations.empty();
  }

  // Only the evaluations that need a new model run become pending.
  void request_stage_runs(const ExecutorRef& executor) {
    std::vector<Evaluation*> evaluations = stages_.driver().collect_requests();
    if (evaluations.empty()) stages_.driver().synchronize(executor);
    MultilevelLikelihoodEvaluator& likelihood = likelihoods_.front();
    RunStore* store = stages_.run_store();
    std::erase_if(evaluations, [&](Evaluation* evaluation) {
      const std::span<const double> theta = likelihood.set_point(*evaluation);
      if (!needs_model(*evaluation)) {
        likelihood.evaluate_without_model(*evaluation, stages_.config());
        return true;
      }
      const bool is_cached =
          store != nullptr && store->take_cached_run(get_model_level(*evaluation), theta,
                                                     evaluation->outputs, evaluation->failure);
      if (is_cached) likelihood.evaluate_likelihood(*evaluation, stages_.config());
      return is_cached;
    });
    pending_.add_batch(evaluations, false);
  }

  void start_scheduler() {
    Stage& stage = stages_.stage();
    scheduler_.emplace(stage.driver, stage.runs, stage.scheduling, problem_->parameters,
                       problem_->model_parameters.size(), stages_.run_store(),
                       problem_->level_count() - 1);
  }

  // A run's id is the scheduler's label for its worker.
  void request_scheduled_runs(const ExecutorRef& executor, bool needs_only_one) {
    RunScheduler& scheduler = scheduler_.value();
    const std::optional<Index> max_count = scheduler.scheduling().in_flight;
    const auto needs_run = [&] {
      return pending_.size() < max_count.value_or(pending_.size() + 1) &&
             !(needs_only_one && pending_.has_unasked());
    };
    for (const auto& run : scheduler.drop_overdue_runs()) pending_.drop_run(run.worker);
    if (needs_run() && checks_.has_tasks() && !pending_.has_checks()) request_check_runs();
    while (scheduler.is_round_complete()) {
      scheduler.deliver_round();
      stages_.driver().synchronize(executor);
      scheduler.begin_round();
    }
    while (needs_run()) {
      const std::optional<Index> index = scheduler.start_run(pending_.next_id());
      if (!index) break;
      pending_.add_scheduled_run(*index, scheduler.copy_request(*index));
    }
    if (stages_.driver().finished()) scheduler_.reset();
  }

  // Returns false if the observer stops the stage.
  bool run_stage(std::span<ModelEvaluator> models, const ExecutorRef& executor,
                 ProgressReporter& reporter) {
    const auto evaluate_on_worker = [&](Evaluation& evaluation, Index worker) {
      evaluate(models, evaluation, worker);
    };
    Stage& stage = stages_.stage();
    if (!scheduler_ && stage.runs &&
        RunPipeline::is_needed(stage.driver, *stage.runs, stage.scheduling, executor))
      start_scheduler();
    if (!scheduler_) {
      return stage.driver.run_rounds(evaluate_on_worker, executor, reporter,
                                     stage.config.surrogate != nullptr,
                                     problem_->gp_factor_seconds > slow_likelihood_seconds);
    }
    const bool should_continue =
        RunPipeline{stage.driver, *scheduler_, executor, reporter}.run(evaluate_on_worker);
    if (stage.driver.finished()) scheduler_.reset();
    return should_continue;
  }

  std::vector<ModelEvaluator> make_model_evaluators(std::span<const ModelRef> levels,
                                                    const ExecutorRef& executor,
                                                    const HostEnvironment& host) {
    std::vector<ModelEvaluator> models;
    for (const ModelRef& model : levels) {
      if (!model.make_instance) break;
      const Index level = std::ssize(models);
      ModelEvaluator& evaluator = models.emplace_back(
          model,
          resolve_parameter_names(model.traits.parameter_names, problem_->model_parameters.names()),
          at(problem_->levels, level).table, executor, host);
      if (RunStore* store = stages_.run_store()) evaluator.attach_store(*store, level);
      if (level + 1 == problem_->level_count()) evaluator.attach_cost_check(cost_check_);
      checks_.set_repeat_schedule(level, {executor.workers(), evaluator.is_shared()});
    }
    return models;
  }

  // Completes an evaluation of the current stage. Workers call it concurrently.
  void evaluate(std::span<ModelEvaluator> models, Evaluation& evaluation, Index worker) {
    MultilevelLikelihoodEvaluator& likelihood = at(likelihoods_, worker);
    const std::span<const double> theta = likelihood.set_point(evaluation);
    if (!needs_model(evaluation))
      return likelihood.evaluate_without_model(evaluation, stages_.config());
    const Index level = get_model_level(evaluation);
    evaluation.failure = at(models, level).run(worker, theta, evaluation.outputs);
    checks_.observe_outputs(evaluation, theta, level);
    likelihood.evaluate_likelihood(evaluation, stages_.config());
    if (worker != 0) return;
    if (const auto original = checks_.select_repeat(evaluation, level))
      checks_.run_repeat(*original, level, at(models, level), likelihood);
  }

  void evaluate_pending(std::span<ModelEvaluator> models) {
    while (!pending_.empty()) {
      const auto& [id, run] = *pending_.runs().begin();
      Evaluation& evaluation = *run.evaluation;
      if (run.is_check) {
        run_check(models, evaluation, 0);
      } else {
        evaluate(models, evaluation, 0);
      }
      remove_completed_run(id);
    }
  }

  static void run_check(std::span<ModelEvaluator> models, Evaluation& evaluation, Index worker) {
    evaluation.failure = at(models, evaluation.level)
                             .run_uncached(worker, as_span(evaluation.point), evaluation.outputs);
  }

  void run_checks(std::span<ModelEvaluator> models, const ExecutorRef& executor) {
    while (request_check_runs()) {
      std::vector<std::pair<Index, Evaluation*>> runs;
      for (const auto& [id, run] : pending_.runs()) runs.emplace_back(id, run.evaluation);
      executor.for_each(std::ssize(runs), [&](Index i, Index worker) {
        run_check(models, *at(runs, i).second, worker);
      });
      for (const auto& run : runs) remove_completed_run(run.first);
    }
  }

  std::unique_ptr<const Problem> problem_;
  std::vector<MultilevelLikelihoodEvaluator> likelihoods_;  // One for each worker.
  StageSequence stages_;
  ModelChecks checks_;  // Their runs precede the sampler's next ones.
  UndeclaredCostCheck cost_check_;
  PendingRuns pending_;
  std::optional<RunScheduler> scheduler_;  // Of the current stage, if it has a list of runs.
};

}  // namespace artesian::detail
