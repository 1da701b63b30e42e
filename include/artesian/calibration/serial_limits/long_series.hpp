#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/problem.hpp>
#include <artesian/numerics/statistics/spacing.hpp>

namespace artesian::detail {

/// The limit on a GP's length, in median steps.
inline constexpr double max_length_in_steps = 10;

/// The measurements of one group in order of time.
struct LongSeries {
  Index group;
  std::vector<Index> rows;
  double median_step;
};

/// Empty unless the group is a long series that is used for more than filling its short gaps.
inline std::optional<LongSeries> find_long_series(const Observations& table, Index group,
                                                  const SerialError& error) {
  constexpr std::size_t min_time_count = 300;
  if (error.time_column.empty()) return std::nullopt;
  const std::span<const double> column = table.covariate(error.time_column);
  const auto select_rows = [&](bool is_fitted) {
    return table.rows([&](Index row) {
      return table.get_group_index(row) == group && table.fitted(row) == is_fitted &&
             (!is_fitted || table.is_measurement(row));
    });
  };
  std::vector<Index> rows = select_rows(true);
  std::ranges::stable_sort(rows, {}, [&](Index row) { return at(column, row); });
  std::vector<double> times(rows.size());
  std::ranges::transform(rows, times.begin(), [&](Index row) { return at(column, row); });
  times.erase(std::unique(times.begin(), times.end()), times.end());
  if (times.size() < min_time_count) return std::nullopt;
  const double step = compute_median_step(times).value_or(1);
  const std::vector<Index> forecast_rows = select_rows(false);
  const auto gap_count = std::ranges::count_if(forecast_rows, [&](Index row) {
    const auto next = std::ranges::lower_bound(times, at(column, row));
    return next != times.begin() && next != times.end() &&
           *next - *(next - 1) <= 2 * max_length_in_steps * step;
  });
  if (!error.autoregression && 2 * gap_count > std::ssize(forecast_rows)) return std::nullopt;
  return LongSeries{group, std::move(rows), step};
}

/// The series to which `SerialLimits` can apply.
inline std::vector<LongSeries> find_long_series(const Problem& problem) {
  constexpr Index max_dimension = 200;
  const Index dimension = problem.model_parameters.dimension();
  std::vector<LongSeries> result;
  if (dimension == 0 || dimension > max_dimension) return result;
  for (Index group = 0; const SerialError& error : problem.serial_errors) {
    if (auto series = find_long_series(problem.table(), group++, error))
      result.push_back(std::move(*series));
  }
  return result;
}

}  // namespace artesian::detail
