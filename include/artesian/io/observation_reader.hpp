#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/io/missing_codes.hpp>
#include <artesian/io/observation_columns.hpp>
#include <artesian/io/row_times.hpp>
#include <artesian/io/summary_rows.hpp>
#include <artesian/support/table/column_roles.hpp>
#include <artesian/support/table/table.hpp>

namespace artesian::detail {

/// Reads the rows of a table as observations.
class ObservationReader {
 public:
  explicit ObservationReader(const Table& table)
      : table_{&table}, columns_{find_observation_columns(table)} {
    for (Index column = 0; column < table.columns(); ++column) {
      if (table.name(column).empty() || columns_.contains(column)) continue;
      reject_duplicate_name(column);
      if (holds_dates(column)) {
        dates_.push_back({table.name(column), RowTimeReader{table, column}.read_times()});
      } else if (table.is_numbers(column) && !equals_ignore_case(table.name(column), "site")) {
        reject_serial_dates(table, column);
        number_columns_.push_back(column);
      } else {
        label_columns_.push_back(column);
      }
    }
    if (!table.options().date_columns.empty() && table.rows() > 0 && !table.find("date")) {
      const Index year = table.column(table.options().date_columns.front());
      if (!holds_dates(year)) dates_.push_back({"date", RowTimeReader{table, year}.read_times()});
    }
  }

  Observations read() const {
    std::vector<std::optional<double>> values;
    values.reserve(to_size(table_->rows()));
    std::vector<Censoring> censorings(to_size(table_->rows()));
    for (Index row = 0; row < table_->rows(); ++row) {
      const auto [value, side] = table_->read_censored_number(row, columns_.value);
      values.push_back(value);
      if (side != 0) at(censorings, row) = side < 0 ? Censoring::below : Censoring::above;
    }
    reject_summaries(values);
    Observations observations;
    observations.reserve(table_->rows());
    Observation observation;
    for (Index row = 0; row < table_->rows(); ++row) {
      observation.value = at(values, row);
      observation.censoring = at(censorings, row);
      read_row(row, observation);
      try {
        observations.add(observation);
      } catch (const Error& error) {
        reject_negative_code(observation, row);
        fail(table_->format_location(row), ": ", error.what());
      }
    }
    add_labels(observations);
    add_covariates(observations);
    reject_all_codes(observations);
    return observations;
  }

 private:
  struct DateCovariate {
    std::string name;
    std::vector<std::optional<double>> days;
  };

  void reject_duplicate_name(Index column) const {
    const std::string& name = table_->name(column);
    table_->column(name);  // Throws for an identical name.
    const Index first = find_name(table_->names(), name).value();
    if (first == column || columns_.contains(first)) return;
    fail(table_->source(), ": the columns '", table_->name(first), "' and '", name,
         "' differ only in letter case; rename one");
  }

  bool holds_dates(Index column) const {
    const Table& table = *table_;
    const std::string& name = table.name(column);
    if (!table.is_dates(column)) return false;
    if (find_name(table.options().date_columns, name)) return true;
    // Without an order, "10-11-12" may be any label.
    const auto needs_order = [](std::string_view cell) { return parse_date(cell).needs_order; };
    if (table.matches_most_cells(column, needs_order)) {
      return table.options().date_order || is_date_name(name);
    }
    if (!table.is_numbers(column) || is_date_name(name)) return true;
    // Under another name, 20240131 is a date only if every cell is one.
    for (Index row = 0; row < table.rows(); ++row) {
      if (!table.missing(row, column) && !parse_date(table.text(row, column)).is_date())
        return false;
    }
    return table.rows() > 1 && !is_identifier_name(name);
  }

  // Overwrites the members of `result` that have a column of their own, except the value.
  void read_row(Index row, Observation& result) const {
    const Table& table = *table_;
    result.held_out = is_held_out(row);
    if (columns_.name) result.name = table.text(row, *columns_.name);
    if (columns_.sd) result.sd = table.number(row, *columns_.sd);
    if (columns_.at_least) result.at_least = table.number(row, *columns_.at_least);
    if (columns_.at_most) result.at_most = table.number(row, *columns_.at_most);
    if (columns_.group) result.group = table.text(row, *columns_.group);
  }

  void add_labels(Observations& observations) const {
    if (table_->rows() == 0) return;
    std::map<std::string, Index> sorted_columns;
    for (const Index column : label_columns_) sorted_columns[table_->name(column)] = column;
    for (const auto& [name, column] : sorted_columns) {
      std::vector<std::string> texts;
      texts.reserve(to_size(table_->rows()));
      for (Index row = 0; row < table_->rows(); ++row)
        texts.emplace_back(table_->text(row, column));
      observations.set_label(name, std::move(texts));
    }
  }

  // In the order that `Observations::add` gives, which a checkpoint's manifest stores: by the first
  // row with a value, and then by name.
  void add_covariates(Observations& observations) const {
    std::map<std::pair<Index, std::string>, std::vector<double>> sorted_columns;
    const auto read_column = [&](const std::string& name, auto read_cell) {
      std::vector<double> cells(to_size(table_->rows()));
      for (Index row = 0; double& cell : cells) cell = read_cell(row++).value_or(not_a_number);
      const auto first = std::ranges::find_if_not(cells, [](double x) { return std::isnan(x); });
      const Index first_row = first - cells.begin();
      if (first_row < table_->rows()) sorted_columns[{first_row, name}] = std::move(cells);
    };
    for (const Index column : number_columns_)
      read_column(table_->name(column), [&](Index row) { return table_->number(row, column); });
    for (const DateCovariate& date : dates_)
      read_column(date.name, [&](Index row) { return at(date.days, row); });
    for (auto& [key, cells] : sorted_columns)
      observations.set_covariate(key.second, std::move(cells));
  }

  bool is_held_out(Index row) const {
    if (const auto column = columns_.period) {
      const auto held_out = parse_period(table_->text(row, *column));
      if (!held_out)
        table_->throw_cell_error(row, *column, "is neither 'calibration' nor 'evaluation'");
      if (*held_out) return true;
    }
    if (!columns_.held_out) return false;
    const auto held_out = parse_held_out(table_->text(row, *columns_.held_out));
    if (!held_out) table_->throw_cell_error(row, *columns_.held_out, "is neither true nor false");
    return *held_out;
  }

  void reject_summaries(const std::vector<std::optional<double>>& cells) const {
    std::vector<RowValue> values;
    values.reserve(cells.size());
    for (Index row = 0; row < table_->rows(); ++row) {
      if (at(cells, row) || row + 1 == table_->rows())
        values.push_back({row, at(cells, row).value_or(not_a_number)});
    }
    std::vector<Index> columns = label_columns_;
    if (columns_.group) columns.push_back(*columns_.group);
    if (columns_.name) columns.insert(columns.begin(), *columns_.name);
    // A spreadsheet's label may also be in a first column of numbers.
    if (columns_.value > 0 && std::count(columns.begin(), columns.end(), 0) == 0)
      columns.push_back(0);
    for (const Index column : columns) {
      const bool names_rows = column == 0 || column == columns.front();
      reject_summary_rows(*table_, column, names_rows, columns_.value, values);
    }
  }

  // An sd of -9999 is reported as a code, not as a negative sd.
  void reject_negative_code(const Observation& observation, Index row) const {
    if (observation.sd.value_or(0) >= 0) return;
    reject_codes(*table_, *columns_.sd, std::vector<RowValue>{{row, *observation.sd}});
  }

  // Groups may have different units, so each is checked separately.
  void reject_codes_by_group(const Observations& observations, Index column,
                             double (Observations::*get_cell)(Index) const) const {
    const auto is_code = [&](Index row) { return is_common_code((observations.*get_cell)(row)); };
    if (observations.rows(is_code).empty()) return;
    std::vector<std::vector<RowValue>> groups(observations.groups().size());
    for (Index row = 0; row < observations.size(); ++row) {
      const double x = (observations.*get_cell)(row);
      if (!std::isnan(x)) at(groups, observations.get_group_index(row)).push_back({row, x});
    }
    for (const auto& cells : groups) reject_codes(*table_, column, cells);
  }

  void reject_all_codes(const Observations& observations) const {
    reject_codes_by_group(observations, columns_.value, &Observations::value);
    std::vector<RowValue> cells;
    for (const Index column : number_columns_) {
      if (is_identifier_name(table_->name(column))) continue;
      const std::span<const double> values = observations.covariate(table_->name(column));
      if (std::ranges::none_of(values, is_common_code)) continue;
      cells.clear();
      for (Index row = 0; row < observations.size(); ++row) {
        if (!std::isnan(at(values, row))) cells.push_back({row, at(values, row)});
      }
      // A positive constant, such as station 999, distorts nothing.
      const auto differs = [&](RowValue cell) { return cell.value != std::abs(cells[0].value); };
      if (std::any_of(cells.begin(), cells.end(), differs)) reject_codes(*table_, column, cells);
    }
    if (columns_.sd) reject_codes_by_group(observations, *columns_.sd, &Observations::sd);
  }

  const Table* table_;
  ObservationColumns columns_;
  std::vector<Index> number_columns_;
  std::vector<Index> label_columns_;
  std::vector<DateCovariate> dates_;
};

}  // namespace artesian::detail
