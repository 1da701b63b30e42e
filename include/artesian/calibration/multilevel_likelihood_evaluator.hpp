#pragma once

#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/checks/repeatability.hpp>
#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/calibration/stage.hpp>

namespace artesian::detail {

/// Sets the log-likelihood of evaluations on every level. Each worker has a copy.
class MultilevelLikelihoodEvaluator {
 public:
  /// `problem` must outlive it.
  MultilevelLikelihoodEvaluator(const Problem& problem, LikelihoodEvaluator finest)
      : problem_{&problem} {
    for (const ProblemLevel& level : problem.levels) {
      if (&level != &problem.levels.back()) levels_.push_back(finest.restrict_to(level.table));
    }
    levels_.push_back(std::move(finest));
  }

  /// Must precede the next two functions for each evaluation. Returns the model's parameter values.
  std::span<const double> set_point(const Evaluation& evaluation) {
    problem_->parameters.to_values(evaluation.point, values_);
    return as_span(values_).first(to_size(problem_->model_parameters.size()));
  }

  /// Completes an evaluation that is of the surrogate, or of the likelihood only.
  void evaluate_without_model(Evaluation& evaluation, const StageConfig& config) {
    evaluation.failure.clear();
    if (evaluation.runs_model() &&
        !config.surrogate->predict(get_model_point(evaluation), evaluation.outputs))
      evaluation.failure = "the model is expected to fail at this point";
    evaluate_likelihood(evaluation, config);
  }

  /// Completes an evaluation whose outputs or failure are set.
  void evaluate_likelihood(Evaluation& evaluation, const StageConfig& config) {
    if (!evaluation.failure.empty() || evaluation.kind == Evaluation::Kind::model_only)
      return set_log_likelihood(evaluation, -infinity);
    const Index level = config.to_model_level(evaluation.level);
    LikelihoodEvaluator& likelihood = level < 0 ? levels_.back() : at(levels_, level);
    const BiasCorrection* correction = evaluation.bias_correction;
    const OutputError& level_error = level < 0 ? config.surrogate->error : no_error_;
    const double log_likelihood =
        correction ? likelihood.log_likelihood(values_, correct_bias(evaluation), correction->error)
                   : likelihood.log_likelihood(values_, evaluation.outputs, level_error);
    set_log_likelihood(
        evaluation,
        log_likelihood +
            (level < 0 ? config.surrogate->compute_log_discount(get_model_point(evaluation)) : 0));
    if (evaluation.needs_violation && log_likelihood == -infinity)
      evaluation.violation = likelihood.compute_violation(values_, evaluation.outputs);
    if (evaluation.kind == Evaluation::Kind::linearize_likelihood && evaluation.failure.empty() &&
        problem_->is_gaussian) {
      evaluation.linearized = likelihood.linearize(evaluation.outputs, 1);
    }
  }

  const LikelihoodEvaluator& finest() const { return levels_.back(); }

  /// Throws if `repeat`, the outputs of a second run of `original`, differ significantly.
  void require_repeatable(const Evaluation& original, const Vector& repeat, Index level) {
    set_point(original);
    if (!equal(original.outputs, repeat) &&
        at(levels_, level).differ_significantly(values_, original.outputs, repeat))
      throw_unrepeatable(original.outputs, repeat, at(problem_->levels, level).table);
  }

 private:
  std::span<const double> get_model_point(const Evaluation& evaluation) const {
    return as_span(evaluation.point).first(to_size(problem_->model_parameters.dimension()));
  }

  const Vector& correct_bias(const Evaluation& evaluation) {
    const auto& [offset, slope, error] = *evaluation.bias_correction;
    corrected_outputs_ = evaluation.outputs;
    if (offset.size() > 0) corrected_outputs_ += offset;
    for (Index j = 0; j < slope.cols(); ++j)
      add_scaled(corrected_outputs_, evaluation.point[j], slope.col(j));
    return corrected_outputs_;
  }

  const Problem* problem_;
  std::vector<LikelihoodEvaluator> levels_;
  Vector values_;
  Vector corrected_outputs_;
  OutputError no_error_;
};

}  // namespace artesian::detail
