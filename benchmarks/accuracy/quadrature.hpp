#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "accuracy/densities.hpp"

// The posterior of a model with a few parameters and known noise, on a grid.

namespace accuracy {

/// Minus infinity where the model fails.
inline double compute_log_posterior(const Study& study, const art::Vector& point) {
  const double log_prior = study.parameters.log_prior(point);
  if (log_prior == -art::infinity) return log_prior;
  const art::Vector values = study.parameters.values(point);
  std::vector<double> outputs(static_cast<std::size_t>(study.table.size()));
  study.model(Theta{values.data(), static_cast<std::size_t>(values.size())}, outputs);
  double sum = 0;
  for (const Index row : study.table.fitted_rows()) {
    sum += square((study.table.value(row) - outputs[static_cast<std::size_t>(row)]) /
                  study.table.sd(row));
  }
  return std::isnan(sum) ? -art::infinity : log_prior - sum / 2;
}

/// Of each coordinate, by the midpoint rule in `box`, which must hold one mode and nothing else of
/// weight. The box is contracted to the mode several times.
inline std::vector<Moments> integrate_posterior(const Study& study, std::vector<art::Interval> box,
                                                int node_count = 40) {
  constexpr int pass_count = 3;
  constexpr double negligible_log_ratio = 16;
  std::vector<Moments> moments(box.size());
  const auto total_count = static_cast<int>(std::pow(node_count, box.size()));
  for (int pass = 0; pass < pass_count; ++pass) {
    const auto get_coordinate = [&, grid = box](int node, std::size_t axis) {
      for (std::size_t i = 0; i < axis; ++i) node /= node_count;
      return std::lerp(grid[axis].lower, grid[axis].upper, (node % node_count + 0.5) / node_count);
    };
    std::vector<double> log_densities;
    art::Vector point(std::ssize(box));
    for (int node = 0; node < total_count; ++node) {
      for (std::size_t axis = 0; axis < box.size(); ++axis)
        point[static_cast<Index>(axis)] = get_coordinate(node, axis);
      log_densities.push_back(compute_log_posterior(study, point));
    }
    const double max_log_density = std::ranges::max(log_densities);
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      const double step = (box[axis].upper - box[axis].lower) / node_count;
      MomentSums sums;
      art::Interval range{art::infinity, -art::infinity};
      for (int node = 0; const double log_density : log_densities) {
        const double x = get_coordinate(node++, axis);
        sums.add(x, std::exp(log_density - max_log_density));
        if (log_density > max_log_density - negligible_log_ratio)
          range = {std::min(range.lower, x - 2 * step), std::max(range.upper, x + 2 * step)};
      }
      moments[axis] = sums.get_moments();
      box[axis] = {std::max(box[axis].lower, range.lower), std::min(box[axis].upper, range.upper)};
    }
  }
  return moments;
}

/// Sets the truths of a problem whose posterior lies within `box`.
inline void add_integrated_truths(Problem& problem, const std::vector<art::Interval>& box) {
  const Study& study = problem.study.value();
  for (std::size_t axis = 0; const Moments& truth : integrate_posterior(study, box)) {
    if (study.parameters.prior(static_cast<Index>(axis)).logarithmic()) {
      problem.add_logarithm(axis++, truth);
    } else {
      problem.add_parameter(axis++, truth);
    }
  }
}

}  // namespace accuracy
