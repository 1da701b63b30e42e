#pragma once

#include <artesian/analysis/prior_check.hpp>
#include <artesian/calibration/bound_noise.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/core/concepts/executor.hpp>
#include <artesian/model/model_ref.hpp>

namespace artesian::detail {

/// The implementation of `BayesianCalibrator::check_prior`.
ARTESIAN_DECL PriorCheck run_prior_check(const ModelRef& model, const ErrorPolicies& policies,
                                         const Parameters& parameters,
                                         const Observations& observations,
                                         const PriorCheckOptions& options,
                                         const RunOptions& run_options,
                                         const ExecutorRef& executor);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/prior_check.ipp>
#endif
