#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/model/levels.hpp>

// The straight line of Rudolph et al. (2023): 500 noisy values of 2x + 1 on [0, 1]. Its coarse
// levels see only every second and every fourth of them.

namespace example::regression {

inline constexpr std::size_t point_count = 500;
inline constexpr double noise_sd = 0.64;

inline artesian::Parameters parameters() {
  return {{"slope", artesian::Uniform{-4, 4}}, {"intercept", artesian::Uniform{-2, 2}}};
}

/// The line at every `stride`-th point.
struct Line {
  std::size_t stride = 1;

  void operator()(std::span<const double> theta, std::span<double> values) const {
    const double step = theta[0] * static_cast<double>(stride) / (point_count - 1);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = theta[1] + step * static_cast<double>(i);
  }
};

inline artesian::Observations observations() {
  std::vector<double> truth(point_count);
  Line{}(std::vector{2.0, 1.0}, truth);
  artesian::Random random{1, "regression"};
  artesian::Observations table;
  for (const double y : truth) table.add({.value = y + noise_sd * random.normal(), .sd = noise_sd});
  return table;
}

inline artesian::Level<Line> make_level(std::size_t stride) {
  artesian::LevelOptions options{.cost = 1e-6 / static_cast<double>(stride)};
  for (std::size_t row = 0; row < point_count && stride > 1; row += stride)
    options.rows.push_back(static_cast<artesian::Index>(row));
  return {Line{stride}, options};
}

inline auto levels() { return artesian::Levels{make_level(4), make_level(2), make_level(1)}; }

}  // namespace example::regression
