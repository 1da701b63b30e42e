#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "../common/snowpack.hpp"

namespace runoff {

/// The daily input of a rainfall-runoff model, in millimetres.
struct Forcing {
  std::vector<double> rain;
  std::vector<double> evaporation;       ///< Potential.
  std::size_t warm_up_days = 0;          ///< They give no output.
  std::vector<double> temperature = {};  ///< In degrees Celsius; without it there is no snow.

  /// The water that reaches the ground. With snow, `snow` holds the melt rate in mm for each
  /// degree-day and the melt temperature. The snow lies in elevation bands of equal area, whose
  /// temperatures are offset from the catchment's mean.
  std::vector<double> compute_water(std::span<const double> snow) const {
    const Eigen::Array4d offsets{-3, -1, 1, 3};
    example::Snowpack<4> snowpack;
    std::vector<double> water = rain;
    for (std::size_t day = 0; day < temperature.size(); ++day)
      water[day] = snowpack.step(rain[day], offsets + (temperature[day] - snow[1]), snow[0]);
    return water;
  }

  /// A rough mean daily runoff from the warm-up, to fill a slow store at the start.
  double estimate_runoff() const {
    double sum = 0;
    for (std::size_t day = 0; day < warm_up_days; ++day) sum += rain[day] - evaporation[day];
    return std::max(sum, 0.0) / static_cast<double>(std::max<std::size_t>(warm_up_days, 1));
  }
};

}  // namespace runoff
