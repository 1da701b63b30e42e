#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/evaluator.hpp>
#include <artesian/calibration/surrogate/trained_fit.hpp>

namespace artesian::detail {

/// The surrogate of one sampling stage, with what its verification needs.
struct FittedSurrogate {
  std::optional<LikelihoodProbe> probe;  ///< Set with `fit`.
  std::shared_ptr<const SurrogateEvaluator> evaluator;
  std::shared_ptr<const SurrogateFit> fit;  ///< Null if the surrogate does not list its runs.
  bool has_validation_runs = true;          ///< False if those of `fit` are simulated.
};

/// `posterior_points` may be empty; the runs that fit best then represent the posterior.
inline FittedSurrogate wrap_focused_fit(std::shared_ptr<const SurrogateFit> fit,
                                        LikelihoodProbe probe, std::vector<Vector> posterior_points,
                                        SurrogateError error_kind) {
  const Matrix& inputs = fit->validation_runs.inputs;
  if (posterior_points.empty()) {
    const Index count = std::min(
        inputs.rows(), std::max(get_min_training_run_count(inputs.cols()), inputs.rows() / 10));
    for (Index i = 0; i < count; ++i) posterior_points.push_back(get_row(inputs, i));
  }
  auto evaluator = std::make_shared<SurrogateEvaluator>(
      make_focused_evaluator(fit, std::move(posterior_points), error_kind));
  return {std::move(probe), std::move(evaluator), std::move(fit)};
}

/// Adds what `runs`, which may be empty, say about the errors of `trained` and the model's
/// failures.
inline FittedSurrogate wrap_trained_surrogate(SurrogateEvaluator trained, const RunSet& runs,
                                              const Problem& problem,
                                              const LikelihoodEvaluator& likelihood,
                                              std::uint64_t seed, const ExecutorRef& executor) {
  constexpr Index min_validation_run_count = 5;
  if (trained.runs.empty())
    return {std::nullopt, std::make_shared<SurrogateEvaluator>(std::move(trained)), nullptr, false};
  const InputWarp warp{problem.model_parameters};
  TrainingSet validation_runs;
  if (runs.successes.inputs.rows() > 0)
    validation_runs = select_unseen_runs(trained, warp, runs.successes);
  const bool has_validation_runs = validation_runs.inputs.rows() >= min_validation_run_count;
  if (!has_validation_runs) {
    validation_runs = simulate_validation_runs(trained, problem.model_parameters.dimension(),
                                               problem.table().size(), {seed, "validation runs"});
  }
  LikelihoodProbe probe{problem, likelihood, validation_runs.outputs, seed};
  const auto fit = std::make_shared<const SurrogateFit>(
      make_trained_fit(trained, warp, std::move(validation_runs),
                       {warp, runs.successes.inputs, runs.failures, seed, executor}, probe));
  double typical_squared_error = 0;
  for (Index run = 0; run < fit->error_field.size(); ++run)
    typical_squared_error += fit->error_field.get_predicted_squared_error(run);
  attach_fit(trained, fit, typical_squared_error / static_cast<double>(fit->error_field.size()));
  return {std::move(probe), std::make_shared<SurrogateEvaluator>(std::move(trained)), fit,
          has_validation_runs};
}

}  // namespace artesian::detail
