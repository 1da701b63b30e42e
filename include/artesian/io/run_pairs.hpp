#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/excerpt.hpp>
#include <artesian/support/number.hpp>
#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/table.hpp>

// Pairs the rows of an ensemble's two tables by the identifiers of their runs.
namespace artesian::detail {

/// A table's column of run identifiers.
struct IdColumn {
  const Table* table;
  std::ptrdiff_t column;

  const std::string& name() const { return table->name(column); }

  /// Ignores case, and the spelling of integers: "007" and "7.0" give "7".
  std::string make_key(std::ptrdiff_t row) const {
    std::string key = to_lower(table->text(row, column));
    if (key.ends_with(".0")) key.resize(key.size() - 2);
    if (!key.empty() && has_only_digits(key)) {
      key.erase(0, std::min(key.find_first_not_of('0'), key.size() - 1));
    }
    return key;
  }

  /// The row of each key. A missing or duplicate identifier is an error.
  std::map<std::string, std::ptrdiff_t> index_rows() const {
    std::map<std::string, std::ptrdiff_t> rows;
    for (std::ptrdiff_t row = 0; row < table->rows(); ++row) {
      if (table->missing(row, column))
        table->throw_cell_error(row, column, "does not identify its run");
      const auto [entry, inserted] = rows.emplace(make_key(row), row);
      if (inserted) continue;
      table->throw_cell_error(
          row, column, "duplicates the run identifier at ", table->format_location(entry->second),
          "; if another column identifies the runs, set EnsembleOptions::id_column");
    }
    return rows;
  }

  /// Whether the identifiers are 0, 1, 2, ... or 1, 2, 3, ...
  bool counts_rows() const {
    const std::ptrdiff_t first = table->rows() > 0 && make_key(0) == "1" ? 1 : 0;
    for (std::ptrdiff_t row = 0; row < table->rows(); ++row) {
      if (make_key(row) != std::to_string(first + row)) return false;
    }
    return true;
  }
};

/// The columns that may identify runs, the likeliest first: those with a common name for it, and
/// then a first column of integers or text. `data_names` are the parameters or the observations.
inline std::vector<IdColumn> find_id_candidates(const Table& table,
                                                std::span<const std::string> data_names) {
  std::vector<IdColumn> candidates;
  for (const char* name : {"real_name", "realization", "realisation", "real", "input_run_id",
                           "run_id", "run", "member", "sample_id", "sample", "id", "name"}) {
    const auto column = table.find(name);
    if (column && !find_name(data_names, name)) candidates.push_back({&table, *column});
  }
  const auto is_decimal = [](std::string_view cell) {
    const double number = parse_cell(cell).value_or(0);
    return number != std::floor(number);
  };
  const auto is_first = [&](const std::string& name) { return table.find(name) == 0; };
  if (std::none_of(data_names.begin(), data_names.end(), is_first) &&
      !table.matches_most_cells(0, is_decimal)) {
    candidates.push_back({&table, 0});
  }
  return candidates;
}

/// For each row of `values`, the row of `outputs` with the same identifier, if there is one.
inline std::vector<std::optional<std::ptrdiff_t>> pair_rows(IdColumn values, IdColumn outputs) {
  values.index_rows();
  const auto output_rows = outputs.index_rows();
  std::vector<std::optional<std::ptrdiff_t>> pairs;
  for (std::ptrdiff_t row = 0; row < values.table->rows(); ++row) {
    const auto found = output_rows.find(values.make_key(row));
    pairs.push_back(found == output_rows.end() ? std::nullopt : std::optional{found->second});
  }
  if (std::none_of(pairs.begin(), pairs.end(), [](auto row) { return row.has_value(); })) {
    fail(values.table->source(), ", ", values.table->format_column(values.column), " and ",
         outputs.table->source(), ", ", outputs.table->format_column(outputs.column),
         " have no run identifier in common; set EnsembleOptions::id_column");
  }
  return pairs;
}

/// The identifier columns of both tables, or nothing if rows pair by position.
inline std::optional<std::pair<IdColumn, IdColumn>> select_id_columns(
    std::span<const IdColumn> values, std::span<const IdColumn> outputs) {
  if (values.empty() || outputs.empty()) return std::nullopt;
  for (const IdColumn& first : values) {
    for (const IdColumn& second : outputs) {
      if (!first.name().empty() && equals_ignore_case(first.name(), second.name()))
        return {{first, second}};
    }
  }
  // Row numbers under different names, or none, may have been assigned to each file separately.
  if (values.front().counts_rows() && outputs.front().counts_rows()) return std::nullopt;
  return {{values.front(), outputs.front()}};
}

}  // namespace artesian::detail
