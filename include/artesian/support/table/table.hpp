#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/table/table_cells.hpp>
#include <artesian/support/table/table_options.hpp>

namespace artesian {

/// The size of the largest table, in bytes.
inline constexpr std::uintmax_t max_table_bytes = 4'000'000'000;

namespace detail {

struct DateReadings;

inline void check_table_size(std::uintmax_t bytes, std::string_view source) {
  if (bytes > max_table_bytes) {
    fail(source, " has ", bytes, " bytes, but a table may have at most ", max_table_bytes);
  }
}

}  // namespace detail

/// Named columns of text, read as numbers or dates on demand. Rows and columns count from 0.
/// docs/tables.md lists the spellings that it takes.
class Table {
 public:
  /// Parses `text`, and throws if it is malformed. `source` identifies it in messages.
  ARTESIAN_DECL Table(std::string text, std::string source, TableOptions options = {});

  /// The name of the table in messages.
  const std::string& source() const { return cells_.source; }

  /// The options that it was read with.
  const TableOptions& options() const { return options_; }

  /// The number of data rows.
  std::ptrdiff_t rows() const { return std::ssize(cells_.lines); }

  /// The number of columns.
  std::ptrdiff_t columns() const { return std::ssize(cells_.names); }

  /// The name of a column as written, trimmed. It may be empty.
  const std::string& name(std::ptrdiff_t column) const {
    return cells_.names[check_column(column)];
  }

  /// The names of all columns.
  const std::vector<std::string>& names() const { return cells_.names; }

  /// The index of the column with this name, or nothing. It ignores ASCII case, and treats blanks
  /// as underscores. If several columns match, exactly one must be spelled so, or it throws.
  ARTESIAN_DECL std::optional<std::ptrdiff_t> find(std::string_view requested) const;

  /// Like `find`, but an absent column is an error.
  ARTESIAN_DECL std::ptrdiff_t column(std::string_view requested) const;

  /// A cell's text, trimmed and without quotes. Valid until the table is moved or destroyed.
  std::string_view text(std::ptrdiff_t row, std::ptrdiff_t column) const {
    const std::size_t index = check_row(row);
    const std::size_t cell = cells_.first_cells[index] + check_column(column);
    return cell < cells_.first_cells[index + 1] ? cells_.get_cell(cell) : std::string_view{};
  }

  /// Whether the cell is empty, NA or one of `missing_codes`.
  bool missing(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return is_missing(text(row, column));
  }

  /// A finite number, or nothing if the cell is missing. Anything else is an error.
  ARTESIAN_DECL std::optional<double> number(std::ptrdiff_t row, std::ptrdiff_t column) const;

  /// Like `number`, but the cell may start with `<`, `<=`, `≤`, `>`, `>=` or `≥`, as a censored
  /// value does. The second member is -1 for the first three, 1 for the last three, and otherwise
  /// 0.
  ARTESIAN_DECL std::pair<std::optional<double>, int> read_censored_number(
      std::ptrdiff_t row, std::ptrdiff_t column) const;

  /// Days since 1970-01-01, with the time of day as a fraction; nothing for missing cells.
  /// `date_order` or the whole column must determine whether 01/02/2024 starts with the day.
  ARTESIAN_DECL std::vector<std::optional<double>> dates(std::ptrdiff_t column) const;

  /// Whether the column is meant to hold numbers: at least half of its first 1,000 filled cells do.
  /// A column without any filled cell holds neither numbers nor dates.
  ARTESIAN_DECL bool is_numbers(std::ptrdiff_t column) const;

  /// Like `is_numbers`, for dates. A column of the form 20240131 is both.
  ARTESIAN_DECL bool is_dates(std::ptrdiff_t column) const;

  /// Whether at least half of the column's first 1,000 filled cells satisfy `matches`, and at least
  /// one does.
  template <std::predicate<std::string_view> Predicate>
  bool matches_most_cells(std::ptrdiff_t column, Predicate matches) const {
    int filled_count = 0;
    int match_count = 0;
    for (std::ptrdiff_t row = 0; row < rows() && filled_count < 1000; ++row) {
      if (missing(row, column)) continue;
      ++filled_count;
      if (matches(text(row, column))) ++match_count;
    }
    return match_count > 0 && 2 * match_count >= filled_count;
  }

  /// "FILE, line N"
  ARTESIAN_DECL std::string format_location(std::ptrdiff_t row) const;

  /// "FILE, line N, column 'NAME'"
  ARTESIAN_DECL std::string format_location(std::ptrdiff_t row, std::ptrdiff_t column) const;

  /// "column 'NAME'", or its number from 1 if it has no name.
  ARTESIAN_DECL std::string format_column(std::ptrdiff_t column) const;

  /// Throws an error with the location and the text of a cell, followed by `reason`.
  template <class... Parts>
  [[noreturn]] void throw_cell_error(std::ptrdiff_t row, std::ptrdiff_t column,
                                     const Parts&... reason) const {
    throw Error{describe_cell(row, column) + detail::concat(reason...)};
  }

 private:
  std::size_t check_index(std::ptrdiff_t index, std::size_t count, std::string_view kind) const {
    if (static_cast<std::size_t>(index) >= count) throw_index_error(index, count, kind);
    return static_cast<std::size_t>(index);
  }
  std::size_t check_row(std::ptrdiff_t row) const {
    return check_index(row, cells_.lines.size(), "row");
  }
  std::size_t check_column(std::ptrdiff_t column) const {
    return check_index(column, cells_.names.size(), "column");
  }

  [[noreturn]] ARTESIAN_DECL void throw_index_error(std::ptrdiff_t index, std::size_t count,
                                                    std::string_view kind) const;

  ARTESIAN_DECL std::string describe_cell(std::ptrdiff_t row, std::ptrdiff_t column) const;
  ARTESIAN_DECL static std::string make_key(std::string_view name);
  ARTESIAN_DECL double require_number(std::string_view cell, std::ptrdiff_t row,
                                      std::ptrdiff_t column) const;
  ARTESIAN_DECL std::optional<double> parse_cell(std::string_view cell) const;
  ARTESIAN_DECL bool is_missing(std::string_view cell) const;
  ARTESIAN_DECL detail::DateReadings parse_date(std::ptrdiff_t row, std::ptrdiff_t column) const;
  ARTESIAN_DECL void find_ambiguous_marks();
  ARTESIAN_DECL bool has_day_first(const std::vector<detail::DateReadings>& readings,
                                   std::ptrdiff_t column) const;

  TableOptions options_;
  detail::TableCells cells_;
  std::vector<double> numeric_codes_;
  std::multimap<std::string, std::ptrdiff_t> by_key_;
  std::string ambiguous_marks_;      // Those that may group thousands in this table.
  bool has_default_numbers_ = true;  // No missing codes and no declared decimal comma.
};

/// Reads a table from memory. `source_name` identifies it in messages.
inline Table parse_table(std::string text, std::string source_name, TableOptions options = {}) {
  return {std::move(text), std::move(source_name), std::move(options)};
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/support/table/table.ipp>
#endif
