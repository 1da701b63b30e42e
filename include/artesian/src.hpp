#pragma once

// Every definition that depends on no user type. To compile them once without CMake, define
// ARTESIAN_SEPARATE_COMPILATION for the whole program and include this header in one file.
// `artesian::compiled` reads this list, and makes one translation unit of each directory.

#include <artesian/analysis/forecast.ipp>
#include <artesian/analysis/leave_one_out.ipp>
#include <artesian/analysis/posterior.ipp>
#include <artesian/analysis/residuals.ipp>
#include <artesian/analysis/scores.ipp>
#include <artesian/analysis/summary.ipp>
#include <artesian/calibration/calibration.ipp>
#include <artesian/calibration/ensembles.ipp>
#include <artesian/calibration/gather_results.ipp>
#include <artesian/calibration/plan.ipp>
#include <artesian/calibration/prediction.ipp>
#include <artesian/calibration/sample.ipp>
#include <artesian/calibration/surrogate_plan.ipp>
#include <artesian/checkpoint/state_file.ipp>
#include <artesian/io/progress_printer.ipp>
#include <artesian/io/report.ipp>
#include <artesian/io/saved_posterior.ipp>
#include <artesian/io/write_csv.ipp>
#include <artesian/io/write_npy.ipp>
#include <artesian/model/runner.ipp>
#include <artesian/numerics/statistics/convergence.ipp>
#include <artesian/numerics/statistics/normal.ipp>
#include <artesian/numerics/statistics/quantiles.ipp>
#include <artesian/core/concepts/binding.ipp>
#include <artesian/core/distributions.ipp>
#include <artesian/core/observations.ipp>
#include <artesian/core/parameters.ipp>
#include <artesian/core/prior.ipp>
#include <artesian/core/transform.ipp>
#include <artesian/error_model/gp_error.ipp>
#include <artesian/error_model/kernels/algebra.ipp>
#include <artesian/error_model/kernels/kernel.ipp>
#include <artesian/error_model/kernels/periodic.ipp>
#include <artesian/error_model/kernels/stationary.ipp>
#include <artesian/likelihood/box_cox.ipp>
#include <artesian/likelihood/densities.ipp>
#include <artesian/likelihood/gaussian.ipp>
#include <artesian/likelihood/groups.ipp>
#include <artesian/likelihood/informal.ipp>
#include <artesian/likelihood/memory.ipp>
#include <artesian/likelihood/noise_scale.ipp>
#include <artesian/numerics/statistics/normal.ipp>
#include <artesian/numerics/statistics/sum_of_logs.ipp>
#include <artesian/sampler/dream_zs.ipp>
#include <artesian/sampler/glue.ipp>
#include <artesian/sampler/glue/options.ipp>
#include <artesian/sampler/linearised.ipp>
#include <artesian/sampler/ml_glue.ipp>
#include <artesian/sampler/mlda.ipp>
#include <artesian/support/read_bytes.ipp>
#include <artesian/support/serialization/binary.ipp>
#include <artesian/support/serialization/state_tree.ipp>
