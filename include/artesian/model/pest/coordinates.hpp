#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/model/pest/control.hpp>
#include <artesian/model/pest/entries.hpp>
#include <artesian/support/table/column_roles.hpp>

namespace artesian::detail {

/// The columns of a table, joined by name to a case's parameters and observations. Dates become
/// days since 1970.
class PestCoordinates {
 public:
  PestCoordinates(const PestControl& control, const std::optional<Table>& table) {
    if (!table) return;
    source_ = table->source();
    const NameIndex parameters = index_names(control.parameters);
    const NameIndex observations = index_names(control.observations);
    const Index name_column = find_row_name_column(*table);
    for (Index row = 0; row < table->rows(); ++row) {
      std::string name = to_lower(table->text(row, name_column));
      if (!parameters.contains(name) && !observations.contains(name))
        table->throw_cell_error(row, name_column, "is no parameter or observation of the case");
      if (!rows_.emplace(std::move(name), to_size(row)).second)
        table->throw_cell_error(row, name_column, "has a row already");
    }
    for (Index column = 0; column < table->columns(); ++column) {
      if (column != name_column) add_column(*table, column);
    }
  }

  /// Adds the covariates and labels of the row that has this observation's name.
  void join(Observation& observation) const {
    const auto found = rows_.find(observation.name);
    if (found == rows_.end()) return;
    for (std::size_t c = 0; c < number_names_.size(); ++c) {
      if (const auto x = numbers_[c][found->second]) observation.covariates[number_names_[c]] = *x;
    }
    for (const auto& [name, cells] : labels_) observation.labels[name] = cells[found->second];
  }

  std::optional<double> find(const std::string& name, const std::string& column_name) const {
    const auto row = rows_.find(name);
    const auto column = find_name(number_names_, column_name);
    return row == rows_.end() || !column ? std::nullopt : at(numbers_, *column)[row->second];
  }

  const std::string& source() const { return source_; }

 private:
  void add_column(const Table& table, Index column) {
    const std::string name = to_lower(table.name(column));
    // A column of the form 20240131 holds both.
    const bool is_dates = table.is_dates(column) &&
                          (!table.is_numbers(column) || name.starts_with("date") || name == "time");
    if (!is_dates && !table.is_numbers(column)) {
      std::vector<std::string>& cells = labels_.emplace_back(name, 0).second;
      for (Index row = 0; row < table.rows(); ++row) cells.emplace_back(table.text(row, column));
      return;
    }
    if (!is_dates) reject_serial_dates(table, column);
    number_names_.push_back(name);
    auto& cells = numbers_.emplace_back();
    if (is_dates) cells = table.dates(column);
    for (Index row = std::ssize(cells); row < table.rows(); ++row)
      cells.push_back(table.number(row, column));
  }

  std::string source_ = "PestOptions::coordinates";
  NameIndex rows_;
  std::vector<std::string> number_names_;
  std::vector<std::vector<std::optional<double>>> numbers_;
  std::vector<std::pair<std::string, std::vector<std::string>>> labels_;
};

}  // namespace artesian::detail
