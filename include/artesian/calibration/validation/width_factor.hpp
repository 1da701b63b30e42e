#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include <artesian/analysis/block_validation.hpp>
#include <artesian/calibration/row_transforms.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian::detail {

/// The factor by which the 95 % intervals of one group must widen to hold 95 % of its values,
/// shrunk towards 1 by its standard error over the blocks (a positive-part James-Stein estimate).
inline double compute_width_factor(const BlockValidation& validation,
                                   const RowTransforms& transforms, Index group) {
  constexpr double level = 0.95;
  constexpr double max_factor = 100;
  const Forecast& forecast = validation.forecast;
  const std::vector<double> medians = forecast.quantile(0.5);
  const std::vector<Interval> intervals = forecast.interval(level);
  std::vector<double> ratios;  // Of each error to the half of the interval on its side.
  std::map<Index, std::vector<double>> block_ratios;
  for (Index i = 0; const Index row : forecast.rows()) {
    std::array values{forecast.table().value(row), at(medians, i), at(intervals, i).lower,
                      at(intervals, i).upper};
    const Index block = at(validation.blocks, i++);
    if (forecast.table().get_group_index(row) != group || !forecast.table().is_measurement(row))
      continue;
    transforms.apply(group, values);
    const auto [observed, median, lower, upper] = values;
    const double half_width = observed < median ? median - lower : upper - median;
    ratios.push_back(
        observed == median ? 0 : std::min(std::abs(observed - median) / half_width, max_factor));
    block_ratios[block].push_back(ratios.back());
  }
  if (block_ratios.size() < 2) return 1;
  const double mean_square = squared_norm(as_vector(ratios)) / static_cast<double>(ratios.size());
  double variance = 0;  // Of the logarithm of the root mean square ratio, with blocks as clusters.
  for (const auto& [block, members] : block_ratios) {
    const double excess =
        squared_norm(as_vector(members)) - mean_square * static_cast<double>(members.size());
    variance += std::pow(excess / (2 * mean_square * static_cast<double>(ratios.size())), 2);
  }
  const auto block_count = static_cast<double>(block_ratios.size());
  variance *= block_count / (block_count - 1);
  sort_values(ratios);
  const double log_factor = std::log(std::max(compute_quantile(ratios, level), 1 / max_factor));
  return log_factor * log_factor > variance ? std::exp(log_factor - variance / log_factor) : 1;
}

/// Multiplies the deviations of the forecast's entry `i` from its median by `factor`, in the
/// transformed values. Samples at the transform's floor, such as zero flows, stay there.
inline void scale_forecast_row(Forecast::Data& data, Index i, const RowTransforms& transforms,
                               Index group, double factor) {
  double median = compute_quantile(as_span(data.samples.col(i)), 0.5);
  transforms.apply(group, {&median, 1});
  const auto scale_samples = [&](std::span<double> samples) {
    std::vector<double> transformed(samples.begin(), samples.end());
    transforms.apply(group, transformed);
    for (std::size_t k = 0; k < samples.size(); ++k) {
      if (samples[k] > transforms.get_floor(group))
        samples[k] = transforms.invert(group, std::lerp(median, transformed[k], factor));
    }
  };
  const auto compute_moments = [&] {
    Vector samples = data.samples.col(i);
    return standardize(samples);
  };
  const auto [old_mean, old_sd] = compute_moments();
  for (Matrix* samples : {&data.samples, &data.replicates, &data.noise_free})
    scale_samples(as_span(samples->col(i)));
  for (std::size_t d = 0; data.realisations && d < data.realisations->shape(0); ++d)
    scale_samples({&(*data.realisations)(d, to_size(i)), 1});
  const auto [new_mean, new_sd] = compute_moments();
  at(data.mean, i) += new_mean - old_mean;
  VarianceShares& shares = at(data.variances, i);
  for (double* variance : {&shares.parameters, &shares.structure, &shares.surrogate,
                           &shares.unresolvable, &shares.measurement})
    *variance *= old_sd > 0 ? std::pow(new_sd / old_sd, 2) : 1;
}

}  // namespace artesian::detail
