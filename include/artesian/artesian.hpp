#pragma once

// Everything that needs no optional dependency, except what is slow to compile and rarely used:
// see io/report.hpp, io/saved_posterior.hpp and io/write_npy.hpp.

/// @namespace artesian
/// The C++ interface. Names in `artesian::detail` are internal.

#include <artesian/analysis/data_worth.hpp>
#include <artesian/analysis/leave_one_out.hpp>
#include <artesian/analysis/model_averaging.hpp>
#include <artesian/analysis/model_comparison.hpp>
#include <artesian/analysis/residuals.hpp>
#include <artesian/calibration/sample.hpp>
#include <artesian/calibration/sensitivity.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/io/progress_printer.hpp>
#include <artesian/io/read_ensemble.hpp>
#include <artesian/io/read_observations.hpp>
#include <artesian/io/series.hpp>
#include <artesian/io/write_csv.hpp>
#include <artesian/likelihood/box_cox.hpp>
#include <artesian/likelihood/groups.hpp>
#include <artesian/likelihood/informal.hpp>
#include <artesian/likelihood/shaped.hpp>
#include <artesian/prior/ensemble_prior.hpp>
#include <artesian/prior/gaussian_field.hpp>
#include <artesian/sampler/ensemble_smoother.hpp>
#include <artesian/sampler/glue.hpp>
#include <artesian/sampler/linearised.hpp>
#include <artesian/sampler/ml_glue.hpp>
#include <artesian/sampler/mlda.hpp>
#include <artesian/sampler/smc.hpp>
#include <artesian/surrogate/surrogates.hpp>
