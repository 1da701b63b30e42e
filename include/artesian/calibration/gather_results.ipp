#pragma once

#include <algorithm>

#include <artesian/calibration/gather_results.hpp>

namespace artesian::detail {

Results make_results(const Posterior& posterior, const ResultsOptions& options,
                     const std::function<Forecast(const ForecastOptions&)>& predict,
                     const std::function<Pointwise(const PointwiseOptions&)>& score_pointwise) {
  Results results{posterior, options.label};
  const Index stored_count = std::ssize(posterior.draws_with_outputs());
  if (stored_count == 0) return results;  // The calibration was stopped before sampling.
  // The results hold four values for each draw and row.
  constexpr Index max_value_count = 16'000'000;
  const Index row_count = posterior.calibration_data().observations.size();
  Index draw_count =
      options.draws.value_or(std::clamp<Index>(max_value_count / row_count, 128, 1000));
  if (!posterior.weighted()) draw_count = std::min(draw_count, stored_count);
  const auto chain_count = static_cast<Index>(posterior.draws().shape()[0]);
  if (draw_count > chain_count) draw_count -= draw_count % chain_count;  // Equal for each chain.

  results.forecast = predict({.seed = options.seed, .draws = draw_count, .fitted_too = true});
  try {
    results.pointwise = score_pointwise({.draws = draw_count});
  } catch (const Error& error) {
    // An informal likelihood has no pointwise density.
    results.pointwise_unavailable_reason = error.what();
  }
  return results;
}

}  // namespace artesian::detail
