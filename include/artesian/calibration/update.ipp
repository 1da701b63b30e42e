#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include <artesian/analysis/resample.hpp>
#include <artesian/calibration/update.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian::detail {

SamplerStart make_update_start(const Smc& sampler, const Posterior& earlier,
                               const Parameters& parameters, const Observations& observations) {
  constexpr std::size_t max_draw_count = 4096;
  const FloatingPointGuard guard;
  const CalibrationData& data = earlier.calibration_data();
  if (data.model_parameters.names() != parameters.names()) {
    fail("an update needs the earlier posterior's parameters, ",
         format_quoted_list(data.model_parameters.names()), ", but was given ",
         format_quoted_list(parameters.names()));
  }
  const std::size_t count = std::min(max_draw_count, earlier.weights().size());
  if (count == 0) fail("the earlier posterior has no draws to update from");
  const auto draws = std::make_shared<EarlierDraws>(
      EarlierDraws{earlier.names(), Matrix(earlier.parameters().size(), count)});
  double mean_log_likelihood = 0;
  for (Index j = 0; const std::size_t index : resample_draw_indices(earlier, count)) {
    for (Index p = 0; p < draws->values.rows(); ++p)
      draws->values(p, j) = get_draw_value(earlier, index, p);
    mean_log_likelihood += earlier.log_likelihood().data()[index] / static_cast<double>(count);
    ++j;
  }
  // Another mode can take over only if the new rows fit much worse than the earlier ones did.
  constexpr double max_shortfall = 10;
  constexpr double max_shortfall_per_row = 1;
  const auto earlier_row_count = static_cast<double>(data.observations.fitted_rows().size());
  const auto row_count = static_cast<double>(observations.fitted_rows().size());
  draws->min_log_likelihood = mean_log_likelihood * row_count / earlier_row_count - max_shortfall -
                              max_shortfall_per_row * std::abs(row_count - earlier_row_count);
  return [sampler, draws](const Target& target, std::uint64_t seed) {
    return sampler.start(target, seed, draws.get());
  };
}

}  // namespace artesian::detail
