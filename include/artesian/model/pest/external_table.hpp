#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/model/pest/control_options.hpp>
#include <artesian/model/pest/control_rows.hpp>
#include <artesian/support/arrays.hpp>
#include <artesian/support/table/table_records.hpp>

namespace artesian::detail {

/// An external table, with the layout that the control file states for it.
struct PestTable {
  std::string source;
  std::string_view text;
  char separator = ',';
  std::string missing = {};  ///< The text of a missing value.

  /// From the words after the table's name: `sep w`, `missing_values X`.
  /// Without `sep`, the first comma, semicolon or tab shows the separator.
  PestTable(std::string name, std::string_view content, std::string_view options)
      : source{std::move(name)}, text{LineReader{content, source}.remainder()} {
    Record header;
    for (RecordScanner lines{text, no_separator}; lines.next(header) && header.width == 0;) {
    }
    const std::size_t first = text.find_first_of(",;\t\n", header.start.offset);
    if (first != std::string_view::npos && text[first] != '\n') separator = text[first];
    std::string words = to_lower(options);
    std::ranges::replace(words, '=', ' ');
    for (std::string_view remainder = words; !trim(remainder).empty();) {
      const std::string_view key = take_word(remainder);
      if (key == "missing_values") missing = take_word(remainder);
      if (key != "sep") continue;
      const std::string_view value = take_word(remainder);
      separator = value.size() == 1 && value != "w" ? value.front() : blanks;
    }
  }

  template <std::invocable<const PestRow&> Visitor>
  void for_each_row(std::span<const PestColumn> columns, Visitor visit) const {
    RecordScanner scanner{text, separator};
    Record record;
    if (!read_record(scanner, record)) fail(source, " has no row of column names");
    const std::size_t width = record.width;
    const std::vector<std::size_t> indices = find_columns(record, columns);
    while (read_record(scanner, record)) {
      // Between blanks, an empty cell at the end cannot be seen.
      if (record.width > width || (record.fields.size() < width && separator != blanks)) {
        fail(format_location(record), ": the row of ", excerpt(record.fields.front().text), " has ",
             record.fields.size(), " cells, but the header has ", width);
      }
      std::vector<std::string_view> cells;
      for (const std::size_t index : indices) {
        const std::string_view cell = index < record.width ? record.fields[index].text : "";
        cells.push_back(equals_ignore_case(cell, missing) ? "" : cell);
      }
      visit(PestRow{columns, std::move(cells), format_location(record)});
    }
  }

 private:
  std::string format_location(const Record& record) const {
    return source + ", line " + std::to_string(record.start.line);
  }

  bool read_record(RecordScanner& scanner, Record& record) const {
    while (scanner.next(record)) {
      if (record.bad_quote > 0)
        fail(format_location(record), ": cell ", record.bad_quote, " has a stray quote");
      if (record.width > 0) return true;
    }
    return false;
  }

  // Past the last cell for a column that is absent.
  std::vector<std::size_t> find_columns(const Record& header,
                                        std::span<const PestColumn> columns) const {
    std::vector<std::string> names;
    names.reserve(header.fields.size());
    for (const Field& field : header.fields) {
      // Otherwise "Standard deviation" would count as metadata and be ignored silently.
      std::ranges::replace_if(
          names.emplace_back(field.text), [](char c) { return c == ' ' || c == '-'; }, '_');
    }
    if (names.front().find('\0') != std::string::npos)
      fail(source, " is not text; save it as UTF-8");
    std::vector<std::size_t> indices;
    for (const auto& [name, alias, use] : columns) {
      auto found = find_name(names, name);
      if (!found && !alias.empty()) found = find_name(names, alias);
      if (!found && use == PestColumn::Use::required) {
        fail(format_location(header), ": no column is named '", name,
             "' when the header is split at ",
             separator == blanks ? "blanks" : excerpt({&separator, 1}), "; it has ",
             format_quoted_list(names));
      }
      if (found && find_name(std::span{names}.subspan(to_size(*found) + 1), at(names, *found))) {
        fail(format_location(header), ": two columns are named ", excerpt(at(names, *found)));
      }
      indices.push_back(to_size(found.value_or(std::ssize(names))));
    }
    return indices;
  }
};

/// The end of a note that names `column`, or empty if its cell is applied or has no effect.
inline std::string_view describe_unapplied_cell(const PestRow& row, const PestColumn& column) {
  const bool is_sd = column.name == "standard_deviation";
  if ((!is_sd && column.use != PestColumn::Use::unapplied) || !row.has_value(column.name))
    return {};
  if (is_sd) {
    return row.parse_sd() ? ""
                          : " is not applied where it is not positive; the weight or the bounds "
                            "give the sd there.";
  }
  const std::string_view cell = row.cell(column.name);
  if (column.name == "drop_violations" && parse_pest_boolean(cell) == false) return {};
  if (column.name == "cycle" && parse_pest_number(cell) == -1.0) return {};  // Every cycle.
  return " is not applied.";
}

}  // namespace artesian::detail
