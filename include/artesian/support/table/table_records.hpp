#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/excerpt.hpp>

// Splits text into records and fields.
namespace artesian::detail {

inline constexpr char blanks = ' ';         ///< The separator that stands for any run of blanks.
inline constexpr char no_separator = '\n';  ///< The separator of a table with one column.

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

struct Field {
  std::string_view text;  ///< Trimmed, without its outer quotes; inner ones are still doubled.
  bool quoted = false;
};

/// Copies the content of `field` to `out`, which may lie before it in the same buffer.
inline char* copy_content(const Field& field, char* out) {
  if (!field.quoted) {
    return std::char_traits<char>::move(out, field.text.data(), field.text.size()) +
           field.text.size();
  }
  for (std::size_t i = 0; i < field.text.size(); ++i) {
    const char c = field.text[i];
    *out++ = c;
    if (c == '"') ++i;
  }
  return out;
}

/// Where a record starts.
struct TextPosition {
  std::size_t offset = 0;
  std::size_t line = 1;
};

struct Record {
  TextPosition start = {};
  std::vector<Field> fields = {};
  std::size_t width = 0;      ///< Fields up to the last that is not empty; none in a comment.
  std::size_t bad_quote = 0;  ///< The first field, counted from 1, whose quotes do not match.
  bool is_comment = false;
  TextPosition end = {};  ///< The start of the next record.
};

/// The line at `start`, trimmed.
inline std::string_view get_line(std::string_view text, TextPosition start) {
  text.remove_prefix(std::min(start.offset, text.size()));
  return trim({text.begin(), std::find_if(text.begin(), text.end(), is_line_end)});
}

/// The start of a line, counted from 1, or the end of a text that has fewer lines.
inline TextPosition seek_line(std::string_view text, std::size_t line) {
  TextPosition position;
  while (position.line < line && position.offset < text.size()) {
    if (text.substr(position.offset).starts_with("\r\n")) ++position.offset;
    if (is_line_end(text[position.offset++])) ++position.line;
  }
  return position;
}

class RecordScanner {
 public:
  RecordScanner(std::string_view text, char separator, TextPosition start = {})
      : text_{text}, separator_{separator}, offset_{start.offset}, line_{start.line} {}

  /// Reads the next record into `record`, or returns false at the end of the text.
  bool next(Record& record, bool detect_comments = true) {
    if (offset_ >= text_.size()) return false;
    record.start = {offset_, line_};
    record.fields.clear();
    record.width = record.bad_quote = 0;
    skip_blanks();
    record.is_comment = detect_comments && starts_comment(text_.substr(offset_));
    if (record.is_comment) {
      while (!at_line_end()) ++offset_;
    } else {
      do {
        read_field(record);
      } while (skip_separator());
    }
    offset_ += text_.substr(offset_).starts_with("\r\n") ? 2U : 1U;
    record.end = {offset_, ++line_};
    return true;
  }

 private:
  static bool starts_comment(std::string_view line) {
    if (!line.starts_with('#')) return line.starts_with("```") || line.starts_with("sep=");
    // A spreadsheet's failed formula must not hide its row.
    constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
    return std::none_of(errors.begin(), errors.end(),
                        [line](auto error) { return line.starts_with(error); });
  }

  bool at_line_end() const { return offset_ == text_.size() || is_line_end(text_[offset_]); }
  bool ends_field(char c) const {
    return c == separator_ ||
           (c <= '\r' && (is_line_end(c) || (separator_ == blanks && c == '\t')));
  }
  bool at_field_end() const { return offset_ == text_.size() || ends_field(text_[offset_]); }

  std::size_t find_field_end(std::size_t offset) const {
    while (offset < text_.size() && !ends_field(text_[offset])) ++offset;
    return offset;
  }

  void skip_blanks() {
    while (offset_ < text_.size() &&
           (text_[offset_] == ' ' || (text_[offset_] == '\t' && separator_ != '\t')))
      ++offset_;
  }

  bool skip_separator() {
    if (at_line_end()) return false;
    ++offset_;
    skip_blanks();
    return separator_ != blanks || !at_line_end();
  }

  void read_field(Record& record) {
    const std::size_t first = offset_;
    const bool opens = offset_ < text_.size() && text_[offset_] == '"';
    if (!opens || !read_quoted(record)) {
      offset_ = find_field_end(first);
      record.fields.emplace_back().text = trim({text_.data() + first, offset_ - first});
      if (opens && record.bad_quote == 0) record.bad_quote = record.fields.size();
    }
    if (!record.fields.back().text.empty()) record.width = record.fields.size();
  }

  bool read_quoted(Record& record) {
    const std::size_t first = offset_ + 1;
    std::size_t close = text_.find('"', first);
    while (close < text_.size() - 1 && text_[close + 1] == '"') close = text_.find('"', close + 2);
    if (close == std::string_view::npos) return false;
    offset_ = close + 1;
    if (separator_ != blanks) skip_blanks();
    if (!at_field_end()) return false;
    const std::string_view content = text_.substr(first, close - first);
    line_ += static_cast<std::size_t>(std::count(content.begin(), content.end(), '\n'));
    record.fields.push_back({.text = trim(content), .quoted = true});
    return true;
  }

  std::string_view text_;
  char separator_;
  std::size_t offset_;
  std::size_t line_;
};

/// The record at `start`, even if it is a comment.
inline Record split_record(std::string_view text, char separator, TextPosition start) {
  Record record;
  RecordScanner{text, separator, start}.next(record, false);
  return record;
}

/// The names at `start`, without the comment mark of "# a b c". A lone '#' is itself a name if
/// the header then has `column_count` cells.
inline Record split_header(std::string_view text, char separator, TextPosition start,
                           std::size_t column_count) {
  Record record = split_record(text, separator, start);
  if (!get_line(text, start).starts_with('#')) return record;
  if (record.fields.front().text == "#" && record.fields.size() == column_count &&
      separator != blanks) {
    return record;
  }
  const std::size_t offset = text.find_first_not_of("# \t", start.offset);
  return offset == std::string_view::npos ? record
                                          : split_record(text, separator, {offset, start.line});
}

}  // namespace artesian::detail
