#pragma once

#include <algorithm>
#include <vector>

#include <artesian/analysis/posterior.hpp>
#include <artesian/core/concepts/executor.hpp>

namespace artesian::detail {

/// Equally weighted draws that have outputs, for a forecast or for pointwise scores.
inline std::vector<const Draw*> select_draws(const Posterior& posterior, Index max_count,
                                             bool takes_forecast_draws = false) {
  const std::vector<Draw>& draws =
      takes_forecast_draws ? posterior.forecast_draws() : posterior.draws_with_outputs();
  check_option(max_count >= 2 && max_count <= 1'000'000, "draws", max_count, "from 2 to 1000000");
  if (draws.empty()) fail("the posterior holds no simulations to forecast from");
  return resample_systematic(
      draws, posterior.weighted() ? max_count : std::min(max_count, std::ssize(draws)));
}

/// Draws are processed in blocks, which bounds the memory, and accumulated in order, which makes
/// the rounding independent of the executor.
inline Index get_draw_block_size(const ExecutorRef& executor) {
  constexpr Index min_block_size = 16;
  constexpr Index draws_per_worker = 4;
  return std::max(min_block_size, draws_per_worker * executor.workers());
}

}  // namespace artesian::detail
