#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <artesian/support/table/date.hpp>

namespace artesian {

/// Properties of a table that its text may leave ambiguous. Unset ones are inferred.
struct TableOptions {
  /// The line of the column names, from 1. Earlier lines are skipped.
  std::optional<std::size_t> header_line = {};
  /// The last line to read, from 1.
  std::optional<std::size_t> last_line = {};
  /// Names that replace those on `header_line`. Without `header_line`, the data start on line 1.
  std::vector<std::string> column_names = {};
  /// A space stands for any run of spaces and tabs.
  std::optional<char> separator = {};
  /// '.' or ','. The other one may then group thousands.
  std::optional<char> decimal_mark = {};
  std::optional<DateOrder> date_order = {};  ///< For ambiguous dates such as 01/02/2024.
  /// Two-digit years lie in the 100 years from this one.
  int min_year = 1950;
  /// A date, or year, month and day, or year and day of the year; then optionally a time of day,
  /// or hour, minute and second.
  std::vector<std::string> date_columns = {};
  /// Cells that mean a missing value, such as "-9999" or "Ice". Numbers match by value.
  std::vector<std::string> missing_codes = {};
  /// Whether an outlier such as -9999 that is not in `missing_codes` is an error.
  bool detect_codes = true;
  /// Whether the lines below the header that start with '#' are comments or data.
  std::optional<bool> hash_comments = {};
};

}  // namespace artesian
