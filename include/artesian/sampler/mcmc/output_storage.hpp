#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>

namespace artesian::detail {

/// How many draws of all chains retain their outputs.
struct OutputStorage {
  Index full_count;
  Index forecast_count = 0;  ///< Of `Draws::forecast_draws`.
  std::shared_ptr<const std::vector<Index>> forecast_rows = nullptr;  ///< Null if there are none.
};

/// In a long table most outputs belong to fitted rows. Unless forecasts need those, they serve only
/// diagnostics, for which a few draws suffice.
inline OutputStorage plan_output_storage(const Target& target) {
  constexpr Index max_value_count = Index{1} << 22;  // 32 MB, for each of the two kinds.
  constexpr Index min_forecast_count = 128;
  const Index output_count = std::max<Index>(target.levels.back().output_count, 1);
  const Index max_count = max_draws_with_outputs(output_count);
  // Block validation regresses the outputs on the parameters.
  const Index full_count =
      std::max(max_value_count / output_count, 8 * (target.model_dimension + 2));
  if (target.forecasts_need_residuals || full_count >= max_count) return {max_count};

  const Observations& table = *target.observations;
  auto rows = std::make_shared<const std::vector<Index>>(
      table.rows([&](Index row) { return !table.fitted(row); }));
  const Index row_count = std::ssize(*rows);
  if (2 * row_count > output_count) return {max_count};
  return {full_count,
          std::clamp(max_value_count / std::max<Index>(row_count, 1), min_forecast_count,
                     max_draws_with_outputs(row_count)),
          std::move(rows)};
}

}  // namespace artesian::detail
