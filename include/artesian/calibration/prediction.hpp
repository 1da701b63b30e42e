#pragma once

#include <artesian/analysis/block_validation.hpp>
#include <artesian/analysis/forecast.hpp>
#include <artesian/analysis/pointwise.hpp>
#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/bound_noise.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/core/concepts/executor.hpp>
#include <artesian/model/model_ref.hpp>

// The implementation of `BayesianCalibrator::predict`, `pointwise` and `validate`. Each function
// throws unless `policies` are those that made the posterior.

namespace artesian::detail {

/// Forecasts rows of the calibration's table from the stored outputs.
ARTESIAN_DECL Forecast predict_calibrated_table(const Posterior& posterior,
                                                const ErrorPolicies& policies,
                                                const ForecastOptions& options,
                                                const ExecutorRef& executor);

/// Another model of the calibrated parameters, which fills another table.
struct Scenario {
  ModelRef model;
  const Observations& table;
  ModelTraits calibrated_traits;  ///< Of the calibrated model, whose parameter names may apply.
};

ARTESIAN_DECL Forecast predict_scenario(const Posterior& posterior, const ErrorPolicies& policies,
                                        const Scenario& scenario, const ForecastOptions& options,
                                        const ExecutorRef& executor);

ARTESIAN_DECL Pointwise compute_pointwise(const Posterior& posterior, const ErrorPolicies& policies,
                                          const PointwiseOptions& options,
                                          const ExecutorRef& executor);

ARTESIAN_DECL BlockValidation validate_blocks(const Posterior& posterior,
                                              const ErrorPolicies& policies,
                                              const BlockValidationOptions& options,
                                              const ExecutorRef& executor);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/prediction.ipp>
#endif
