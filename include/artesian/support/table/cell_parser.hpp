#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <artesian/support/error.hpp>
#include <artesian/support/table/data_rows.hpp>
#include <artesian/support/table/table_cells.hpp>
#include <artesian/support/table/table_layout.hpp>
#include <artesian/support/table/table_records.hpp>

namespace artesian::detail {

/// Splits `cells.text` into cells, in place, and sets the other members of `cells`.
class CellParser {
 public:
  explicit CellParser(TableCells& cells) : cells_{&cells} {}

  void parse(const TableOptions& options) {
    if (cells_->contains('\0')) fail(cells_->source, " is not UTF-8 text; save it as CSV in UTF-8");
    std::string_view content = cells_->text;
    if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
    if (options.last_line && *options.last_line < content.size()) {
      content = content.substr(0, seek_line(content, *options.last_line + 1).offset);
    }
    const Layout layout = LayoutFinder{content, cells_->source, options}.find();
    cells_->separator = layout.separator;
    cells_->header_line = std::max<std::size_t>(layout.header.start.line, 1);
    cells_->names = options.column_names;
    width_ = named_width_ = cells_->names.size();
    if (cells_->names.empty()) read_header(layout.header);

    DataRowScanner scanner{content, cells_->source, layout, cells_->names, options};
    for (Record record; scanner.next(record);) append_row(record, layout.data_shape);
    check_short_rows();
    cells_->text.resize(cells_->bounds.back());
    cells_->names.resize(width_);
  }

 private:
  struct ShortRows {
    std::size_t count = 0;
    std::size_t min_width = std::string::npos;
    std::string first_error = {};
  };

  void check_quotes(const Record& record) const {
    if (record.bad_quote == 0) return;
    fail(cells_->format_line(record.start.line), ", column ", record.bad_quote,
         ": the quote that opens ", excerpt(record.fields[record.bad_quote - 1].text),
         " does not close at the cell's end");
  }

  void read_header(const Record& record) {
    check_quotes(record);
    for (const Field& field : record.fields) {
      std::string& name = cells_->names.emplace_back(field.text);
      name.resize(static_cast<std::size_t>(copy_content(field, name.data()) - name.data()));
    }
    width_ = named_width_ = record.width;
  }

  std::string format_width_error(const Record& record) const {
    const std::size_t count = record.fields.size();
    const std::size_t column = std::min(record.width, named_width_ + 1);
    return concat(cells_->format_line(record.start.line), ", column ", column, ": the row has ",
                  count, count == 1 ? " cell" : " cells",
                  count < named_width_ ? " and stops after " : ", among them ",
                  excerpt(record.fields[column - 1].text), ", but the header on line ",
                  cells_->header_line, " has ", cells_->names.size(),
                  "; correct the row or the header, or set ",
                  "TableOptions::header_line, TableOptions::last_line, TableOptions::separator or ",
                  "TableOptions::column_names");
  }

  // A row of another width could shift values to other columns. Empty cells at its end cannot.
  void check_width(const Record& record, const RowShape& data_shape) {
    const std::size_t count = record.fields.size();
    if (count == cells_->names.size() || (count >= named_width_ && record.width <= named_width_))
      return;
    // Between blanks, an empty cell leaves no trace, so the types cannot confirm the columns.
    if (count > named_width_ && cells_->separator != blanks &&
        has_split_remark(record, data_shape, named_width_))
      return;
    if (count >= named_width_ || record.width < count || count < 2)
      fail(format_width_error(record));
    if (short_rows_.count++ == 0) short_rows_.first_error = format_width_error(record);
    short_rows_.min_width = std::min(short_rows_.min_width, count);
  }

  // Loggers omit trailing columns of remarks. That shifts no value if these columns hold none and
  // a complete row confirms the header. A single short row is more likely truncated.
  void check_short_rows() const {
    if (short_rows_.count == 0) return;
    bool valid = short_rows_.count > 1 && short_rows_.count < cells_->lines.size();
    for (std::size_t row = 0; valid && row < cells_->lines.size(); ++row) {
      std::size_t cell = cells_->first_cells[row] + short_rows_.min_width;
      for (; valid && cell < cells_->first_cells[row + 1]; ++cell) {
        valid = !is_value(classify_cell(cells_->get_cell(cell)));
      }
    }
    if (!valid) fail(short_rows_.first_error);
  }

  void append_row(const Record& record, const RowShape& data_shape) {
    check_quotes(record);
    check_width(record, data_shape);
    for (const Field& field : std::span{record.fields}.first(record.width)) {
      const char* end = copy_content(field, cells_->text.data() + cells_->bounds.back());
      cells_->bounds.push_back(static_cast<std::uint32_t>(end - cells_->text.data()));
    }
    cells_->first_cells.push_back(static_cast<std::uint32_t>(cells_->bounds.size() - 1));
    cells_->lines.push_back(static_cast<std::uint32_t>(record.start.line));
    width_ = std::max(width_, record.width);
  }

  TableCells* cells_;
  ShortRows short_rows_;
  std::size_t named_width_ = 0;  // Columns up to the last with a name.
  std::size_t width_ = 0;        // Columns up to the last with a name or a value.
};

}  // namespace artesian::detail
