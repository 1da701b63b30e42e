#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include <artesian/analysis/sensitivity.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/calibration/worker_sharing.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/execution/serial.hpp>
#include <artesian/model/model_ref.hpp>
#include <artesian/surrogate/trained.hpp>

namespace artesian {

/// The options of `compute_sobol_indices` and `compute_morris_effects`.
struct SensitivityOptions {
  /// The maximum number of runs. By default 1,024 × (factors + 2) for Sobol indices, and 20 ×
  /// (factors + 1) for Morris screening.
  std::optional<Index> runs = {};
  bool by_parameter_group = true;  ///< Whether each `ParameterGroup` is one factor.
};

namespace detail {

ARTESIAN_DECL SobolIndices run_sobol_analysis(const ModelRef& model, const Parameters& parameters,
                                              const Observations& observations,
                                              const SensitivityOptions& options,
                                              const RunOptions& run_options,
                                              const ExecutorRef& executor);

ARTESIAN_DECL MorrisEffects run_morris_analysis(const ModelRef& model, const Parameters& parameters,
                                                const Observations& observations,
                                                const SensitivityOptions& options,
                                                const RunOptions& run_options,
                                                const ExecutorRef& executor);

}  // namespace detail

/// First-order and total Sobol indices of all outputs under the prior. The observed values are not
/// used. If the observer stops it, the result is from the runs so far.
template <Model M, Executor X = Serial>
SobolIndices compute_sobol_indices(M model, const Parameters& parameters,
                                   const Observations& observations,
                                   const SensitivityOptions& options = {},
                                   const RunOptions& run_options = {}, const X& executor = {}) {
  detail::check_worker_sharing<M, X>();
  return detail::run_sobol_analysis(detail::make_model_ref(model), parameters, observations,
                                    options, run_options, executor);
}

/// Morris screening, which ranks the factors with far fewer runs.
template <Model M, Executor X = Serial>
MorrisEffects compute_morris_effects(M model, const Parameters& parameters,
                                     const Observations& observations,
                                     const SensitivityOptions& options = {},
                                     const RunOptions& run_options = {}, const X& executor = {}) {
  detail::check_worker_sharing<M, X>();
  return detail::run_morris_analysis(detail::make_model_ref(model), parameters, observations,
                                     options, run_options, executor);
}

/// A model whose outputs are the predictions of `surrogate`, without their error. Threads can share
/// it.
template <Emulator E>
std::function<bool(std::span<const double>, std::span<double>)> make_surrogate_model(
    const TrainedSurrogate<E>& surrogate, const Parameters& parameters,
    const Observations& observations) {
  surrogate.check(parameters, observations.size());
  return [parameters, predict = surrogate.make_evaluator().predict](std::span<const double> theta,
                                                                    std::span<double> outputs) {
    Vector predicted;
    if (!predict(detail::as_span(parameters.point(theta)), predicted)) return false;
    if (std::ssize(outputs) != predicted.size()) {
      detail::fail("the surrogate predicts ", predicted.size(), " outputs, but the table has ",
                   outputs.size(), " rows");
    }
    std::copy_n(predicted.data(), outputs.size(), outputs.data());
    return true;
  };
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/sensitivity.ipp>
#endif
