#pragma once

#include <cstdint>
#include <vector>

#include <artesian/calibration/options.hpp>
#include <artesian/calibration/worker_sharing.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/execution/serial.hpp>
#include <artesian/model/ensemble.hpp>
#include <artesian/model/model_ref.hpp>
#include <artesian/surrogate/design.hpp>
#include <artesian/surrogate/trained.hpp>

namespace artesian {

/// The options of `train`.
struct TrainingOptions {
  std::uint64_t seed = 1;  ///< Seeds the choice of held-out runs, and the training.
  /// Holds out the last runs rather than a random choice. Only for an ensemble in random order.
  bool hold_out_last = false;
};

namespace detail {

struct TrainingSplit {
  TrainingSet runs;
  std::vector<Index> held_out = {};  ///< Indices of the runs that measure the error.
};

/// Validates the successful runs, and converts them to the sampler's coordinates.
ARTESIAN_DECL TrainingSet to_training_set(const Ensemble& ensemble, const Parameters& parameters);

/// Selects the runs to hold out.
ARTESIAN_DECL TrainingSplit split_runs(TrainingSet runs, double holdout_fraction,
                                       const TrainingOptions& options);

ARTESIAN_DECL Ensemble evaluate_design(const ModelRef& model, const Parameters& parameters,
                                       const Observations& observations, Index run_count,
                                       const Design& design, const RunOptions& options,
                                       const ExecutorRef& executor);

}  // namespace detail

/// Runs a model on a design over the prior. If the observer stops it, the runs so far are returned.
template <Model M, Executor X = Serial>
Ensemble run_design(M model, const Parameters& parameters, const Observations& observations,
                    Index run_count, const Design& design = {}, const RunOptions& options = {},
                    const X& executor = {}) {
  detail::check_worker_sharing<M, X>();
  return detail::evaluate_design(detail::make_model_ref(model), parameters, observations, run_count,
                                 design, options, executor);
}

/// Trains a surrogate on finished runs, and measures its error on those that it holds out.
template <TrainableSurrogate S, Executor X = Serial>
auto train(const S& surrogate, const Parameters& parameters, const Ensemble& ensemble,
           const TrainingOptions& options = {}, const X& executor = {})
    -> TrainedSurrogate<decltype(surrogate.emulate(TrainingSet{}, 0, executor))> {
  const detail::FloatingPointGuard guard;
  const detail::TrainingSplit split = detail::split_runs(
      detail::to_training_set(ensemble, parameters), surrogate.options().holdout, options);
  return detail::train_surrogate(surrogate, parameters, split.runs, split.held_out, options.seed,
                                 executor);
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/ensembles.ipp>
#endif
