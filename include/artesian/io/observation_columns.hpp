#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/table.hpp>

// Assigns the columns of a table of observations to their roles.
namespace artesian::detail {

/// Whether a cell of a `period` column holds its row out; nothing for an unknown word.
inline std::optional<bool> parse_period(std::string_view word) {
  if (is_one_of(word, {"calibration", "train", "training", "fit", "fitted", "cal", "calib"})) {
    return false;
  }
  if (is_one_of(word, {"evaluation", "validation", "verification", "test", "testing", "forecast",
                       "prediction", "val", "valid", "eval", "holdout", "held_out"})) {
    return true;
  }
  return std::nullopt;
}

inline std::optional<bool> parse_held_out(std::string_view word) {
  if (is_one_of(word, {"true", "yes", "1", "t", "y", "1.0"})) return true;
  if (is_one_of(word, {"false", "no", "0", "f", "n", "0.0", ""})) return false;
  return std::nullopt;
}

/// The column named `role`, or else the only one whose name is among `synonyms`.
inline std::optional<std::ptrdiff_t> find_role(const Table& table, std::string_view role,
                                               WordList synonyms) {
  if (const auto exact = table.find(role)) return exact;
  std::optional<std::ptrdiff_t> found;
  for (std::ptrdiff_t column = 0; column < table.columns(); ++column) {
    const std::string& name = table.name(column);
    if (std::any_of(name.begin(), name.end(), is_digit) || !is_one_of(join_words(name), synonyms))
      continue;
    if (found) {
      fail(table.source(), ": ", table.format_column(*found), " and ", table.format_column(column),
           " may both be '", role, "'; rename one of them to '", role, "'");
    }
    found = column;
  }
  return found;
}

struct ObservationColumns {
  std::ptrdiff_t value = 0;
  std::optional<std::ptrdiff_t> name = {};
  std::optional<std::ptrdiff_t> sd = {};
  std::optional<std::ptrdiff_t> group = {};
  std::optional<std::ptrdiff_t> held_out = {};
  std::optional<std::ptrdiff_t> period = {};
  std::optional<std::ptrdiff_t> at_least = {};
  std::optional<std::ptrdiff_t> at_most = {};

  bool contains(std::ptrdiff_t column) const {
    return column == value || column == name || column == sd || column == group ||
           column == held_out || column == period || column == at_least || column == at_most;
  }
};

/// Names of an uncertainty that may have another unit or definition than the sd of `value`.
inline bool may_be_sd(std::string_view name) {
  std::vector<std::string> words = split_words(name.substr(0, name.find_first_of("([")));
  std::erase_if(words, [](const std::string& word) {
    return is_one_of(word, {"value", "obs", "observation", "measurement", "meas", "noise", "head",
                            "m", "cm", "mm", "ft"});
  });
  std::string joined;
  for (const std::string& word : words) joined += word;
  return is_one_of(joined, {"sd", "std", "stdev", "stddev", "sdev", "standarddeviation", "sigma",
                            "\xCF\x83", "uncertainty", "unc", "error", "err", "errorsd", "stderr",
                            "stderror", "standarderror", "se", "variance", "weight"});
}

inline bool may_hold_out(const Table& table, std::ptrdiff_t column) {
  const auto is_boolean = [](std::string_view cell) { return parse_held_out(cell).has_value(); };
  if (contains_word(table.name(column),
                    {"validation", "validate", "evaluation", "test", "holdout", "calibration",
                     "train", "training", "fit", "exclude", "excluded"}) &&
      table.matches_most_cells(column, is_boolean)) {
    return true;
  }
  bool has_held_out_row = false;
  for (std::ptrdiff_t row = 0; row < table.rows(); ++row) {
    const auto held_out = parse_period(table.text(row, column));
    if (!held_out && !table.missing(row, column)) return false;
    has_held_out_row = has_held_out_row || held_out.value_or(false);
  }
  return has_held_out_row;
}

/// Unambiguous synonyms take a role. Other columns that may have a vacant role are errors, because
/// ignoring them would change the likelihood.
inline ObservationColumns find_observation_columns(const Table& table) {
  ObservationColumns columns{
      .value = table.column("value"),
      .name = table.find("name"),
      .sd = find_role(table, "sd", {"sd", "std", "stdev", "stddev", "sdev", "standarddeviation"}),
      .group = find_role(table, "group",
                         {"groups", "grp", "groupname", "obsgroup", "observationgroup", "obgnme"}),
      .held_out = find_role(table, "held_out",
                            {"heldout", "holdout", "isheldout", "isholdout", "withheld"}),
      .at_least = table.find("at_least"),
      .at_most = table.find("at_most")};
  // A `period` of other words, or of numbers, is an ordinary column.
  if (const auto period = table.find("period")) {
    for (std::ptrdiff_t row = 0; row < table.rows() && !columns.period; ++row) {
      if (parse_period(table.text(row, *period))) columns.period = period;
    }
  }
  for (std::ptrdiff_t column = 0; column < table.columns(); ++column) {
    if (columns.contains(column)) continue;
    if (!columns.sd && may_be_sd(table.name(column)) && table.is_numbers(column)) {
      fail(table.source(), ": ", table.format_column(column),
           " may give the measurement error; convert it ",
           "to a standard deviation in the unit of 'value' and name it 'sd', or add an empty ",
           "column 'sd' to keep it as a covariate");
    }
    if (!columns.held_out && !columns.period && may_hold_out(table, column)) {
      fail(table.source(), ": ", table.format_column(column),
           " may select the rows to hold out; name it ",
           "'held_out' (true, false) or 'period' (calibration, evaluation), or add an empty ",
           "column 'held_out' to fit all rows");
    }
  }
  return columns;
}

}  // namespace artesian::detail
