#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <unordered_set>
#include <utility>

#include <artesian/model/pest/matrix_file.hpp>
#include <artesian/model/pest/text.hpp>
#include <artesian/support/serialization/binary.hpp>
#include <artesian/support/table/column_roles.hpp>
#include <artesian/support/text.hpp>

namespace artesian {
namespace detail {

/// Zeros are not stored.
inline void add_matrix_entry(PestMatrix& matrix, Index row, Index column, double value) {
  if (value != 0)
    matrix.entries.push_back(
        {static_cast<std::int32_t>(row), static_cast<std::int32_t>(column), value});
}

inline std::string read_padded_name(BinaryReader& in, Index length) {
  in.require(length >= 0, "a name has a negative length");
  const std::string_view name = in.read_bytes(to_size(length));
  return to_lower(trim(name.substr(0, name.find('\0'))));
}

/// PEST++'s dense layout: the lengths of the column names, those names, and then for each row the
/// length of its name, the name and the values.
inline void read_dense_binary(BinaryReader& in, Index column_count, PestMatrix& matrix) {
  std::vector<Index> lengths;
  while (std::ssize(lengths) < column_count) lengths.push_back(in.read<std::int32_t>());
  for (const Index length : lengths) matrix.column_names.push_back(read_padded_name(in, length));
  for (Index row = 0; in.remaining() > 0; ++row) {
    matrix.row_names.push_back(read_padded_name(in, in.read<std::int32_t>()));
    for (Index column = 0; column < column_count; ++column)
      add_matrix_entry(matrix, row, column, in.read<double>());
  }
}

/// After the counts of columns, rows and entries come the entries, the column names and the row
/// names. PEST's layout negates the first two counts, has one index for an entry, and short names.
inline void read_binary_matrix(std::string bytes, PestMatrix& matrix) {
  BinaryReader in{std::move(bytes), matrix.source};
  const Index first = in.read<std::int32_t>();
  const Index second = in.read<std::int32_t>();
  const Index entry_count = in.read<std::int32_t>();
  if (first == 0 && second < 0 && second == entry_count)
    return read_dense_binary(in, -second, matrix);
  in.require(first * second > 0 && entry_count >= 0, "its header is not that of a PEST matrix");
  const bool is_classic = first < 0;
  const Index column_count = std::abs(first);
  const Index row_count = std::abs(second);
  const Index column_name_length = is_classic ? 12 : 200;
  const Index row_name_length = is_classic ? 20 : 200;
  const Index expected_size = entry_count * (is_classic ? 12 : 16) +
                              column_count * column_name_length + row_count * row_name_length;
  if (to_size(expected_size) > in.remaining()) {
    fail(matrix.source, " is truncated: its header announces ", row_count, " rows, ", column_count,
         " columns and ", entry_count, " entries, which take ", expected_size, " bytes, but ",
         in.remaining(), " follow");
  }
  for (Index k = 0; k < entry_count; ++k) {
    const Index index = in.read<std::int32_t>();
    const Index row = is_classic ? (index - 1) % row_count : index;
    const Index column = is_classic ? (index - 1) / row_count : in.read<std::int32_t>();
    in.require(row >= 0 && row < row_count && column >= 0 && column < column_count &&
                   (!is_classic || index > 0),
               "an entry lies outside the matrix");
    add_matrix_entry(matrix, row, column, in.read<double>());
  }
  for (Index j = 0; j < column_count; ++j)
    matrix.column_names.push_back(read_padded_name(in, column_name_length));
  for (Index i = 0; i < row_count; ++i)
    matrix.row_names.push_back(read_padded_name(in, row_name_length));
}

inline Index read_matrix_extent(const LineReader& lines, std::string_view& words) {
  const double count = parse_pest_number(take_word(words)).value_or(0);
  if (count < 1 || count > static_cast<double>(max_pest_items) || count != std::floor(count))
    lines.throw_error("a matrix starts with its numbers of rows and columns, and a code");
  return static_cast<Index>(count);
}

/// From the current line: "* row and column names", or "* row names" and "* column names".
inline void read_matrix_names(LineReader& lines, PestMatrix& matrix) {
  bool has_rows = false;
  bool has_columns = false;
  do {
    std::string_view words = trim(lines.line());
    if (words.starts_with('*')) {
      has_rows = to_lower(words).find("row") != std::string::npos;
      has_columns = to_lower(words).find("column") != std::string::npos;
    } else if (!words.empty()) {
      const std::string name = to_lower(take_word(words));
      if (has_rows) matrix.row_names.push_back(name);
      if (has_columns) matrix.column_names.push_back(name);
    }
  } while (lines.read_next());
}

/// The first line has the counts of rows and columns, and a code: −1 if only the diagonal follows.
/// The values and then the names follow it.
inline void read_text_matrix(const std::string& text, PestMatrix& matrix) {
  LineReader lines{text, matrix.source};
  std::string_view words = lines.read_first_line();
  const Index row_count = read_matrix_extent(lines, words);
  const Index column_count = read_matrix_extent(lines, words);
  const bool is_diagonal = parse_pest_number(take_word(words)) == -1;
  const Index expected_count = is_diagonal ? row_count : row_count * column_count;
  const Index stride = is_diagonal ? column_count + 1 : 1;
  Index count = 0;
  while (lines.read_next() && !trim(lines.line()).starts_with('*')) {
    for (words = lines.line(); !trim(words).empty(); ++count) {
      const std::string_view word = take_word(words);
      const auto value = parse_control_number(word);
      if (!value) lines.throw_error(excerpt(word), " is not a finite number");
      if (count == expected_count)
        lines.throw_error("the matrix has more than its ", expected_count, " values");
      add_matrix_entry(matrix, count * stride / column_count, count * stride % column_count,
                       *value);
    }
  }
  read_matrix_names(lines, matrix);
  if (count != expected_count || std::ssize(matrix.row_names) != row_count ||
      std::ssize(matrix.column_names) != column_count ||
      (is_diagonal && row_count != column_count)) {
    fail(matrix.source, " announces ", row_count, " rows and ", column_count, " columns, but has ",
         count, " values, ", matrix.row_names.size(), " row names and ", matrix.column_names.size(),
         " column names");
  }
}

/// Further columns of text are ignored.
inline void read_table_matrix(const Table& table, PestMatrix& matrix) {
  const Index name_column = find_row_name_column(table);
  std::vector<Index> columns;
  for (Index column = 0; column < table.columns(); ++column) {
    if (column == name_column || !table.is_numbers(column)) continue;
    columns.push_back(column);
    matrix.column_names.push_back(to_lower(table.name(column)));
  }
  for (Index i = 0; i < table.rows(); ++i) {
    matrix.row_names.push_back(to_lower(table.text(i, name_column)));
    for (Index j = 0; const Index column : columns) {
      const auto value = table.number(i, column);
      if (!value) table.throw_cell_error(i, column, "is missing");
      add_matrix_entry(matrix, i, j++, *value);
    }
  }
}

}  // namespace detail

PestMatrix parse_pest_matrix(std::string bytes, const std::string& source) {
  const detail::FloatingPointGuard guard;
  PestMatrix matrix{source};
  const std::string extension =
      detail::to_lower(std::filesystem::path{source}.extension().string());
  if (extension == ".jcb" || extension == ".jco" || extension == ".bin") {
    detail::read_binary_matrix(std::move(bytes), matrix);
  } else if (extension == ".csv") {
    detail::read_table_matrix(Table{std::move(bytes), source}, matrix);
  } else {
    detail::read_text_matrix(bytes, matrix);
  }
  for (const auto* names : {&matrix.row_names, &matrix.column_names}) {
    std::unordered_set<std::string_view> seen;
    for (const std::string& name : *names) {
      if (!seen.insert(name).second)
        detail::fail(source, " has the name ", detail::excerpt(name), " twice");
    }
  }
  for (const auto& [row, column, value] : matrix.entries) {
    if (std::isfinite(value)) continue;
    detail::fail(source, " has the value ", value, " in row ",
                 detail::excerpt(detail::at(matrix.row_names, row)), " and column ",
                 detail::excerpt(detail::at(matrix.column_names, column)));
  }
  return matrix;
}

}  // namespace artesian
