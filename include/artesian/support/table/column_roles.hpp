#pragma once

#include <cstddef>

#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/table.hpp>

namespace artesian::detail {

/// The column that names the rows: the first with a common name for that or with no name, or else
/// the first of all.
inline std::ptrdiff_t find_row_name_column(const Table& table) {
  for (std::ptrdiff_t column = 0; column < table.columns(); ++column) {
    const bool is_unnamed =
        table.name(column).empty() && table.rows() > 0 && !table.missing(0, column);
    if (is_unnamed || is_one_of(table.name(column), {"name", "real_name", "parnme", "obsnme"}))
      return column;
  }
  return 0;
}

/// Spreadsheets count days from 1900, so their dates of 1980 to 2064 would be 70 years late.
inline void reject_serial_dates(const Table& table, std::ptrdiff_t column) {
  if (!is_one_of(table.name(column), {"date", "datetime", "datum"})) return;
  for (std::ptrdiff_t row = 0; row < table.rows(); ++row) {
    const auto day = table.number(row, column);
    if (day && (*day < 29221 || *day > 60000)) return;
  }
  table.throw_cell_error(0, column, "looks like a spreadsheet's serial number; write dates like ",
                         "2024-01-31, or rename the column to keep its numbers");
}

}  // namespace artesian::detail
