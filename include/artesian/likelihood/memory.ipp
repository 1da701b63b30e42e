#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <artesian/likelihood/memory.hpp>
#include <artesian/numerics/statistics/spacing.hpp>

namespace artesian::detail {

/// The times of a group's fitted rows, in ascending order. Throws if two are equal.
inline std::vector<double> sort_fitted_times(const Observations& table, Index group,
                                             const std::string& time_column) {
  const std::span<const double> column = table.covariate(time_column);
  std::vector<Index> rows;
  std::vector<double> times;
  for (const Index row : table.fitted_rows(group)) {
    if (std::isnan(at(column, row))) continue;  // The likelihood evaluator rejects this row.
    rows.push_back(row);
    times.push_back(at(column, row));
  }
  const std::vector<std::size_t> order = argsort(times);
  std::vector<double> sorted(times.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    sorted[i] = times[order[i]];
    if (i == 0 || sorted[i] != sorted[i - 1]) continue;
    fail("observations '", table.name(rows[order[i - 1]]), "' and '", table.name(rows[order[i]]),
         "' have the same '", time_column,
         "', but noise with a memory needs one series in each group");
  }
  return sorted;
}

BoundMemory::BoundMemory(const Memory& memory, Binding& binding, Index group)
    : time_column_{memory.time} {
  check_option(memory.order == 1 || memory.order == 2, "memory.order", memory.order, "1 or 2");
  const std::vector<double> times = sort_fitted_times(binding.observations(), group, time_column_);
  step_ = memory.step.value_or(compute_median_step(times).value_or(1));
  check_positive("memory.step", step_);
  correlation_index_ =
      binding.add_within(group, "correlation", memory.correlation.value_or(Uniform{0, 1}), {0, 1});
  if (memory.order == 2)
    partial_index_ = binding.add_within(group, "partial_correlation",
                                        memory.partial.value_or(Uniform{-1, 1}), {-1, 1});
  if (!memory.correlation) {
    SerialError& serial_error = binding.get_serial_error(group);
    serial_error.time_column = time_column_;
    serial_error.autoregression = {correlation_index_, step_,
                                   memory.partial ? std::nullopt : partial_index_};
  }
  if (memory.order == 1) return;
  std::size_t regular_count = 1;
  for (std::size_t i = 1; i < times.size(); ++i)
    regular_count += AutoregressiveFilter::is_one_step((times[i] - times[i - 1]) / step_) ? 1U : 0U;
  if (2 * regular_count < times.size()) {
    fail("a memory of order 2 needs even steps, but most steps in '", time_column_, "' are not ",
         step_, "; use order 1");
  }
}

}  // namespace artesian::detail
