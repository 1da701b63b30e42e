#pragma once

#include <functional>
#include <vector>

#include <artesian/analysis/forecast.hpp>

namespace artesian {

/// The mixture of several models' forecasts of the same rows. The `weights`, such as those of a
/// `ModelComparison`, need not sum to one.
ARTESIAN_DECL Forecast
average_forecasts(const std::vector<std::reference_wrapper<const Forecast>>& forecasts,
                  const std::vector<double>& weights);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/model_averaging.ipp>
#endif
