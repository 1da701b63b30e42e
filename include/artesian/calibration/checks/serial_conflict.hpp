#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/linear_response.hpp>
#include <artesian/calibration/serial_limits/limits.hpp>

namespace artesian::detail {

/// For a sampler that cannot start again with `SerialLimits`: warns if they are needed, judging by
/// the model's linearization at the draws.
inline void add_serial_conflict_warning(const Problem& problem, const BoundNoise& noise,
                                        const std::vector<Draw>& draws,
                                        std::vector<std::string>& notes) {
  const Index min_count = LinearResponse::get_min_draw_count(problem.model_parameters);
  const auto has_other_weight = [&](const Draw& draw) {
    return draw.weight != draws.front().weight;
  };
  if (std::ssize(draws) < min_count || problem.is_informal ||
      std::ranges::any_of(draws, has_other_weight))
    return;
  SerialLimits limits;
  for (LongSeries& series : find_long_series(problem)) {
    const SeriesResiduals residuals{problem, noise, std::move(series)};
    const RowTransforms& transforms = residuals.transforms();
    const LinearResponse response{
        problem.model_parameters, transforms,
        resample_systematic(draws, std::min(std::ssize(draws), 4 * min_count))};
    const auto fit = LeastSquaresFit::from_linear_model(
        residuals.compute(transforms.invert_table(response.mean_outputs)),
        scale_rows(take_rows(response.slopes, residuals.series().rows), residuals.weights()));
    limits.limit_on_conflict(problem, residuals, fit, draws);
  }
  if (limits.has_conflict())
    notes.push_back(warning(limits.describe_conflict(),
                            "Forecasts will be poor unless priors limit ",
                            limits.describe_limits(problem), "."));
}

}  // namespace artesian::detail
