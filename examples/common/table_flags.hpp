#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <artesian/support/table/table_options.hpp>

#include "command_line.hpp"
#include "errors.hpp"

// A command-line flag for each member of `TableOptions`.
namespace example {

inline std::vector<Flag> add_table_flags(std::vector<Flag> flags,
                                         const std::string& prefix = "--") {
  for (Flag flag : std::vector<Flag>{
           {"header-line", "N", "line of the column names"},
           {"last-line", "N", "last line to read"},
           {"column-names", "A,B", "names for a table without a usable header"},
           {"separator", "C", "one of , ; | : tab space"},
           {"decimal-mark", "C", ". or ,"},
           {"date-order", "ORDER", "dmy, mdy or ymd"},
           {"min-year", "N", "earliest year that two digits can mean (default 1950)"},
           {"date-columns", "A,B", "date or year,month,day; then any time of day"},
           {"missing-codes", "A,B", "cells that mean a missing value"},
           {"detect-codes", "BOOL", "false accepts outliers such as 9999"},
           {"hash-comments", "BOOL", "whether rows that start with # are comments"}}) {
    flag.name.insert(0, prefix);
    flags.push_back(std::move(flag));
  }
  return flags;
}

/// Items are separated by commas, and may be in double quotes.
inline std::vector<std::string> parse_list(const std::optional<std::string>& text) {
  if (!text || text->empty()) return {};
  std::vector<std::string> items(1);
  for (bool is_quoted = false; const char c : *text) {
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == ',' && !is_quoted) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  for (std::string& item : items) {
    item.erase(item.find_last_not_of(" \t") + 1);
    item.erase(0, item.find_first_not_of(" \t"));
  }
  return items;
}

template <std::copyable Value>
std::optional<Value> parse_choice(const CommandLine& arguments, const std::string& flag,
                                  const std::vector<std::pair<std::string, Value>>& choices) {
  const auto text = arguments.get_text(flag);
  if (!text) return std::nullopt;
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (name == *text) return value;
    names.push_back(name);
  }
  throw_error(flag, " is '", *text, "', but must be one of ", format_choices(names));
}

inline artesian::TableOptions parse_table_flags(const CommandLine& arguments,
                                                const std::string& prefix = "--") {
  using enum artesian::DateOrder;
  const auto parse_line = [&](const std::string& flag) {
    return arguments.has(flag) ? std::optional{arguments.get_integer<std::size_t>(flag, 1, 1)}
                               : std::nullopt;
  };
  const auto parse_boolean = [&](const std::string& flag) {
    return parse_choice<bool>(arguments, flag, {{"true", true}, {"false", false}});
  };
  return {.header_line = parse_line(prefix + "header-line"),
          .last_line = parse_line(prefix + "last-line"),
          .column_names = parse_list(arguments.get_text(prefix + "column-names")),
          .separator = parse_choice<char>(
              arguments, prefix + "separator",
              {{",", ','}, {";", ';'}, {"|", '|'}, {":", ':'}, {"tab", '\t'}, {"space", ' '}}),
          .decimal_mark =
              parse_choice<char>(arguments, prefix + "decimal-mark", {{".", '.'}, {",", ','}}),
          .date_order = parse_choice<artesian::DateOrder>(
              arguments, prefix + "date-order", {{"dmy", dmy}, {"mdy", mdy}, {"ymd", ymd}}),
          .min_year = arguments.get_integer(prefix + "min-year", artesian::TableOptions{}.min_year,
                                            1000, 9900),
          .date_columns = parse_list(arguments.get_text(prefix + "date-columns")),
          .missing_codes = parse_list(arguments.get_text(prefix + "missing-codes")),
          .detect_codes = parse_boolean(prefix + "detect-codes").value_or(true),
          .hash_comments = parse_boolean(prefix + "hash-comments")};
}

/// Calls `read`. In its errors, "TableOptions::date_order" becomes `prefix` and "date-order".
template <std::invocable Read>
std::invoke_result_t<Read> translate_option_errors(std::string_view prefix, Read read) {
  try {
    return read();
  } catch (const artesian::Error& error) {
    std::string message = error.what();
    for (const std::string_view type : {"TableOptions::", "EnsembleOptions::"}) {
      for (auto start = message.find(type); start != std::string::npos;
           start = message.find(type, start)) {
        message.replace(start, type.size(), prefix);
        const auto first = message.begin() + static_cast<std::ptrdiff_t>(start);
        std::replace(first, std::find(first, message.end(), ' '), '_', '-');
      }
    }
    throw artesian::Error{message};
  }
}

}  // namespace example
