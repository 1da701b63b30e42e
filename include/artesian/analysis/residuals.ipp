#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include <artesian/analysis/residuals.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/numerics/statistics/spacing.hpp>
#include <artesian/support/random.hpp>

namespace artesian {
namespace detail {

inline void check_column(std::string_view name, std::span<const double> column, std::size_t size) {
  if (column.size() != size) fail("there are ", column.size(), " ", name, " for ", size, " values");
  const auto non_finite =
      std::ranges::find_if_not(column, [](double x) { return std::isfinite(x); });
  if (non_finite != column.end())
    fail("entry ", non_finite - column.begin() + 1, " of the ", name, " is ", *non_finite);
}

inline Curve make_bins(std::string_view option, Index count) {
  check_option(count >= 1 && count <= 100'000, option, count, "from 1 to 100000");
  return Curve(to_size(count));
}

inline void add_to_bin(CurvePoint& bin, double x, double y) {
  bin = {bin.x + x, bin.y + y, bin.count + 1};
}

/// Turns sums into means, and drops the bins that are empty.
inline Curve average_bins(Curve bins) {
  std::erase_if(bins, [](const CurvePoint& bin) { return bin.count == 0; });
  for (auto& [x, y, count] : bins) {
    x /= static_cast<double>(count);
    y /= static_cast<double>(count);
  }
  return bins;
}

/// Bounds the run time: with more pairs than this, the values are subsampled.
inline constexpr double max_pair_count = 2e7;

}  // namespace detail

std::vector<double> Residuals::select(std::span<const double> column) const {
  std::vector<double> result(rows.size());
  std::ranges::transform(rows, result.begin(), [&](Index i) { return detail::at(column, i); });
  return result;
}

Residuals residuals(const Posterior& posterior, std::optional<std::string_view> group) {
  const detail::FloatingPointGuard guard;
  const Observations& table = posterior.calibration_data().observations;
  if (posterior.draws_with_outputs().empty()) detail::fail("the posterior holds no simulations");
  Vector sum = Vector::Zero(table.size());
  double total_weight = 0;
  for (const Draw& draw : posterior.draws_with_outputs()) {
    detail::add_scaled(sum, draw.weight, draw.outputs);
    total_weight += draw.weight;
  }
  Residuals result{group ? table.fitted_rows(table.group(*group)) : table.fitted_rows()};
  for (const Index row : result.rows) {
    result.simulated.push_back(sum[row] / total_weight);
    result.values.push_back(table.residual(row, sum[row] / total_weight));
  }
  return result;
}

Curve autocorrelation(std::span<const double> values, std::span<const double> times, Index lags) {
  const detail::FloatingPointGuard guard;
  detail::check_column("values", values, values.size());
  detail::check_column("times", times, values.size());
  Curve bins = detail::make_bins("lags", lags);
  const std::optional<double> step = detail::compute_median_step({times.begin(), times.end()});
  if (!step || std::ranges::min(values) == std::ranges::max(values)) return {};
  Matrix standardized = detail::as_vector(values);
  detail::centre_columns(standardized);
  detail::scale(standardized, std::sqrt(static_cast<double>(standardized.size()) /
                                        detail::squared_norm(standardized)));

  const std::vector<std::size_t> order = detail::argsort(times);
  const auto find_lag = [&](std::size_t i, double steps) {
    return std::ranges::partition_point(
        order, [&](std::size_t j) { return (times[j] - times[i]) / *step < steps; });
  };
  const auto get_later_indices = [&](std::size_t i) {
    return std::span{find_lag(i, 0.5), find_lag(i, static_cast<double>(lags) + 0.5)};
  };
  double pair_count = 0;
  for (const std::size_t i : order) pair_count += static_cast<double>(get_later_indices(i).size());
  Random random{0, "pairs"};
  for (const std::size_t i : order) {
    if (random.uniform() * pair_count > detail::max_pair_count) continue;
    for (const std::size_t j : get_later_indices(i)) {
      const double lag = times[j] - times[i];
      const Index bin = std::min(static_cast<Index>(lag / *step - 0.5), lags - 1);
      detail::add_to_bin(detail::at(bins, bin), lag,
                         standardized.data()[i] * standardized.data()[j]);
    }
  }
  return detail::average_bins(std::move(bins));
}

Curve variogram(std::span<const double> values, const std::vector<std::vector<double>>& coordinates,
                Index bins) {
  const detail::FloatingPointGuard guard;
  detail::check_column("values", values, values.size());
  Curve curve = detail::make_bins("bins", bins);
  double diagonal = 0;
  for (const std::vector<double>& axis : coordinates) {
    detail::check_column("coordinates", axis, values.size());
    if (!axis.empty())
      diagonal = std::hypot(diagonal, std::ranges::max(axis) - std::ranges::min(axis));
  }
  if (diagonal == 0) return {};
  std::vector<std::size_t> indices(values.size());
  std::iota(indices.begin(), indices.end(), 0);
  Random{0, "pairs"}.shuffle(std::span{indices});
  indices.resize(
      std::min(indices.size(), static_cast<std::size_t>(std::sqrt(2 * detail::max_pair_count))));
  for (std::size_t a = 0; a < indices.size(); ++a) {
    const std::size_t i = indices[a];
    for (const std::size_t j : std::span{indices}.first(a)) {
      double squared_distance = 0;
      for (const auto& axis : coordinates)
        squared_distance += (axis[i] - axis[j]) * (axis[i] - axis[j]);
      const double distance = std::sqrt(squared_distance);
      const auto bin = static_cast<Index>(2 * distance / diagonal * static_cast<double>(bins));
      const double difference = values[i] - values[j];
      if (bin < bins)
        detail::add_to_bin(detail::at(curve, bin), distance, difference * difference / 2);
    }
  }
  return detail::average_bins(std::move(curve));
}

Curve spread_against_level(std::span<const double> values, std::span<const double> levels,
                           Index bins) {
  const detail::FloatingPointGuard guard;
  detail::check_column("values", values, values.size());
  detail::check_column("levels", levels, values.size());
  Curve curve = detail::make_bins("bins", bins);
  for (std::size_t rank = 0; const std::size_t i : detail::argsort(levels)) {
    detail::add_to_bin(curve[rank++ * curve.size() / values.size()], levels[i],
                       values[i] * values[i]);
  }
  curve = detail::average_bins(std::move(curve));
  for (CurvePoint& point : curve) point.y = std::sqrt(point.y);
  return curve;
}

Curve normal_qq(std::span<const double> values) {
  const detail::FloatingPointGuard guard;
  detail::check_column("values", values, values.size());
  Curve curve;
  for (double rank = 0.5; const std::size_t i : detail::argsort(values)) {
    curve.push_back(
        {detail::normal_quantile(rank++ / static_cast<double>(values.size())), values[i], 1});
  }
  return curve;
}

Curve pit_histogram(std::span<const double> probabilities, Index bins) {
  const detail::FloatingPointGuard guard;
  Curve curve = detail::make_bins("bins", bins);
  if (probabilities.empty()) return {};
  const auto count = static_cast<double>(bins);
  for (const double p : probabilities) {
    detail::check_option(p >= 0 && p <= 1, "a probability", p, "from 0 to 1");
    ++detail::at(curve, std::min(static_cast<Index>(p * count), bins - 1)).count;
  }
  for (double midpoint = 0.5; CurvePoint & point : curve) {
    point.x = midpoint++ / count;
    point.y = count * static_cast<double>(point.count) / static_cast<double>(probabilities.size());
  }
  return curve;
}

}  // namespace artesian
