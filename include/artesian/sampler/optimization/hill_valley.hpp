#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include <artesian/sampler/optimization/local_optimizer.hpp>

namespace artesian::detail {

/// The runs of a test that finds no valley.
inline constexpr Index hill_valley_run_count = 3;

/// The hill-valley test (Ursem 1999). If the density rises along the straight line from `point` to
/// the nearest of `modes`, the point is taken to be in that mode's basin, at a fraction of the cost
/// of an optimization. Otherwise `start` is set to the highest point before the density falls.
inline SamplerTask test_hill_valley(const Target& target, Index level, Vector point,
                                    std::span<const LocalOptimizer> modes,
                                    std::optional<Evaluation>& start) {
  // Of the distance to the mode. They are denser near the point, where a small basin ends.
  constexpr std::array<double, hill_valley_run_count - 1> fractions{0.1, 0.35};
  constexpr double tolerance = 1;  // In log density. Chains cross a shallower valley.
  Evaluation highest{.point = point, .level = level};
  co_yield highest;
  if (highest.log_likelihood == -infinity) co_return;

  const Vector z = target.prior.to_standard_normal(point);
  const Evaluation& mode =
      std::ranges::min_element(modes, {}, [&](const LocalOptimizer& optimizer) {
        return optimizer.compute_squared_distance(z);
      })->best();
  bool has_valley = false;
  for (std::size_t i = 0; i < fractions.size() && !has_valley; ++i) {
    Evaluation probe{.point = point, .level = level};
    scale(probe.point, 1 - fractions[i]);
    add_scaled(probe.point, fractions[i], mode.point);
    if (target.prior.log_prior(probe.point) > -infinity) co_yield probe;
    const double gain = target.log_density(probe) - target.log_density(highest);
    has_valley = gain < -tolerance;
    if (gain > 0) highest = std::move(probe);
  }
  const double likelihood_gain = mode.log_likelihood - highest.log_likelihood;
  const bool is_above_mode = likelihood_gain < -tolerance &&
                             target.log_density(mode) < target.log_density(highest) - tolerance;
  if (has_valley || is_above_mode) start = std::move(highest);
}

}  // namespace artesian::detail
