#pragma once

#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// A model run that a `Calibration` requests from its host.
struct ModelRun {
  Index id = 0;                    ///< Identifies the run to `Calibration::tell`.
  Index level = 0;                 ///< From 0 for the cheapest of `Levels`.
  std::vector<double> theta = {};  ///< The values of the model's parameters.
};

}  // namespace artesian
