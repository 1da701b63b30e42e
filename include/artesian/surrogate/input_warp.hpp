#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <artesian/core/parameters.hpp>

namespace artesian::detail {

/// Compresses the coordinates whose priors have a heavy tail, by asinh. Otherwise a few runs far
/// out would set an emulator's length scales.
class InputWarp {
 public:
  explicit InputWarp(const Parameters& parameters) {
    constexpr double tail_probability = 0.001;
    constexpr double max_tail_length = 10;  // In interquartile ranges; 2.3 for a normal prior.
    for (Index axis = 0; axis < parameters.dimension(); ++axis) {
      const Prior& prior = parameters.prior(parameters.parameter_index(axis));
      const auto get_quantile = [&](double p) { return prior.coordinate(prior.quantile(p)); };
      const double median = get_quantile(0.5);
      const double range = parameters.interquartile_range(axis);
      const double lower = get_quantile(tail_probability);
      const double upper = get_quantile(1 - tail_probability);
      const bool is_heavy_below = median - lower > max_tail_length * range;
      const bool is_heavy_above = upper - median > max_tail_length * range;
      if (!is_heavy_below && !is_heavy_above) continue;
      // From the light end, if there is one, the warp resembles a logarithm.
      const double origin = !is_heavy_below ? lower : !is_heavy_above ? upper : median;
      axes_.push_back({axis, origin, origin == median ? range : std::abs(median - origin) / 4});
    }
  }

  Vector apply(std::span<const double> point) const {
    Vector warped = as_vector(point);
    for (const auto& [index, origin, scale] : axes_)
      warped[index] = std::asinh((warped[index] - origin) / scale);
    return warped;
  }

  Matrix apply_to_rows(Matrix points) const {
    for (const auto& [index, origin, scale] : axes_) {
      for (double& x : as_span(points.col(index))) x = std::asinh((x - origin) / scale);
    }
    return points;
  }

 private:
  struct Axis {
    Index index;
    double origin;
    double scale;
  };

  std::vector<Axis> axes_;
};

}  // namespace artesian::detail
