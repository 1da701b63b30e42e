#pragma once

#include <cstdint>

#include <artesian/checkpoint/options.hpp>
#include <artesian/core/progress.hpp>

namespace artesian {

/// The settings of one calibration or analysis that belong to no policy.
struct RunOptions {
  std::uint64_t seed = 1;  ///< With the same seed, a build gives the same draws on any executor.
  Observer observer = {};  ///< Receives the progress, and can stop the run.
  CheckpointOptions checkpoint = {};  ///< By default nothing is saved.
};

/// The options of `BayesianCalibrator::predict`.
struct ForecastOptions {
  std::uint64_t seed = 1;   ///< Seeds the draws of the errors.
  Index draws = 1000;       ///< The maximum number of posterior draws to use.
  bool fitted_too = false;  ///< Also forecasts the fitted rows, to show the fit.
  bool joint = false;       ///< Also draws realisations, at a cost cubic in the rows of a dense GP.
  CheckpointOptions checkpoint = {};  ///< Stores the slow runs of a scenario.
  /// If false, forecasts the quantity itself: without the rows' measurement sds, or without all the
  /// noise of a likelihood that is not Gaussian. Structural error and a Gaussian nugget remain.
  bool noise = true;
};

}  // namespace artesian
