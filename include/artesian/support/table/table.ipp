#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/support/excerpt.hpp>
#include <artesian/support/number.hpp>
#include <artesian/support/table/cell_parser.hpp>
#include <artesian/support/table/date_parser.hpp>
#include <artesian/support/table/table.hpp>

namespace artesian {

namespace detail {

inline TableOptions validate_options(TableOptions options) {
  const std::size_t header_line = options.header_line.value_or(1);
  check_option(header_line >= 1, "TableOptions::header_line", header_line, "at least 1");
  const std::size_t last_line = options.last_line.value_or(header_line);
  check_option(last_line >= header_line, "TableOptions::last_line", last_line,
               concat("at least ", header_line));
  const char separator = options.separator.value_or(',');
  check_option(std::string_view{",;\t |:"}.find(separator) != std::string_view::npos,
               "TableOptions::separator", concat('\'', separator, '\''),
               "a comma, semicolon, tab, space, '|' or ':'");
  const char mark = options.decimal_mark.value_or('.');
  check_option(mark == '.' || mark == ',', "TableOptions::decimal_mark", concat('\'', mark, '\''),
               "'.' or ','");
  check_option(options.min_year >= 1000 && options.min_year <= 9900, "TableOptions::min_year",
               options.min_year, "from 1000 to 9900");
  check_option(options.date_columns.size() <= 6, "TableOptions::date_columns",
               format_quoted_list(options.date_columns), "at most 6 names");
  return options;
}

}  // namespace detail

Table::Table(std::string text, std::string source, TableOptions options)
    : options_{detail::validate_options(std::move(options))},
      cells_{.source = std::move(source), .text = std::move(text)} {
  detail::check_table_size(cells_.text.size(), cells_.source);
  detail::CellParser{cells_}.parse(options_);
  for (std::ptrdiff_t column = 0; column < columns(); ++column) {
    if (!name(column).empty()) by_key_.emplace(make_key(name(column)), column);
  }
  for (const std::string& code : options_.missing_codes) {
    if (const auto number = detail::parse_number(code)) numeric_codes_.push_back(*number);
  }
  for (const std::string& date_name : options_.date_columns) column(date_name);
  if (!options_.decimal_mark) find_ambiguous_marks();
  has_default_numbers_ = options_.missing_codes.empty() && options_.decimal_mark != ',';
}

std::optional<std::ptrdiff_t> Table::find(std::string_view requested) const {
  const auto [first, last] = by_key_.equal_range(make_key(requested));
  if (first == last) return std::nullopt;
  const auto second = std::next(first);
  if (second == last) return first->second;
  const auto exact = [&](const auto& entry) { return name(entry.second) == requested; };
  if (std::count_if(first, last, exact) == 1) return std::find_if(first, last, exact)->second;
  detail::fail(cells_.format_line(cells_.header_line), ": columns ", first->second + 1, " and ",
               second->second + 1, " are both named ", detail::excerpt(requested));
}

std::ptrdiff_t Table::column(std::string_view requested) const {
  if (const auto found = find(requested)) return *found;
  detail::fail(cells_.format_line(cells_.header_line), ": no column is named ",
               detail::excerpt(requested), "; the columns are ",
               detail::format_quoted_list(names()),
               "; if the header is on another line, set TableOptions::header_line");
}

std::optional<double> Table::number(std::ptrdiff_t row, std::ptrdiff_t column) const {
  const std::string_view cell = text(row, column);
  // Most cells are plain numbers that no option can change.
  if (has_default_numbers_ && !detail::could_group_thousands(cell)) {
    if (const auto value = detail::parse_double(cell); value && std::isfinite(*value)) return value;
  }
  return is_missing(cell) ? std::nullopt : std::optional{require_number(cell, row, column)};
}

std::pair<std::optional<double>, int> Table::read_censored_number(std::ptrdiff_t row,
                                                                  std::ptrdiff_t column) const {
  const auto [limit, side] = detail::strip_comparison(text(row, column));
  if (side == 0 || missing(row, column)) return {number(row, column), 0};
  return {require_number(limit, row, column), side};
}

double Table::require_number(std::string_view cell, std::ptrdiff_t row,
                             std::ptrdiff_t column) const {
  const auto value = parse_cell(cell);
  if (!value && detail::parse_cell(cell)) {
    throw_cell_error(row, column, "contradicts TableOptions::decimal_mark, '",
                     *options_.decimal_mark, "'");
  }
  if (!value || !std::isfinite(*value)) {
    throw_cell_error(row, column, "is not a ", value ? "finite " : "",
                     "number; for a missing value, ",
                     "leave the cell empty, write NA or set TableOptions::missing_codes");
  }
  if (!ambiguous_marks_.empty() && cell.find_first_of(ambiguous_marks_) != std::string_view::npos &&
      detail::could_group_thousands(cell)) {
    throw_cell_error(row, column,
                     "is ambiguous: its mark may be a decimal one or group thousands; ",
                     "set TableOptions::decimal_mark");
  }
  return *value;
}

std::vector<std::optional<double>> Table::dates(std::ptrdiff_t column) const {
  std::vector<detail::DateReadings> readings(static_cast<std::size_t>(rows()));
  for (std::ptrdiff_t row = 0; detail::DateReadings & date : readings) {
    if (!missing(row, column)) date = parse_date(row, column);
    ++row;
  }
  const bool day_first = has_day_first(readings, column);
  std::vector<std::optional<double>> days;
  days.reserve(readings.size());
  for (const auto& date : readings) days.push_back(day_first ? date.day_first : date.month_first);
  return days;
}

bool Table::is_numbers(std::ptrdiff_t column) const {
  return matches_most_cells(column, [](auto cell) { return detail::parse_cell(cell).has_value(); });
}

bool Table::is_dates(std::ptrdiff_t column) const {
  return matches_most_cells(column, [](auto cell) { return detail::parse_date(cell).is_date(); });
}

std::string Table::format_location(std::ptrdiff_t row) const {
  return cells_.format_line(cells_.lines[check_row(row)]);
}

std::string Table::format_location(std::ptrdiff_t row, std::ptrdiff_t column) const {
  return format_location(row) + ", " + format_column(column);
}

std::string Table::format_column(std::ptrdiff_t column) const {
  return "column " +
         (name(column).empty() ? std::to_string(column + 1) : detail::excerpt(name(column)));
}

void Table::throw_index_error(std::ptrdiff_t index, std::size_t count,
                              std::string_view kind) const {
  detail::fail(source(), " has no ", kind, ' ', index, ": it has ", count);
}

std::string Table::describe_cell(std::ptrdiff_t row, std::ptrdiff_t column) const {
  return format_location(row, column) + ": " + detail::excerpt(text(row, column)) + ' ';
}

std::string Table::make_key(std::string_view name) {
  std::string folded{detail::trim(name)};
  for (char& c : folded) c = detail::is_blank(c) ? '_' : detail::to_lower(c);
  return folded;
}

std::optional<double> Table::parse_cell(std::string_view cell) const {
  return options_.decimal_mark ? detail::parse_cell(cell, *options_.decimal_mark)
                               : detail::parse_cell(cell);
}

bool Table::is_missing(std::string_view cell) const {
  if (detail::is_missing(cell)) return true;
  if (options_.missing_codes.empty()) return false;
  if (detail::find_name(options_.missing_codes, cell)) return true;
  const auto value = parse_cell(cell);
  return value && std::count(numeric_codes_.begin(), numeric_codes_.end(), *value) > 0;
}

detail::DateReadings Table::parse_date(std::ptrdiff_t row, std::ptrdiff_t column) const {
  const auto date = detail::parse_date(text(row, column), options_.date_order, options_.min_year);
  if (date.needs_order) {
    throw_cell_error(row, column, "is ambiguous: its year has two digits; ",
                     "set TableOptions::date_order to dmy, mdy or ymd");
  }
  if (date.is_date()) return date;
  if (detail::parse_date(text(row, column)).is_date()) {
    throw_cell_error(row, column, "contradicts TableOptions::date_order");
  }
  throw_cell_error(row, column,
                   "is not a date; write dates like 2024-01-31, or end the table above this ",
                   "row with TableOptions::last_line");
}

// Numbers such as 0,5 and 12.25 show which mark is the decimal one. Without any, the separator
// does: semicolons go with decimal commas.
void Table::find_ambiguous_marks() {
  const bool semicolons = cells_.separator == ';';
  if (!semicolons && !cells_.contains(',')) return;
  const auto is_decimal_mark = [this](char mark) {
    if (!cells_.contains(mark)) return false;
    for (std::size_t index = 0; index < cells_.first_cells.back(); ++index) {
      const std::string_view cell = detail::strip_comparison(cells_.get_cell(index)).first;
      const std::size_t last = cell.find_last_of(".,");
      if (last != std::string_view::npos && cell[last] == mark &&
          !detail::could_group_thousands(cell) && detail::parse_cell(cell))
        return true;
    }
    return false;
  };
  const bool point = is_decimal_mark('.');
  const bool comma = is_decimal_mark(',') || (semicolons && !point);
  if (comma) ambiguous_marks_ += '.';
  if (point || !comma) ambiguous_marks_ += ',';
}

bool Table::has_day_first(const std::vector<detail::DateReadings>& readings,
                          std::ptrdiff_t column) const {
  const auto find_row = [&](auto matches) {
    return std::find_if(readings.begin(), readings.end(), matches) - readings.begin();
  };
  const auto day_first = find_row([](auto date) { return date.day_first && !date.month_first; });
  const auto month_first = find_row([](auto date) { return date.month_first && !date.day_first; });
  const auto ambiguous = find_row([](auto date) { return date.day_first != date.month_first; });
  if (day_first < rows() && month_first < rows()) {
    const auto [earlier, later] = std::minmax(day_first, month_first);
    throw_cell_error(later, column, "has day and month in another order than ",
                     detail::excerpt(text(earlier, column)), " at ", format_location(earlier));
  }
  if (day_first == rows() && month_first == rows() && ambiguous < rows()) {
    throw_cell_error(ambiguous, column,
                     "is ambiguous: no date in the column shows whether the day or the ",
                     "month comes first; set TableOptions::date_order to dmy or mdy");
  }
  return day_first < rows();
}

}  // namespace artesian
