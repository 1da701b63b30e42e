#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <artesian/io/series.hpp>
#include <artesian/io/table.hpp>

#include "../common/columns.hpp"

// Reads the weather and the river stage at a well.
namespace wells {

namespace art = artesian;

/// Names of columns of input_data.csv. Those not given are found by their common names, and "none"
/// leaves out the stage or the temperature.
struct ColumnNames {
  std::optional<std::string> rain = {};
  std::optional<std::string> evaporation = {};
  std::optional<std::string> stage = {};
  std::optional<std::string> temperature = {};
};

/// Series that cover the same steps. A row is the step that ends with its day.
struct Forcing {
  double first_day = 0;  ///< Since 1970-01-01.
  std::vector<double> rain = {};
  std::vector<double> evaporation = {};
  std::vector<double> stage = {};        ///< Empty without a river.
  std::vector<double> temperature = {};  ///< In degrees Celsius; empty if unknown.
  double step = 1;                       ///< In days, and at least 1.

  double get_day(std::size_t row) const {
    return std::round(first_day + step * static_cast<double>(row));
  }
  double last_day() const { return get_day(rain.size() - 1); }

  /// The row index of a day, with a fraction.
  double get_position(double day) const { return (day - first_day) / step; }
};

using example::Column;

/// Averages steps of under a day by day, since the heads are daily means.
inline art::RegularSeries average_by_day(art::RegularSeries series) {
  if (series.step >= 1) return series;
  art::RegularSeries daily{.first_day = std::floor(series.first_day)};
  double count = 0;
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    constexpr double rounding_margin = 1e-6;
    if (series.first_day + series.step * static_cast<double>(i) + rounding_margin >=
        daily.last_day() + 1) {
      daily.values.push_back(0);
      count = 0;
    }
    daily.values.back() += (series.values[i] - daily.values.back()) / ++count;
  }
  return daily;
}

/// Writes the selected columns to `log`.
inline Forcing read_forcing(const art::Table& table, const ColumnNames& names, std::ostream& log) {
  const Column stage_column =
      example::select_column(table, names.stage, {"stage", "river_stage", "river_level", "river"});
  const auto rain = average_by_day(example::read_rain(table, names.rain, log));
  const auto evaporation = average_by_day(example::read_evaporation(table, names.evaporation, log));
  const auto stage = stage_column ? average_by_day(art::read_regular_series(table, *stage_column))
                                  : art::RegularSeries{};
  log << "stage: " << (stage_column ? table.format_column(*stage_column) : "none") << '\n';
  const auto temperature = average_by_day(example::read_temperature(table, names.temperature, log));
  const auto [first, last] =
      example::find_common_period(table, {&rain, &evaporation, &stage, &temperature}, log);
  using example::slice_days;
  return {first,
          slice_days(rain, first, last),
          slice_days(evaporation, first, last),
          slice_days(stage, first, last),
          slice_days(temperature, first, last),
          rain.step};
}

}  // namespace wells
