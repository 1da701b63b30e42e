#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/excerpt.hpp>
#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/date_parser.hpp>
#include <artesian/support/table/table.hpp>

// Reads the time of each row, which may be spread over several columns.
namespace artesian::detail {

using ColumnIndices = std::vector<std::ptrdiff_t>;

inline bool is_month_name(std::string_view name) {
  return is_one_of(get_stem(name), {"month", "mnth", "mon", "mo", "mm", "monthnu", "maand", "monat",
                                    "mois", "mes"});
}

inline bool is_hour_name(std::string_view name) {
  return is_one_of(get_stem(name), {"hour", "hr", "hh", "uur", "stunde"});
}

/// Year, month and day, or year and day of the year; empty if the table has neither.
inline ColumnIndices find_calendar_columns(const Table& table) {
  const auto& names = table.names();
  const auto find_stem = [&](WordList stems) {
    const auto matches = [&](const std::string& name) { return is_one_of(get_stem(name), stems); };
    return std::find_if(names.begin(), names.end(), matches) - names.begin();
  };
  const auto year =
      find_stem({"year", "yr", "yyyy", "yy", "yearnu", "jaar", "jahr", "annee", "ano"});
  const auto month = std::find_if(names.begin(), names.end(), is_month_name) - names.begin();
  const auto day = find_stem({"day", "dy", "dd", "daynu", "dag", "tag", "jour", "dia"});
  const auto ordinal = find_stem({"doy", "yday", "jday", "dayofyear", "julianday"});
  if (std::max({year, month, day}) < table.columns()) return {year, month, day};
  if (std::max(year, ordinal) < table.columns()) return {year, ordinal};
  return {};
}

/// Days since 1970-01-01 for each row, from a date and the columns that continue it.
class RowTimeReader {
 public:
  /// `first_column` holds dates or years.
  RowTimeReader(const Table& table, std::ptrdiff_t first_column) : table_{&table} {
    for (const std::string& name : table.options().date_columns)
      columns_.push_back(table.column(name));
    explicit_ = !columns_.empty() && columns_.front() == first_column;
    const bool has_dates = table.is_dates(first_column);
    if (!explicit_) columns_ = has_dates ? ColumnIndices{} : find_calendar_columns(table);
    if (columns_.empty() || columns_.front() != first_column) columns_ = {first_column};

    if (has_dates || columns_.size() == 1) {
      days_ = table.dates(first_column);
      return;
    }
    date_column_count_ = std::min<std::size_t>(columns_.size(), 3);
    const bool has_ordinal = contains_word(table.name(columns_[1]), {"doy", "yday", "jday", "day"});
    if (has_ordinal) date_column_count_ = 2;
    const bool has_month = date_column_count_ == 3 || is_month_name(table.name(columns_[1]));
    for (std::ptrdiff_t row = 0; row < table.rows(); ++row) {
      days_.push_back(read_calendar_day(row, has_month));
    }
  }

  /// Without any separate time of day.
  const std::vector<std::optional<double>>& get_dates() const { return days_; }

  /// With it. A row whose time is missing keeps its date.
  std::vector<std::optional<double>> read_times() const {
    const ColumnIndices columns =
        explicit_
            ? ColumnIndices{columns_.begin() + static_cast<std::ptrdiff_t>(date_column_count_),
                            columns_.end()}
            : find_time_columns();
    check_option(columns.size() <= 3, "TableOptions::date_columns",
                 format_quoted_list(table_->options().date_columns),
                 "a date and at most 3 further columns");
    std::vector<std::optional<double>> times = days_;
    double units_per_day = 24;
    for (const std::ptrdiff_t column : columns) {
      const std::size_t digits = columns.size() == 1 ? count_compact_digits(column) : 0;
      for (std::ptrdiff_t row = 0; std::optional<double> & time : times) {
        if (time && !table_->missing(row, column)) {
          *time += read_day_fraction(row, column, units_per_day, digits);
        }
        ++row;
      }
      units_per_day *= 60;
    }
    return times;
  }

 private:
  int read_integer(std::ptrdiff_t row, std::ptrdiff_t column, int min, int max) const {
    const auto value = parse_number(table_->text(row, column));
    if (!value || !(*value >= min && *value <= max) || *value != std::floor(*value)) {
      table_->throw_cell_error(row, column, "is not an integer from ", min, " to ", max,
                               ", as this part of a date must be; see TableOptions::date_columns");
    }
    return static_cast<int>(*value);
  }

  std::optional<double> read_calendar_day(std::ptrdiff_t row, bool has_month) const {
    const auto parts = std::span{columns_}.first(date_column_count_);
    if (std::all_of(parts.begin(), parts.end(),
                    [&](auto column) { return table_->missing(row, column); })) {
      return std::nullopt;
    }
    const int year = read_integer(row, parts[0], 1000, 9999);
    if (!has_month) {
      const int day_count = count_days(year, 2, 29) ? 366 : 365;
      return *count_days(year, 1, 1) + read_integer(row, parts[1], 1, day_count) - 1;
    }
    const int month = read_integer(row, parts[1], 1, 12);
    const int day = parts.size() == 3 ? read_integer(row, parts[2], 1, 31) : 1;
    if (const auto days = count_days(year, month, day)) return days;
    table_->throw_cell_error(row, parts.back(), "is not a day of month ", month, " in ", year);
  }

  // 4 if the column is written as hhmm, 6 for hhmmss, and otherwise 0.
  std::size_t count_compact_digits(std::ptrdiff_t column) const {
    std::size_t max_size = 0;
    for (std::ptrdiff_t row = 0; row < table_->rows(); ++row) {
      const std::string_view cell = table_->text(row, column);
      if (table_->missing(row, column)) continue;
      if (cell.size() > 6 || !has_only_digits(cell)) return 0;
      max_size = std::max(max_size, cell.size());
    }
    return max_size > 2 ? max_size + max_size % 2 : 0;
  }

  double read_day_fraction(std::ptrdiff_t row, std::ptrdiff_t column, double units_per_day,
                           std::size_t compact_digits) const {
    const std::string_view cell = table_->text(row, column);
    std::optional<double> fraction = parse_time(cell);
    const double number = fraction ? -1 : parse_number(cell).value_or(-1);
    if (compact_digits > 0) {
      const int hhmmss = static_cast<int>(number) * (compact_digits == 4 ? 100 : 1);
      fraction = compute_day_fraction(hhmmss / 10000, hhmmss / 100 % 100, hhmmss % 100);
    } else if (number >= 0 && number <= (units_per_day == 24 ? 24 : 60)) {
      // In a column named "time", 12.30 may be hours or hours and minutes.
      const bool is_ambiguous = number != std::floor(number) && is_time_name(table_->name(column));
      if (!is_ambiguous) fraction = number / units_per_day;
    }
    if (fraction) return *fraction;
    table_->throw_cell_error(row, column,
                             "is not a time of day; write it like 18:30, or select the columns ",
                             "with TableOptions::date_columns");
  }

  // The first row with the date of the row above, but another text in `column`.
  std::optional<std::ptrdiff_t> find_change_within_day(std::ptrdiff_t column) const {
    for (std::size_t index = 1; index < days_.size(); ++index) {
      const auto row = static_cast<std::ptrdiff_t>(index);
      if (days_[index] && days_[index] == days_[index - 1] &&
          table_->text(row, column) != table_->text(row - 1, column)) {
        return row;
      }
    }
    return std::nullopt;
  }

  enum class Role { none, possible_time, time };

  Role classify_column(std::ptrdiff_t column) const {
    const std::string& name = table_->name(column);
    const std::string stem = get_stem(name);
    const bool adjacent = column == columns_.back() + 1;
    const bool named = is_time_name(name) && (adjacent || is_time_name(stem));
    const auto is_clock = [](std::string_view cell) { return parse_time(cell).has_value(); };
    if (table_->matches_most_cells(column, is_clock)) {
      const bool is_measured =
          contains_word(name, {"duration", "length", "sunrise", "sunset", "min", "max"});
      const bool is_time = !is_measured && (named || adjacent || is_hour_name(name));
      return is_time ? Role::time : Role::possible_time;
    }
    if (is_hour_name(name)) return Role::time;
    if (named) {
      const auto is_padded = [](std::string_view cell) {
        return (cell.size() == 4 || cell.size() == 6) && has_only_digits(cell);
      };
      const bool compact = table_->matches_most_cells(column, is_padded) &&
                           (stem.starts_with("hhmm") || find_change_within_day(column));
      return compact ? Role::time : Role::possible_time;
    }
    // "H" is an hour or a head.
    const auto is_hour = [](auto cell) { return cell.size() <= 2 && is_digit(cell.front()); };
    return adjacent && stem == "h" && table_->matches_most_cells(column, is_hour)
               ? Role::possible_time
               : Role::none;
  }

  ColumnIndices find_time_columns() const {
    if (std::any_of(days_.begin(), days_.end(),
                    [](auto day) { return day && *day != std::floor(*day); }))
      return {};
    ColumnIndices certain;
    ColumnIndices possible;
    for (std::ptrdiff_t column = 0; column < table_->columns(); ++column) {
      if (std::count(columns_.begin(), columns_.end(), column) > 0) continue;
      const Role role = classify_column(column);
      if (role != Role::none) (role == Role::time ? certain : possible).push_back(column);
    }
    if (std::count(certain.begin(), certain.end(), columns_.back() + 1) > 0)
      certain = {columns_.back() + 1};
    if (certain.size() == 1) return append_minutes_and_seconds(certain.front());
    possible.insert(possible.begin(), certain.begin(), certain.end());
    for (const std::ptrdiff_t column : possible) {
      if (const auto row = find_change_within_day(column)) {
        table_->throw_cell_error(*row, column, "is ambiguous: it may be the time of day of ",
                                 table_->format_column(columns_.front()),
                                 "; set TableOptions::date_columns, with or without this column");
      }
    }
    return {};
  }

  ColumnIndices append_minutes_and_seconds(std::ptrdiff_t hour) const {
    const auto has_stem = [this](std::ptrdiff_t column, WordList stems) {
      return column < table_->columns() && is_one_of(get_stem(table_->name(column)), stems);
    };
    // "min" before "max" is a minimum, and a column after a time such as 18:30 is no minute.
    if (!has_stem(hour + 1, {"minute", "minutes", "min", "mi", "mn", "mm", "minuut"}) ||
        has_stem(hour + 2, {"max", "mean"}) || !table_->is_numbers(hour)) {
      return {hour};
    }
    if (!has_stem(hour + 2, {"second", "seconds", "sec", "ss"})) return {hour, hour + 1};
    return {hour, hour + 1, hour + 2};
  }

  const Table* table_;
  ColumnIndices columns_;
  std::size_t date_column_count_ = 1;  // Later entries of `columns_` hold the time of day.
  bool explicit_ = false;              // Whether `columns_` is from `date_columns`.
  std::vector<std::optional<double>> days_;
};

}  // namespace artesian::detail
