#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include <artesian/io/table.hpp>

namespace artesian {

/// Measurements in order of time, at any spacing.
struct Series {
  std::vector<double> days = {};    ///< Since 1970-01-01.
  std::vector<double> values = {};  ///< One for each of `days`.
};

/// One value for each day, without gaps.
struct DailySeries {
  double first_day = 0;             ///< Since 1970-01-01.
  std::vector<double> values = {};  ///< From `first_day` on.

  /// The day of the last value, since 1970-01-01.
  double last_day() const { return first_day + static_cast<double>(values.size()) - 1; }
};

/// One value for each step of equal length, without gaps.
struct RegularSeries {
  double first_day = 0;             ///< Since 1970-01-01, with the time of day as a fraction.
  double step = 1;                  ///< In days. For calendar months it is their mean length.
  std::vector<double> values = {};  ///< From `first_day` on.

  /// The time of the last value, in days since 1970-01-01.
  double last_day() const { return first_day + step * (static_cast<double>(values.size()) - 1); }
};

/// The options of `read_series`, `read_daily_series` and `read_regular_series`.
struct SeriesOptions {
  /// The column of dates. By default it is the one that `find_date_column` finds.
  std::optional<std::ptrdiff_t> dates = {};
  /// The minimum valid value, such as 0 for rain or flow. Smaller values are errors.
  double least = -std::numeric_limits<double>::infinity();
  /// Whether `read_series` adds a separate column of times to the dates.
  bool add_times = true;
  /// The step in days that `read_regular_series` requires. By default the median step.
  std::optional<double> step = {};
};

/// The index of the first of `TableOptions::date_columns`; otherwise of the only column of dates,
/// the one with a common name for it, or the year beside a month and a day.
ARTESIAN_DECL std::ptrdiff_t find_date_column(const Table& table);

/// The values of a column with their dates and times, such as heads. Missing cells are left out,
/// and dates may repeat. Codes such as -9999 are errors.
ARTESIAN_DECL Series read_series(const Table& table, std::ptrdiff_t column,
                                 const SeriesOptions& options = {});

/// A column of daily forcing, from its first value to its last. Repeated days, absent days,
/// missing cells and codes such as -9999 are errors.
ARTESIAN_DECL DailySeries read_daily_series(const Table& table, std::ptrdiff_t column,
                                            const SeriesOptions& options = {});

/// Like `read_daily_series`, for any regular step, such as an hour, a week or a calendar month.
ARTESIAN_DECL RegularSeries read_regular_series(const Table& table, std::ptrdiff_t column,
                                                const SeriesOptions& options = {});

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/series.ipp>
#endif
