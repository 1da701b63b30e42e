#pragma once

#include <any>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/checks/gp_accuracy.hpp>
#include <artesian/calibration/checks/group_names.hpp>
#include <artesian/calibration/checks/inert_parameters.hpp>
#include <artesian/calibration/checks/model_checks.hpp>
#include <artesian/calibration/checks/serial_conflict.hpp>
#include <artesian/calibration/plan.hpp>
#include <artesian/calibration/stage.hpp>
#include <artesian/calibration/validation/block_validator.hpp>
#include <artesian/sampler/smc/options.hpp>

namespace artesian::detail {

/// Starts or resumes the plan's stages in order, then the check for inert parameters, and
/// accumulates their results.
class StageSequence {
 public:
  /// `problem` must outlive it. `checkpoint` may be null.
  StageSequence(const Problem& problem, std::unique_ptr<Plan> plan,
                std::shared_ptr<Checkpoint> checkpoint)
      : problem_{&problem},
        plan_{std::move(plan)},
        checkpoint_{std::move(checkpoint)},
        run_counts_{std::vector<RunStatistics>(problem.levels.size())},
        diagnostics_{find_mistyped_groups(problem.table())} {}

  bool finished() const { return is_finished_; }

  /// Of the current stage; valid after `advance` has returned true.
  Stage& stage() { return *stage_; }
  SamplerDriver& driver() { return stage_->driver; }
  const StageConfig& config() const { return stage_->config; }

  /// Null without a checkpoint, and after the last stage.
  RunStore* run_store() const { return checkpoint_ ? &checkpoint_->run_store() : nullptr; }

  Status status() const { return stage_ ? stage_->driver.status() : sampling_status_; }

  /// Advances to the first unfinished stage, and returns false if there is none. The first call
  /// adds tasks to `checks`, which must run before that stage.
  bool advance(MultilevelLikelihoodEvaluator& likelihood, ModelChecks& checks,
               const ExecutorRef& executor) {
    const bool is_resuming = checkpoint_ && !stage_;
    bool needs_response_check = stage_count_ == 0;
    std::vector<FinishedRun> reference_runs;
    while (!is_finished_ && (!stage_ || stage_->driver.finished())) {
      start_next_stage(likelihood.finest(), checks, executor);
      is_finished_ = !stage_;
      if (is_finished_) break;
      stage_->driver.resume(checkpoint_, config().describe_surrogate(),
                            [&](Evaluation& evaluation) {
                              likelihood.set_point(evaluation);
                              likelihood.evaluate_without_model(evaluation, config());
                            });
      if (is_resuming && config().uses_model) add_reference_runs(reference_runs);
      // A stored round shows that the check has passed.
      if (driver().has_completed_round()) needs_response_check = false;
    }
    if (needs_response_check) checks.add_response_task();
    if (is_resuming) checks.add_model_change_tasks(std::move(reference_runs), *run_store());
    if (is_finished_) checkpoint_.reset();
    return !is_finished_;
  }

  Posterior copy_posterior(Index check_run_count, std::string_view advice) const {
    return make_posterior(result_, check_run_count, advice);
  }

  Posterior take_posterior(Index check_run_count, std::string_view advice) {
    return make_posterior(std::move(result_), check_run_count, advice);
  }

 private:
  struct Result {
    Draws draws;
    std::shared_ptr<const SurrogateEvaluator> surrogate;  // If it made the draws' outputs.
  };

  void start_next_stage(const LikelihoodEvaluator& likelihood, const ModelChecks& checks,
                        const ExecutorRef& executor) {
    const bool was_result = stage_ && stage_->is_result;
    const bool was_check = stage_ && stage_->is_check;
    Draws draws;
    if (was_result) sampling_status_ = stage_->driver.status();
    if (stage_) add_run_counts(*stage_, run_counts_);
    if (was_result) result_ = make_result(*stage_, stage_->driver.take_draws());
    if (stage_ && !was_result) draws = stage_->driver.draws();
    if (stage_count_++ == 1) checks.require_response();
    stage_.reset();
    if (was_check) return inert_parameters_.add_note(draws.draws_with_outputs, diagnostics_.notes);
    stage_ = plan_->make_next_stage({was_result ? result_.draws : draws, diagnostics_, executor,
                                     likelihood, checkpoint_.get()});
    if (!stage_) {
      add_gp_accuracy_notes(*problem_, likelihood, result_.draws.draws_with_outputs,
                            diagnostics_.notes);
      finish_serial_limits(likelihood, executor);
    }
    // An ensemble method has many uninformed parameters, and a budget too small to test them.
    if (stage_ || problem_->levels.back().is_stochastic || result_.draws.reference_runs) return;
    stage_ = inert_parameters_.make_stage(*problem_, result_.draws.draws_with_outputs,
                                          run_counts_.model().runs);
  }

  // Limited serial correlation misstates the size of the errors, so the forecasts are recalibrated.
  void finish_serial_limits(const LikelihoodEvaluator& likelihood, const ExecutorRef& executor) {
    const SerialLimits& limits = diagnostics_.serial_limits;
    const std::vector<Draw>& draws = result_.draws.draws_with_outputs;
    const bool was_checked =
        diagnostics_.has_checked_series && result_.draws.ending != Ending::budget;
    if (!was_checked && !limits.has_conflict() && !result_.draws.reference_runs)
      add_serial_conflict_warning(*problem_, likelihood.noise(), draws, diagnostics_.notes);
    if (limits.empty()) return;
    diagnostics_.notes.push_back(
        concat(limits.has_conflict() ? limits.describe_conflict() : "",
               "The default priors were truncated: ", limits.describe_limits(*problem_), "."));
    if (auto* report = std::any_cast<SmcReport>(&result_.draws.details);
        report && report->evidence.is_reliable) {
      report->evidence.is_reliable = false;
      diagnostics_.notes.emplace_back(
          "To compare this evidence with another, give those hyperparameters priors of your own.");
    }
    if (!BlockValidator::is_applicable(problem_->model_parameters, draws)) return;
    const Posterior posterior = make_posterior(result_, 0, "");
    for (const Index group : limits.groups()) {
      const BlockValidationOptions options{.by = at(problem_->serial_errors, group).time_column,
                                           .group = at(problem_->table().groups(), group)};
      diagnostics_.recalibrations.push_back(
          BlockValidator{posterior, likelihood, options}.validate(executor).recalibrations.front());
    }
  }

  // Later stages are nearer to the posterior, so their runs come first.
  void add_reference_runs(std::vector<FinishedRun>& reference_runs) const {
    const Draws draws = stage_->driver.restored_draws();
    const std::vector<FinishedRun> runs = select_reference_runs(
        draws.reference_runs ? *draws.reference_runs : draws.draws_with_outputs,
        problem_->parameters, problem_->model_parameters.size(), problem_->level_count() - 1);
    reference_runs.insert(stage_->is_check ? reference_runs.end() : reference_runs.begin(),
                          runs.begin(), runs.end());
  }

  static void add_run_counts(const Stage& stage, RunCounts& counts) {
    for (Index index = 0; const RunStatistics& statistics : stage.driver.level_statistics()) {
      const Index level = stage.config.to_model_level(index++);
      if (stage.is_check) {
        counts.checks += statistics.runs;
      } else {
        (level < 0 ? counts.surrogate : at(counts.levels, level)) += statistics;
      }
    }
  }

  static Result make_result(const Stage& stage, Draws draws) {
    return {std::move(draws), stage.config.uses_model ? nullptr : stage.config.surrogate};
  }

  Posterior make_posterior(Result result, Index check_run_count, std::string_view advice) const {
    RunCounts counts = run_counts_;
    counts.checks += check_run_count;
    if (stage_) add_run_counts(*stage_, counts);
    if (stage_ && stage_->is_result) result = make_result(*stage_, stage_->driver.draws());
    // Forecasts recompute the log-likelihood from a draw's outputs alone.
    for (Draw& draw : result.draws.draws_with_outputs) {
      if (!result.surrogate) break;
      draw.log_likelihood -= result.surrogate->compute_log_discount(
          as_span(draw.point).first(to_size(problem_->model_parameters.dimension())));
    }
    for (const std::string& note : diagnostics_.notes) result.draws.notes.push_back(note);
    for (const std::string& note : diagnostics_.surrogate_notes) result.draws.notes.push_back(note);
    if (!advice.empty()) result.draws.notes.emplace_back(advice);
    if (problem_->is_informal && !result.draws.weighted) {
      result.draws.notes.push_back(warning(
          "This is no posterior: an informal measure such as NSE or KGE is not a likelihood, so "
          "the intervals have no stated coverage. Use a formal likelihood, or Glue for "
          "behavioural bounds."));
    }
    return {diagnostics_.serial_limits.empty()
                ? problem_->parameters
                : diagnostics_.serial_limits.truncate_priors(*problem_),
            std::move(result.draws), std::move(counts),
            std::make_shared<CalibrationData>(
                CalibrationData{problem_->model_parameters, problem_->table(),
                                result.surrogate ? result.surrogate->error : OutputError{},
                                diagnostics_.surrogate, diagnostics_.recalibrations})};
  }

  const Problem* problem_;
  std::unique_ptr<Plan> plan_;
  std::shared_ptr<Checkpoint> checkpoint_;
  std::optional<Stage> stage_;
  Index stage_count_ = 0;
  bool is_finished_ = false;
  InertParameterCheck inert_parameters_;

  // Of the finished stages.
  RunCounts run_counts_;
  Result result_;
  Status sampling_status_;
  StageDiagnostics diagnostics_;
};

}  // namespace artesian::detail
