#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <locale>
#include <numeric>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/io/series.hpp>
#include <artesian/support/arrays.hpp>

#include "errors.hpp"

// Finds the columns of a table of weather by their common names.
namespace example {

namespace art = artesian;

using Names = std::initializer_list<std::string_view>;
using Column = std::optional<std::ptrdiff_t>;

/// "River Stage (m)" gives "river_stage".
inline std::string normalize_name(const std::string& name) {
  std::string stem = name.substr(0, name.find_first_of("(["));
  stem.erase(stem.find_last_not_of(" \t") + 1);
  for (char& c : stem) c = c == ' ' ? '_' : std::tolower(c, std::locale::classic());
  return stem;
}

/// The column of the first of `names` that is present, alone or before a unit, as in "Rain (mm)" or
/// "Stage_m". `names` are in lower case.
inline Column find_column(const art::Table& table, Names names) {
  for (const std::string_view name : names) {
    if (const Column exact = table.find(name)) return exact;
  }
  for (const std::string_view name : names) {
    for (const char* unit :
         {"mm", "mm_d", "mm/d", "mm/day", "mm_day", "m", "cm", "in", "ft", "c"}) {
      if (const Column found = table.find(std::string{name} + '_' + unit)) return found;
    }
    for (std::ptrdiff_t column = 0; column < table.columns(); ++column) {
      if (normalize_name(table.name(column)) == name) return column;
    }
  }
  return std::nullopt;
}

/// The column that the user named, or else one with a common name. "none" names no column.
inline Column select_column(const art::Table& table,
                            const std::optional<std::string>& requested_name, Names common_names) {
  if (requested_name == "none") return std::nullopt;
  return requested_name ? table.column(*requested_name) : find_column(table, common_names);
}

/// The values from day `first` to day `last`, which the series covers unless it is empty.
inline std::vector<double> slice_days(const art::RegularSeries& series, double first, double last) {
  if (series.values.empty()) return {};
  const auto get_iterator = [&](double day) {
    return series.values.begin() + std::lround((day - series.first_day) / series.step);
  };
  return {get_iterator(first), get_iterator(last) + 1};
}

/// Like `select_column`, for a required column. `role` is also the flag that names it.
inline std::ptrdiff_t require_column(const art::Table& table, std::string_view role,
                                     const std::optional<std::string>& requested_name,
                                     Names common_names) {
  if (const Column column = select_column(table, requested_name, common_names)) return *column;
  throw_error(table.source(), " has no column with a common name for ", role,
              "; choose one with --", role, " from ", format_choices(table.names()));
}

/// Amounts with a positive mean. Writes the column's name to `log`.
inline art::RegularSeries read_flux(const art::Table& table, std::string_view role,
                                    std::ptrdiff_t column, const art::SeriesOptions& options,
                                    std::ostream& log) {
  art::RegularSeries amounts = art::read_regular_series(table, column, options);
  log << role << ": " << table.format_column(column) << '\n';
  const double sum = std::accumulate(amounts.values.begin(), amounts.values.end(), 0.0);
  if (sum <= 0) {
    throw_error(table.source(), ": ", table.format_column(column), " has the mean ",
                sum / static_cast<double>(amounts.values.size()), ", but ", role,
                " must be positive");
  }
  return amounts;
}

inline art::RegularSeries read_rain(const art::Table& table,
                                    const std::optional<std::string>& requested_name,
                                    std::ostream& log, art::SeriesOptions options = {}) {
  const Names common_names{"rain", "rainfall", "precipitation", "precip", "prec",
                           "prcp", "rr",       "ptot",          "pr",     "p"};
  options.least = 0;
  return read_flux(table, "rain", require_column(table, "rain", requested_name, common_names),
                   options, log);
}

inline art::RegularSeries read_evaporation(const art::Table& table,
                                           const std::optional<std::string>& requested_name,
                                           std::ostream& log, art::SeriesOptions options = {}) {
  const Names common_names{"evaporation",
                           "evapotranspiration",
                           "evap",
                           "pet",
                           "et",
                           "et0",
                           "eto",
                           "etp",
                           "etref",
                           "ev24",
                           "e"};
  return read_flux(table, "evaporation",
                   require_column(table, "evaporation", requested_name, common_names), options,
                   log);
}

inline bool is_celsius_throughout(const art::Table& table, std::ptrdiff_t column) {
  for (std::ptrdiff_t row = 0; row < table.rows(); ++row) {
    const auto degrees = table.number(row, column);
    if (!degrees || *degrees < -70 || *degrees > 60) return false;
  }
  return true;
}

/// Degrees Celsius: the mean temperature, or else the mean of the minimum and the maximum. Snow is
/// optional, so gaps or other units are an error only in a requested column, and otherwise give no
/// values.
inline art::RegularSeries read_temperature(const art::Table& table,
                                           const std::optional<std::string>& requested_name,
                                           std::ostream& log, art::SeriesOptions options = {}) {
  std::vector<std::ptrdiff_t> columns;
  const Column low = select_column(table, requested_name, {"tmin", "tn"});
  const Column high = select_column(table, requested_name, {"tmax", "tx"});
  if (const Column mean =
          select_column(table, requested_name, {"temperature", "temp", "tmean", "tavg", "tg"})) {
    columns = {*mean};
  } else if (low && high) {
    columns = {*low, *high};
  }
  art::RegularSeries average;
  for (const std::ptrdiff_t column : columns) {
    if (!is_celsius_throughout(table, column)) {
      const auto problem = table.format_column(column) + " is not in degrees Celsius in every row";
      if (requested_name) throw_error(table.source(), ": ", problem);
      log << "warning: snow is left out, because " << problem << '\n';
      return {};
    }
    art::RegularSeries degrees = art::read_regular_series(table, column, options);
    log << "temperature: " << table.format_column(column) << '\n';
    for (std::size_t i = 0; i < average.values.size(); ++i)
      degrees.values[i] = std::midpoint(degrees.values[i], average.values[i]);
    average = std::move(degrees);
  }
  return average;
}

/// The first and the last day that all of the series that have values cover. Writes them to `log`.
inline std::pair<double, double> find_common_period(
    const art::Table& table, std::initializer_list<const art::RegularSeries*> all_series,
    std::ostream& log) {
  double first = -art::infinity;
  double last = art::infinity;
  for (const art::RegularSeries* series : all_series) {
    if (series->values.empty()) continue;
    first = std::max(first, series->first_day);
    last = std::min(last, series->last_day());
  }
  if (first > last) throw_error(table.source(), ": the columns have no day in common");
  log << "forcing: " << art::format_date(first) << " to " << art::format_date(last) << '\n';
  return {first, last};
}

}  // namespace example
