#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <artesian/c_api/option_reader.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/table_options.hpp>

// A host gives its observations column by column.
namespace artesian::detail {

inline TableOptions parse_table_options(std::string_view text) {
  TableOptions options;
  read_options(text, [&](OptionReader& read) {
    read("header_line", options.header_line);
    read("last_line", options.last_line);
    read("column_names", options.column_names);
    read("separator", options.separator);
    read("decimal_mark", options.decimal_mark);
    read.read("date_order", [&](const Expression& argument) {
      options.date_order = static_cast<DateOrder>(find_choice(argument, {"dmy", "mdy", "ymd"}));
    });
    read("min_year", options.min_year);
    read("date_columns", options.date_columns);
    read("missing_codes", options.missing_codes);
    read("detect_codes", options.detect_codes);
    read("hash_comments", options.hash_comments);
  });
  return options;
}

/// The observations of a study.
struct HostTable {
  Observations observations = {};
  /// Empty until a column is set. `Observations` loses the flag of a row without a value, to which
  /// a later column can give one.
  std::vector<bool> held_out = {};
};

inline std::optional<double> to_optional_number(double x) {
  return std::isnan(x) ? std::nullopt : std::optional{x};
}

/// A copy of `table` in which `edit(row, index)` has changed each row.
template <std::invocable<Observation&, Index> Edit>
HostTable edit_rows(const HostTable& table, const Edit& edit) {
  HostTable result;
  result.observations.reserve(table.observations.size());
  for (Index index = 0; index < table.observations.size(); ++index) {
    Observation row = table.observations.get_row(index);
    if (!table.held_out.empty()) row.held_out = at(table.held_out, index);
    edit(row, index);
    result.observations.add(row);
    result.held_out.push_back(row.held_out);
  }
  return result;
}

inline bool is_numeric_role(std::string_view name) {
  return is_one_of(name, {"value", "sd", "held_out", "at_least", "at_most", "censoring"});
}

inline void set_numeric_column(HostTable& table, const std::string& name,
                               std::span<const double> numbers) {
  const std::string role = to_lower(name);
  if (role == "name" || role == "group")
    fail("'", name, "' is a text column; set it with artesian_set_text_column");
  if (!is_numeric_role(role)) {
    table.observations.set_covariate(name, {numbers.begin(), numbers.end()});
    return;
  }
  table = edit_rows(table, [&](Observation& row, Index index) {
    const double x = at(numbers, index);
    const std::optional<double> number = to_optional_number(x);
    const auto require_flag = [&](double min, std::string_view choices) {
      if (x != 0 && x != 1 && x != min)
        fail("observation '", row.name, "' has ", name, " ", x, ", which must be ", choices);
    };
    if (role == "value") {
      row.value = number;
    } else if (role == "sd") {
      row.sd = number;
    } else if (role == "at_least") {
      row.at_least = number;
    } else if (role == "at_most") {
      row.at_most = number;
    } else if (role == "held_out") {
      require_flag(0, "0 or 1");
      row.held_out = x == 1;
    } else {
      require_flag(-1, "-1, 0 or 1");
      constexpr std::array sides{Censoring::below, Censoring::none, Censoring::above};
      row.censoring = at(sides, static_cast<Index>(x) + 1);
    }
  });
}

inline void set_text_column(HostTable& table, const std::string& name,
                            std::span<const char* const> texts) {
  const std::string role = to_lower(name);
  if (is_numeric_role(role))
    fail("'", name, "' is a numeric column; set it with artesian_set_column");
  if (role != "name" && role != "group")
    return table.observations.set_label(name, {texts.begin(), texts.end()});
  table = edit_rows(table, [&](Observation& row, Index index) {
    (role == "name" ? row.name : row.group) = at(texts, index);
  });
}

inline void get_numeric_column(const Observations& table, const std::string& name,
                               std::span<double> numbers) {
  const bool is_value = equals_ignore_case(name, "value");
  if (is_value || equals_ignore_case(name, "sd")) {
    for (Index row = 0; double& number : numbers)
      number = is_value ? table.value(row++) : table.sd(row++);
  } else {
    std::ranges::copy(table.covariate(name), numbers.begin());
  }
}

}  // namespace artesian::detail
