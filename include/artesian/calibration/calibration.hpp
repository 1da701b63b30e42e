#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/bound_noise.hpp>
#include <artesian/calibration/model_run.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/calibration/plan.hpp>
#include <artesian/execution/serial.hpp>
#include <artesian/model/model_ref.hpp>

namespace artesian {
namespace detail {

class CalibrationDriver;

/// The policies of a calibrator, without their types. They are used only during construction.
struct CalibrationPolicies {
  std::vector<ModelRef> levels;
  ErrorPolicies errors;
  PlanFactory make_plan;
};

}  // namespace detail

/// A calibration in progress. It asks for model runs and is told their results, so a host with
/// its own main loop can drive it. `BayesianCalibrator::calibrate` gives the same draws.
class Calibration {
 public:
  /// Called by `BayesianCalibrator::start`.
  ARTESIAN_DECL Calibration(const detail::CalibrationPolicies& policies,
                            const Parameters& parameters, const Observations& observations,
                            std::uint64_t seed, const CheckpointOptions& checkpoint_options);

  /// Takes over the calibration. `other` can then only be assigned to or destroyed.
  ARTESIAN_DECL Calibration(Calibration&& other) noexcept;

  /// Ends this calibration, and takes over that of `other`.
  ARTESIAN_DECL Calibration& operator=(Calibration&& other) noexcept;

  /// Releases the checkpoint directory.
  ARTESIAN_DECL ~Calibration();

  /// Whether no model run is left to ask for or to tell.
  ARTESIAN_DECL bool finished() const;

  /// The phase and its diagnostics, as of the last completed round.
  ARTESIAN_DECL Status status() const;

  /// The pending runs. They are independent, and may be told in any order. Empty once the
  /// calibration has finished. The executor trains surrogates, and runs no model.
  ARTESIAN_DECL std::vector<ModelRun> ask(const ExecutorRef& executor = Serial{});

  /// One run that has not been asked for yet, for a worker that is free. Empty if the calibration
  /// has finished, or must first be told more results.
  ARTESIAN_DECL std::optional<ModelRun> ask_next(const ExecutorRef& executor = Serial{});

  /// Gives a run's outputs, one for each row of the observations.
  ARTESIAN_DECL void tell(Index id, std::span<const double> outputs);

  /// Counts the run `id` as failed. The summary quotes the first `reason`.
  ARTESIAN_DECL void tell_failure(Index id, const std::string& reason);

  /// Makes all remaining runs with `simulator`, unless the observer stops the calibration.
  template <class M>
  void run(M& simulator, const Observer& observer, const ExecutorRef& executor) {
    run_levels(detail::make_level_refs(simulator), observer, executor);
  }

  /// The result so far. It has no draws before sampling has begun.
  ARTESIAN_DECL Posterior posterior() const&;

  /// The result so far, with the draws moved instead of copied.
  ARTESIAN_DECL Posterior posterior() &&;

 private:
  ARTESIAN_DECL void run_levels(std::span<const detail::ModelRef> levels, const Observer& observer,
                                const ExecutorRef& executor);

  std::unique_ptr<detail::CalibrationDriver> driver_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/calibration.ipp>
#endif
