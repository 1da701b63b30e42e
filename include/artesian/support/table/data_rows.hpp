#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <artesian/support/error.hpp>
#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/row_shape.hpp>
#include <artesian/support/table/table_layout.hpp>
#include <artesian/support/table/table_options.hpp>
#include <artesian/support/table/table_records.hpp>

namespace artesian::detail {

/// Yields the records below a header, except empty rows, units, comments and the footer.
class DataRowScanner {
 public:
  DataRowScanner(std::string_view text, std::string_view source, const Layout& layout,
                 std::span<const std::string> names, const TableOptions& options)
      : text_{text},
        source_{source},
        layout_{&layout},
        names_{names},
        options_{&options},
        scanner_{text, layout.separator, layout.body} {}

  bool next(Record& record) {
    bool follows_empty_row = false;
    while (scanner_.next(record)) {
      if (record.is_comment) {
        if (read_comment_as_data(record)) return true;
      } else if (record.width == 0) {
        follows_empty_row = true;
      } else if (record.start.line > layout_->last_header_line) {
        if (record.bad_quote > 0 || record.end.line > record.start.line + 1)
          resolve_stray_quote(record);
        return !starts_footer(record, follows_empty_row);
      }
    }
    return false;
  }

 private:
  Record split_line(TextPosition start) const {
    const std::size_t end = start.offset + seek_line(text_.substr(start.offset), 2).offset;
    return split_record(text_.substr(0, end), layout_->separator, start);
  }

  // A stray quote must not turn the rows up to the next one into a cell. A lone one is a ditto
  // mark.
  void resolve_stray_quote(Record& record) {
    Record line = split_line(record.start);
    const auto is_data = [this](const Record& row) {
      return layout_->data_shape.has_width_of(row) &&
             std::any_of(row.fields.begin(), row.fields.end(), holds_value);
    };
    if (line.bad_quote == 0 || !is_data(line)) return;
    if (record.bad_quote == 0 && !is_data(split_line(line.end))) return;
    if (line.fields[line.bad_quote - 1].text == "\"") line.bad_quote = 0;
    scanner_ = RecordScanner{text_, layout_->separator, line.end};
    record = std::move(line);
  }

  bool starts_footer(const Record& first, bool follows_empty_row) {
    if (first.start.line < next_data_line_) return false;
    if (!is_footer_row(first, layout_->data_shape, follows_empty_row)) return false;
    RecordScanner lookahead = scanner_;
    for (Record record; lookahead.next(record);) {
      const bool is_data =
          record.is_comment ? read_comment_as_data(record)
                            : record.width > 0 && !is_footer_row(record, layout_->data_shape, true);
      if (!is_data) continue;
      next_data_line_ = record.start.line;
      return false;
    }
    return true;
  }

  // In a column of names, '#' may start a name such as "#2", or comment out a row.
  bool read_comment_as_data(Record& record) const {
    const std::string_view line = get_line(text_, record.start);
    if (!line.starts_with('#') || options_->hash_comments == true) return false;
    record = split_record(text_.substr(0, record.end.offset), layout_->separator, record.start);
    if (options_->hash_comments == false) return true;

    const bool numeric_names = is_value(layout_->data_shape[0]);
    if (numeric_names && !is_identifier_name(names_.front())) return false;
    const bool fits =
        record.fields.size() == names_.size() || layout_->data_shape.has_width_of(record);
    const bool has_values =
        std::any_of(record.fields.begin() + 1, record.fields.end(), holds_value);
    if (starts_with_numbered_name(line)) {
      if (!has_values && (!fits || layout_->separator == blanks)) return false;
      if (!numeric_names) return true;
    } else if (!fits || !has_values || starts_with_remark(line)) {
      return false;
    }
    fail(source_, ", line ", record.start.line, ": ", excerpt(line),
         " is ambiguous: it may be a comment or a row whose name starts with '#'; ",
         "set TableOptions::hash_comments");
  }

  static bool starts_with_remark(std::string_view line) {
    const std::string_view remark = trim(line.substr(1));
    return remark.size() + 1 < line.size() && !is_digit(remark.front());
  }

  std::string_view text_;
  std::string_view source_;
  const Layout* layout_;
  std::span<const std::string> names_;
  const TableOptions* options_;
  RecordScanner scanner_;
  std::size_t next_data_line_ = 0;  // No footer starts before it; this keeps the lookahead linear.
};

}  // namespace artesian::detail
