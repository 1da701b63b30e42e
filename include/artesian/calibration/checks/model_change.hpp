#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <filesystem>
#include <iomanip>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/calibration/model_evaluator.hpp>
#include <artesian/core/concepts/sampler_task.hpp>
#include <artesian/core/parameters.hpp>

// On resuming a checkpoint, stored runs are repeated to verify that the model is still the same.

namespace artesian::detail {

/// Up to 16 of `draws` that have outputs, as runs of `level`: the best fit, then evenly spaced
/// ones.
inline std::vector<FinishedRun> select_reference_runs(const std::vector<Draw>& draws,
                                                      const Parameters& parameters,
                                                      Index model_parameter_count, Index level) {
  constexpr Index max_run_count = 16;
  std::vector<FinishedRun> runs;
  const auto add = [&](const Draw& draw) {
    if (draw.outputs.size() == 0) return;  // A failed run of a design.
    runs.push_back({.level = level,
                    .theta = parameters.values(draw.point).head(model_parameter_count),
                    .outputs = draw.outputs});
  };
  if (draws.empty()) return runs;
  add(*std::ranges::max_element(draws, {}, &Draw::log_likelihood));
  const Index count = std::min(max_run_count - 1, std::ssize(draws));
  for (Index i = count; i > 0; --i) add(at(draws, i * std::ssize(draws) / count - 1));
  return runs;
}

/// The first row in which `outputs` differ from `stored` by more than rounding between builds.
inline std::optional<Index> find_changed_row(const Vector& stored, const Vector& outputs,
                                             const Observations& table) {
  const double mean_magnitude = stored.cwiseAbs().mean();
  for (Index row = 0; row < std::min(outputs.size(), stored.size()); ++row) {
    // A stored inequality may have been clamped to its limit.
    if (table.is_inequality(row) && stored[row] == table.value(row)) continue;
    const double tolerance = 1e-6 * std::abs(stored[row]) + 1e-9 * mean_magnitude;
    if (std::abs(outputs[row] - stored[row]) > tolerance) return row;
  }
  return std::nullopt;
}

/// Repeats `runs` in order, and throws if the model has changed. It ends after one second, once a
/// run has succeeded. Its evaluations hold parameter values, not coordinates.
inline SamplerTask verify_model_unchanged(std::vector<FinishedRun> runs, const Observations& table,
                                          std::filesystem::path checkpoint_directory) {
  constexpr double time_budget_seconds = 1;
  constexpr Index max_failure_count = 3;
  // A difference within this multiple of the model's own run-to-run noise is no change. With three
  // repeats, noise alone exceeds it about once in 10,000 times even for a single output.
  constexpr double noise_multiple = 30;
  constexpr Index noise_repeat_count = 3;

  const Clock::time_point start = Clock::now();
  bool has_succeeded = false;
  Index failure_count = 0;
  for (const FinishedRun& run : runs) {
    if (has_succeeded && seconds_since(start) > time_budget_seconds) break;
    Evaluation evaluation{.point = run.theta, .level = run.level};
    co_yield evaluation;
    if (!evaluation.failure.empty()) {  // One failure may be a timeout or a lost node.
      if (has_succeeded || ++failure_count < max_failure_count) continue;
      throw_resume_error(checkpoint_directory.string(),
                         concat("the model now fails for ", failure_count,
                                " parameter sets for which it ran before: ", evaluation.failure));
    }
    has_succeeded = true;
    const std::optional<Index> row = find_changed_row(run.outputs, evaluation.outputs, table);
    if (!row) continue;
    const double difference = (evaluation.outputs - run.outputs).norm();
    double noise = 0;
    for (Index i = 0; i < noise_repeat_count && difference > noise_multiple * noise; ++i) {
      Evaluation repeat{.point = run.theta, .level = run.level};
      co_yield repeat;
      if (!repeat.failure.empty()) continue;
      noise = std::max(noise, (repeat.outputs - evaluation.outputs).norm());
      if (noise == 0) break;
    }
    if (difference <= noise_multiple * noise) continue;
    throw_resume_error(
        checkpoint_directory.string(),
        concat("the model or its input has changed. For the same parameters, output ", *row + 1,
               " ('", table.name(*row), "') was ", std::setprecision(9), run.outputs[*row],
               ", and is now ", evaluation.outputs[*row]));
  }
}

/// Attaches a single model to `store`, and verifies it on `runs` and on those that the store holds.
inline void resume_evaluator(ModelEvaluator& evaluator, RunStore& store, const Observations& table,
                             std::vector<FinishedRun> runs) {
  evaluator.attach_store(store, 0);
  if (evaluator.is_stochastic()) return;
  for (FinishedRun& run : store.get_reference_runs(0)) runs.push_back(std::move(run));
  SamplerTask task = verify_model_unchanged(std::move(runs), table, store.directory());
  for (auto evaluations = task.next(); !evaluations.empty(); evaluations = task.next()) {
    for (Evaluation& evaluation : evaluations)
      evaluation.failure = evaluator.run_uncached(0, as_span(evaluation.point), evaluation.outputs);
  }
}

/// The same for a plain density, at the last draw of each chain. `compute_change(point, previous)`
/// evaluates it again. It returns the difference in the log-likelihood.
template <std::invocable<const Vector&, double> Change>
void verify_density_unchanged(const Draws& draws, const std::filesystem::path& checkpoint_directory,
                              const Change& compute_change) {
  constexpr double noise_tolerance = 0.1;
  for (const std::vector<Draw>& chain : draws.chains) {
    if (chain.empty()) continue;
    const double change = compute_change(chain.back().point, chain.back().log_likelihood);
    if (std::abs(change) <= noise_tolerance) continue;
    throw_resume_error(checkpoint_directory.string(),
                       concat("the log-likelihood of a stored draw has changed by ", change));
  }
}

}  // namespace artesian::detail
