#pragma once

#include <cmath>
#include <iomanip>
#include <string>

#include <artesian/support/error.hpp>

namespace artesian {

/// The correction that block validation finds for the forecasts of one group.
struct Recalibration {
  std::string group = {};   ///< The name of the observation group.
  double coverage = 0.95;   ///< Of the 95 % intervals in the validation, before the correction.
  double width_factor = 1;  ///< Multiplies each forecast's deviations from its median.

  /// A sentence for the summary.
  std::string describe() const {
    return detail::concat(
        "In block validation, the 95 % intervals", group.empty() ? "" : " of group '" + group + "'",
        " held ", std::lround(100 * coverage), " % of the fitted values. ",
        width_factor == 1
            ? "Forecasts need no recalibration."
            : detail::concat("Forecasts are recalibrated to ", std::fixed, std::setprecision(2),
                             width_factor, " times their width."));
  }
};

}  // namespace artesian
