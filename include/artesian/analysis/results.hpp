#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <artesian/analysis/forecast.hpp>
#include <artesian/analysis/pointwise.hpp>
#include <artesian/analysis/posterior.hpp>

namespace artesian {

/// The contents of a report or a netCDF file for one calibration. Only `posterior` is required.
struct Results {
  Posterior posterior;                            ///< The draws and their summary.
  std::string label = {};                         ///< Identifies the calibration in a report.
  std::optional<Forecast> forecast = {};          ///< The posterior predictive distribution.
  std::optional<Pointwise> pointwise = {};        ///< The pointwise log-likelihood.
  std::string pointwise_unavailable_reason = {};  ///< Why `pointwise` is empty, for the report.
};

/// Calibrations to overlay. The last is drawn on top.
using Overlay = std::vector<std::reference_wrapper<const Results>>;

}  // namespace artesian
