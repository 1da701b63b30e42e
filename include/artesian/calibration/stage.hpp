#pragma once

#include <iomanip>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/analysis/recalibration.hpp>
#include <artesian/calibration/batch_evaluation.hpp>
#include <artesian/calibration/problem.hpp>
#include <artesian/calibration/sampler_driver.hpp>
#include <artesian/calibration/serial_limits/limits.hpp>
#include <artesian/core/concepts/surrogate_evaluator.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian::detail {

/// The levels that a stage evaluates: a surrogate, the model's levels, or the surrogate below them.
struct StageConfig {
  std::shared_ptr<const SurrogateEvaluator> surrogate = nullptr;
  bool uses_model = true;

  /// Converts an evaluation's level to the model's. Negative for the surrogate.
  Index to_model_level(Index level) const { return surrogate ? level - 1 : level; }

  /// Identifies the surrogate in a checkpoint.
  std::string describe_surrogate() const {
    if (!surrogate) return "none";
    if (!surrogate->description.empty()) return surrogate->description;
    const auto& [factor, variance] = surrogate->error;
    return concat(std::setprecision(4), "one of ", surrogate->runs.size(),
                  " runs whose error has rank ", factor.cols(), " and sum of squares ",
                  squared_norm(factor) + variance.sum());
  }

  Target make_target(const Problem& problem) const {
    Target target{.prior = problem.parameters,
                  .levels = {},
                  .model_dimension = problem.model_parameters.dimension(),
                  .gaussian = problem.is_gaussian,
                  .gp_factor_seconds = problem.gp_factor_seconds,
                  .gp_solve_seconds = problem.gp_solve_seconds,
                  .observations = &problem.table(),
                  .forecasts_need_residuals = surrogate || problem.has_correlated_errors};
    if (surrogate) {
      target.levels.push_back({surrogate->cost, problem.table().size(), surrogate->cost});
      target.training_points = surrogate->runs;
    }
    if (uses_model) {
      for (const ProblemLevel& level : problem.levels)
        target.levels.push_back({level.cost, level.table.size(), level.assumed_run_seconds});
    }
    return target;
  }
};

/// One step of a calibration: a design, the sampling itself, or a check.
struct Stage {
  SamplerDriver driver;
  StageConfig config = {};
  bool is_result = false;                         ///< Its draws are the posterior.
  bool is_check = false;                          ///< Its runs count as `RunCounts::checks`.
  std::shared_ptr<const RunList> runs = nullptr;  ///< Set if the driver consumes such a list.
  Scheduling scheduling = {};
};

/// Evaluates the finest level at `points`.
inline Stage make_batch_stage(const Problem& problem, std::span<const Vector> points,
                              std::string_view phase, const Scheduling& scheduling = {}) {
  const BatchEvaluation batch{points, phase};
  return {.driver = {batch, problem.level_count(), true},
          .runs = batch.runs(),
          .scheduling = scheduling};
}

/// What the stages add to the posterior.
struct StageDiagnostics {
  std::vector<std::string> notes;
  std::optional<SurrogateReport> surrogate = {};
  std::vector<std::string> surrogate_notes = {};  ///< Replaced when the surrogate is.
  bool has_checked_series = false;  ///< Whether the sampler was run as a `LimitedRun`.
  SerialLimits serial_limits = {};
  std::vector<Recalibration> recalibrations = {};
};

}  // namespace artesian::detail
