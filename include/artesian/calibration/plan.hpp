#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include <artesian/calibration/sampler_start.hpp>

namespace artesian::detail {

class Checkpoint;
class LikelihoodEvaluator;
class Manifest;
struct Problem;
struct Stage;
struct StageDiagnostics;

/// The arguments of `Plan::make_next_stage`.
struct PlanContext {
  const Draws& previous_draws;  ///< Of the stage that has just finished.
  StageDiagnostics& diagnostics;
  const ExecutorRef& executor;
  const LikelihoodEvaluator& likelihood;  ///< Of the finest level.
  Checkpoint* checkpoint;                 ///< May be null.
};

/// Generates the stages of a calibration.
class Plan {
 public:
  virtual ~Plan() = default;

  /// Adds the settings that a resume must not change.
  virtual void describe(Manifest& manifest) const = 0;

  /// Empty after the last stage.
  virtual std::optional<Stage> make_next_stage(const PlanContext& context) = 0;
};

/// The problem outlives the plan.
using PlanFactory = std::function<std::unique_ptr<Plan>(const Problem& problem)>;

/// One stage, which samples the model itself.
ARTESIAN_DECL std::unique_ptr<Plan> make_direct_plan(SamplerStart start_sampler,
                                                     const Problem& problem, std::uint64_t seed);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/plan.ipp>
#endif
