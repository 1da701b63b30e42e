#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/checks/constant_output.hpp>
#include <artesian/calibration/checks/model_change.hpp>
#include <artesian/calibration/checks/parameter_response.hpp>
#include <artesian/calibration/checks/repeatability.hpp>
#include <artesian/calibration/multilevel_likelihood_evaluator.hpp>

namespace artesian::detail {

/// The checks of a model that run alongside the stages of a calibration. Their evaluations hold
/// parameter values instead of coordinates, and a level of the model.
class ModelChecks {
 public:
  /// `problem` must outlive it.
  explicit ModelChecks(const Problem& problem)
      : problem_{&problem},
        constant_output_{problem.model_parameters.dimension()},
        repeat_schedules_(problem.levels.size()) {}

  bool has_tasks() const { return !tasks_.empty(); }

  /// The model runs that the checks have made.
  Index run_count() const { return run_count_; }

  void set_repeat_schedule(Index level, RepeatSchedule schedule) {
    at(repeat_schedules_, level) = std::move(schedule);
  }

  /// Takes each run of a stage, from any worker.
  void observe_outputs(const Evaluation& evaluation, std::span<const double> theta, Index level) {
    if (evaluation.failure.empty() && level + 1 == problem_->level_count())
      constant_output_.observe(theta, evaluation.outputs);
  }

  void require_response() const { constant_output_.require_response(); }

  /// Takes a run with its log-likelihood, and returns an earlier one if a repeat is due. Only
  /// worker 0 may call it, so that the workers share no counter.
  std::optional<Evaluation> select_repeat(const Evaluation& evaluation, Index level) {
    if (at(problem_->levels, level).is_stochastic) return std::nullopt;
    return at(repeat_schedules_, level).observe(evaluation);
  }

  /// Repeats `original` on worker 0 now.
  void run_repeat(const Evaluation& original, Index level, ModelEvaluator& model,
                  MultilevelLikelihoodEvaluator& likelihood) {
    ++run_count_;
    Vector outputs;
    if (model.run_uncached(0, likelihood.set_point(original), outputs).empty())
      likelihood.require_repeatable(original, outputs, level);
  }

  /// Repeats `original` through `collect_requests`. `likelihood` must not move until then.
  void add_repeat_task(Evaluation original, Index level,
                       MultilevelLikelihoodEvaluator& likelihood) {
    tasks_.push_back(verify_repeatable(std::move(original), level, likelihood));
  }

  /// For a model that asks for this check.
  void add_response_task() {
    const ModelTraits& traits = problem_->model_traits;
    if (traits.no_response_advice.empty()) return;
    tasks_.push_back(
        verify_parameters_respond(problem_->model_parameters, traits, problem_->level_count() - 1));
  }

  /// Verifies each level on its stored runs, and the finest one first on `runs`.
  void add_model_change_tasks(std::vector<FinishedRun> runs, const RunStore& store) {
    for (Index level = problem_->level_count() - 1; level >= 0; --level, runs.clear()) {
      const ProblemLevel& model = at(problem_->levels, level);
      if (model.is_stochastic) continue;
      for (FinishedRun& run : store.get_reference_runs(level)) runs.push_back(std::move(run));
      tasks_.push_back(verify_model_unchanged(runs, model.table, store.directory()));
    }
  }

  /// The next runs of all tasks, once the previous ones are complete. Empty if no task is left.
  std::vector<Evaluation*> collect_requests() {
    std::vector<Evaluation*> evaluations;
    for (auto task = tasks_.begin(); task != tasks_.end();) {
      const std::span<Evaluation> requests = task->next();
      for (Evaluation& evaluation : requests) evaluations.push_back(&evaluation);
      task = requests.empty() ? tasks_.erase(task) : task + 1;
    }
    run_count_ += std::ssize(evaluations);
    return evaluations;
  }

 private:
  static SamplerTask verify_repeatable(Evaluation original, Index level,
                                       MultilevelLikelihoodEvaluator& likelihood) {
    Evaluation repeat{.point = as_vector(likelihood.set_point(original)), .level = level};
    co_yield repeat;
    if (repeat.failure.empty()) likelihood.require_repeatable(original, repeat.outputs, level);
  }

  const Problem* problem_;
  ConstantOutputCheck constant_output_;
  std::vector<RepeatSchedule> repeat_schedules_;  // One for each level.
  std::vector<SamplerTask> tasks_;
  Index run_count_ = 0;
};

}  // namespace artesian::detail
