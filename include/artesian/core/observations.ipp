#pragma once

#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/support/text.hpp>

namespace artesian {
namespace detail {

inline Index find_or_append_name(std::vector<std::string>& names, const std::string& name) {
  if (const auto found = find_name(names, name)) return *found;
  names.push_back(name);
  return std::ssize(names) - 1;
}

inline Index find_observations_name(std::string_view kind, const std::vector<std::string>& names,
                                    std::string_view name) {
  if (const auto found = find_name(names, name)) return *found;
  fail("the observations have no ", kind, " '", name, "'; they have ", format_quoted_list(names));
}

/// Names match in any letter case, so one column of such a pair would overwrite the other.
template <class Cell>
void check_column_names(const std::string& name, const std::map<std::string, Cell>& cells) {
  for (auto first = cells.begin(); first != cells.end(); ++first) {
    const std::string& column = first->first;
    // A name without capitals sorts after its other spellings.
    if (std::ranges::none_of(column, [](char c) { return c >= 'A' && c <= 'Z'; })) continue;
    for (auto second = std::next(first); second != cells.end(); ++second) {
      if (!equals_ignore_case(column, second->first)) continue;
      fail("observation '", name, "' has the columns '", column, "' and '", second->first,
           "', which differ only in letter case; rename one");
    }
  }
}

inline void check_observation(const std::string& name, const Observation& row) {
  const auto check_number = [&](std::string_view field, double x) {
    if (!std::isfinite(x)) {
      fail("observation '", name, "' has ", field, " ", x, "; leave out what is missing");
    }
  };
  check_column_names(name, row.covariates);
  check_column_names(name, row.labels);
  check_number("value", row.value.value_or(0));
  check_number("sd", row.sd.value_or(0));
  check_number("at_least", row.at_least.value_or(0));
  check_number("at_most", row.at_most.value_or(0));
  if (row.at_least && row.at_most && *row.at_least > *row.at_most) {
    fail("observation '", name, "' has at_least ", *row.at_least, " above at_most ", *row.at_most);
  }
  if ((row.at_least || row.at_most) && !row.value && !row.held_out) {
    fail("observation '", name,
         "' is an inequality without a value, so it would not be fitted; set value to the limit");
  }
  if (row.censoring != Censoring::none && (!row.value || row.at_least || row.at_most)) {
    fail("observation '", name,
         "' is censored, so it needs its limit as value, and neither at_least nor at_most");
  }
  for (const auto& [column, x] : row.covariates) check_number(column, x);
  if (row.sd && *row.sd < 0) fail("observation '", name, "' has a negative sd, ", *row.sd);
}

}  // namespace detail

template <class Cell>
void Observations::Columns<Cell>::append(Index row, const std::map<std::string, Cell>& row_cells,
                                         const Cell& missing) {
  for (auto& column : cells) column.push_back(missing);
  for (const auto& [name, cell] : row_cells) {
    const Index column = detail::find_or_append_name(names, name);
    if (names.size() > cells.size()) cells.emplace_back(detail::to_size(row + 1), missing);
    detail::at(cells, column).back() = cell;
  }
}

template <class Cell>
void Observations::Columns<Cell>::set(const std::string& name, std::vector<Cell> column) {
  const Index index = detail::find_or_append_name(names, name);
  cells.resize(names.size());
  detail::at(cells, index) = std::move(column);
}

Observations::Observations(std::initializer_list<Observation> rows) {
  for (const Observation& row : rows) add(row);
}

void Observations::add(const Observation& row) {
  std::string name = row.name.empty() ? std::to_string(size() + 1) : row.name;
  detail::check_observation(name, row);
  if (has_row_named(name)) detail::fail("two observations are named '", name, "'");

  Data& data = get_unshared_data();
  if (!row.name.empty() && (name.front() > '9' || name != std::to_string(size() + 1)))
    data.given_names.insert(name, static_cast<std::uint32_t>(size()));
  data.covariates.append(size(), row.covariates, not_a_number);
  data.labels.append(size(), row.labels, {});
  data.names.push_back(std::move(name));
  data.values.push_back(row.value.value_or(not_a_number));
  data.sds.push_back(row.sd.value_or(not_a_number));
  data.lower_limits.push_back(row.at_least.value_or(-infinity));
  data.upper_limits.push_back(row.at_most.value_or(infinity));
  data.censorings.push_back(row.censoring);
  const bool continues_group = size() > 1 && group_name(size() - 2) == row.group;
  data.group_indices.push_back(continues_group
                                   ? data.group_indices.back()
                                   : detail::find_or_append_name(data.groups, row.group));
  fitted_.push_back(row.value && !row.held_out);
}

void Observations::reserve(Index row_count) {
  detail::check_option(row_count >= 0, "row_count", row_count, "at least 0");
  Data& data = get_unshared_data();
  const auto reserve_all = [&](auto&... columns) {
    (columns.reserve(detail::to_size(row_count)), ...);
  };
  reserve_all(data.names, data.given_names, data.values, data.sds, data.lower_limits,
              data.upper_limits, data.censorings, data.group_indices, fitted_);
}

void Observations::set_covariate(const std::string& name, std::vector<double> values) {
  check_column_size(name, values.size());
  const auto infinite = std::ranges::find_if(values, [](double x) { return std::isinf(x); });
  if (infinite != values.end()) {
    detail::fail("observation '", this->name(infinite - values.begin()), "' has ", name, " ",
                 *infinite, "; use NaN for what is missing");
  }
  get_unshared_data().covariates.set(name, std::move(values));
}

void Observations::set_label(const std::string& name, std::vector<std::string> texts) {
  check_column_size(name, texts.size());
  get_unshared_data().labels.set(name, std::move(texts));
}

Observations::Data& Observations::get_unshared_data() {
  if (data_.use_count() > 1) data_ = std::make_shared<Data>(*data_);
  return *data_;
}

void Observations::check_column_size(const std::string& name, std::size_t entry_count) const {
  if (entry_count == detail::to_size(size())) return;
  detail::fail("column '", name, "' has ", entry_count, " entries, but the observations have ",
               size(), " rows");
}

bool Observations::has_row_named(const std::string& row_name) const {
  Index number = 0;
  std::from_chars(row_name.data(), row_name.data() + row_name.size(), number);
  return (number >= 1 && number <= size() && name(number - 1) == row_name) ||
         data_->given_names.contains(row_name, names());
}

Observation Observations::get_row(Index index) const {
  const auto to_optional = [](double x) {
    return std::isfinite(x) ? std::optional{x} : std::nullopt;
  };
  Observation row{.name = name(index),
                  .value = to_optional(value(index)),
                  .sd = to_optional(sd(index)),
                  .group = group_name(index),
                  .held_out = !fitted(index) && (is_inequality(index) || !std::isnan(value(index))),
                  .at_least = to_optional(at_least(index)),
                  .at_most = to_optional(at_most(index)),
                  .censoring = censoring(index)};
  for (const std::string& column : covariate_names()) {
    if (const auto x = to_optional(detail::at(covariate(column), index)))
      row.covariates[column] = *x;
  }
  for (const std::string& column : label_names())
    row.labels[column] = detail::at(label(column), index);
  return row;
}

Index Observations::group(std::string_view name) const {
  return detail::find_observations_name("group", data_->groups, name);
}

std::span<const double> Observations::covariate(std::string_view name) const {
  return detail::at(data_->covariates.cells, detail::find_observations_name(
                                                 "numeric column", data_->covariates.names, name));
}

std::span<const std::string> Observations::label(std::string_view name) const {
  return detail::at(data_->labels.cells,
                    detail::find_observations_name("text column", data_->labels.names, name));
}

std::vector<Index> Observations::fitted_rows() const {
  return rows([this](Index row) { return fitted(row); });
}

std::vector<Index> Observations::fitted_rows(Index group) const {
  return rows([&](Index row) { return fitted(row) && get_group_index(row) == group; });
}

Observations Observations::subset(std::span<const Index> row_indices) const {
  Observations result;
  result.data_->groups = groups();
  result.reserve(std::ssize(row_indices));
  for (const Index index : row_indices) result.add(get_row(index));
  return result;
}

}  // namespace artesian
