#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include <artesian/io/missing_codes.hpp>
#include <artesian/io/row_times.hpp>
#include <artesian/io/series.hpp>
#include <artesian/numerics/statistics/spacing.hpp>
#include <artesian/support/checks.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

namespace detail {

struct DatedValue {
  double day;
  std::optional<double> value;
  std::ptrdiff_t row;
};

/// The dated rows in order of time, from the first value to the last.
inline std::vector<DatedValue> read_dated_values(const Table& table, std::ptrdiff_t column,
                                                 const SeriesOptions& options, bool with_times) {
  const std::ptrdiff_t dates = options.dates ? *options.dates : find_date_column(table);
  const RowTimeReader reader{table, dates};
  std::vector<DatedValue> entries;
  std::vector<RowValue> values;
  entries.reserve(reader.get_dates().size());
  values.reserve(reader.get_dates().size());
  std::ptrdiff_t row = 0;
  for (const std::optional<double>& day : with_times ? reader.read_times() : reader.get_dates()) {
    // NumPy and MATLAB write a gap in a series as NaN.
    const bool gap = equals_ignore_case(table.text(row, column), "nan");
    const auto value = gap ? std::nullopt : table.number(row, column);
    if (value && !day)
      table.throw_cell_error(row, column, "has no date in ", table.format_column(dates));
    if (value) values.push_back({row, *value});
    if (day) entries.push_back({*day, value, row});
    ++row;
  }
  reject_codes(table, column, values);
  for (const DatedValue& entry : entries) {
    if (entry.value && *entry.value < options.least) {
      table.throw_cell_error(entry.row, column, "is below the minimum, ", options.least);
    }
  }

  const auto is_earlier = [](const DatedValue& a, const DatedValue& b) {
    return a.day < b.day || (a.day == b.day && a.row < b.row);
  };
  if (!std::is_sorted(entries.begin(), entries.end(), is_earlier)) {
    std::sort(entries.begin(), entries.end(), is_earlier);
  }
  while (!entries.empty() && !entries.back().value) entries.pop_back();
  if (entries.empty()) fail(table.source(), ": ", table.format_column(column), " has no values");
  entries.erase(entries.begin(),
                std::find_if(entries.begin(), entries.end(),
                             [](const DatedValue& entry) { return entry.value.has_value(); }));
  return entries;
}

/// Throws unless each entry has a value, and follows the last by about `step` days. The tolerance
/// allows for months of unequal length, and for a change of clocks.
inline std::vector<double> take_regular_values(const Table& table, std::ptrdiff_t column,
                                               const std::vector<DatedValue>& entries,
                                               double step) {
  constexpr double tolerance = 0.3;
  const std::string interval = step == 1 ? "a day" : concat("every ", step, " days");
  std::vector<double> values;
  for (std::size_t i = 0; const auto& [day, value, row] : entries) {
    const DatedValue& previous = entries[i > 0 ? i - 1 : 0];
    const double step_count = i++ > 0 ? (day - previous.day) / step : 1;
    if (step_count < 1 - tolerance) {
      fail(table.format_location(row), ": ", format_date(day),
           step_count == 0 ? " repeats the date at " : " is too close to the date at ",
           table.format_location(previous.row), "; forcing needs one row ", interval);
    }
    if (step_count > 1 + tolerance) {
      fail(table.format_location(row), ": the dates jump from ", format_date(previous.day), " to ",
           format_date(day), "; forcing needs one row ", interval, ", without gaps");
    }
    if (!value) {
      fail(table.format_location(row, column), ": ", format_date(day),
           " has no value; forcing needs one in every row, without gaps");
    }
    values.push_back(*value);
  }
  return values;
}

}  // namespace detail

std::ptrdiff_t find_date_column(const Table& table) {
  if (table.rows() == 0) detail::fail(table.source(), " has no rows below its column names");
  if (const auto& names = table.options().date_columns; !names.empty())
    return table.column(names[0]);
  detail::ColumnIndices found;
  for (std::ptrdiff_t column = 0; column < table.columns(); ++column) {
    if (table.is_dates(column)) found.push_back(column);
  }
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    if (const auto parts = detail::find_calendar_columns(table); !parts.empty()) return parts[0];
  }
  for (const char* name : {"date", "datetime", "time"}) {
    if (const auto column = table.find(name)) return *column;
  }
  if (found.empty()) {
    const auto named = std::ranges::find_if(table.names(), detail::is_date_name);
    table.throw_cell_error(
        0, named == table.names().end() ? 0 : named - table.names().begin(),
        "is not a date, and no column holds dates; write them like 2024-01-31, or set ",
        "TableOptions::date_columns");
  }
  detail::fail(table.format_location(0), ": ", table.format_column(found[0]), " and ",
               table.format_column(found[1]), " both hold dates, such as ",
               detail::excerpt(table.text(0, found[0])),
               "; select one with TableOptions::date_columns");
}

Series read_series(const Table& table, std::ptrdiff_t column, const SeriesOptions& options) {
  Series series;
  for (const auto& [day, value, row] :
       detail::read_dated_values(table, column, options, options.add_times)) {
    if (!value) continue;
    series.days.push_back(day);
    series.values.push_back(*value);
  }
  return series;
}

DailySeries read_daily_series(const Table& table, std::ptrdiff_t column,
                              const SeriesOptions& options) {
  RegularSeries series =
      read_regular_series(table, column, {options.dates, options.least, false, 1});
  return {series.first_day, std::move(series.values)};
}

RegularSeries read_regular_series(const Table& table, std::ptrdiff_t column,
                                  const SeriesOptions& options) {
  auto entries = detail::read_dated_values(table, column, options, options.add_times);
  std::vector<double> days(entries.size());
  std::ranges::transform(entries, days.begin(), &detail::DatedValue::day);
  double step = options.step ? *options.step : detail::compute_median_step(days).value_or(1);
  detail::check_positive("step", step);
  // The time of day of a reading every few days may vary. A step of 36 hours needs its times.
  if (std::abs(step - std::max(std::round(step), 1.0)) < 0.25 || step > 4) {
    step = std::round(step);
    for (detail::DatedValue& entry : entries) entry.day = std::floor(entry.day);
  }
  std::vector<double> values = detail::take_regular_values(table, column, entries, step);
  if (values.size() > 1)
    step = (entries.back().day - entries.front().day) / static_cast<double>(values.size() - 1);
  return {entries.front().day, step, std::move(values)};
}

}  // namespace artesian
