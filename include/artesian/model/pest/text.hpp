#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/excerpt.hpp>
#include <artesian/support/number.hpp>
#include <artesian/support/read_bytes.hpp>

namespace artesian {

/// The size of the largest control, template or instruction file.
inline constexpr std::uintmax_t max_pest_bytes = 1'000'000'000;

/// The maximum number of spans in a template, instructions in a file, or entries in a control file.
inline constexpr std::size_t max_pest_items = 10'000'000;

namespace detail {

inline void check_pest_bytes(std::uintmax_t bytes, std::string_view source) {
  if (bytes > max_pest_bytes) {
    fail(source, " has ", bytes, " bytes, but a PEST file may have at most ", max_pest_bytes);
  }
}

inline std::string read_pest_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (!error) check_pest_bytes(size, path.string());
  return read_bytes(path);
}

/// All of `text` as a finite number. In PEST files a comma is never a decimal delimiter.
inline std::optional<double> parse_pest_number(std::string_view text) {
  if (text.find(',') != std::string_view::npos) return std::nullopt;
  const auto value = parse_number(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// As `parse_pest_number`, but like a Fortran read it also takes any exponent without a letter:
/// 1.0-1 is 0.1. In model output, such text is more likely two numbers that touch.
inline std::optional<double> parse_control_number(std::string_view text) {
  if (const auto value = parse_pest_number(text)) return value;
  const std::size_t sign = text.find_last_of("+-");
  if (sign == std::string_view::npos) return std::nullopt;
  return parse_pest_number(std::string{text}.insert(sign, 1, 'e'));
}

/// A path as Windows may have spelled it.
inline std::string to_forward_slashes(std::string_view path) {
  std::string result{path};
  std::ranges::replace(result, '\\', '/');
  return result;
}

/// A comment starts with a # that begins a word outside quotes.
inline std::string_view strip_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool begins_word = i == 0 || is_blank(line[i - 1]);
    if (quote != 0) {
      if (line[i] == quote) quote = 0;
    } else if (begins_word && line[i] == '#') {
      return trim(line.substr(0, i));
    } else if (line[i] == '"' || line[i] == '\'') {
      quote = line[i];
    }
  }
  return trim(line);
}

/// Removes the first word from `text` and returns it, without its quotes; empty if there is none.
inline std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const bool quoted = text.starts_with('"') || text.starts_with('\'');
  const std::size_t close = quoted ? text.find(text.front(), 1) : std::string_view::npos;
  const bool closed = close != std::string_view::npos;
  const std::size_t end = closed ? close + 1 : std::min(text.find_first_of(" \t"), text.size());
  const std::string_view word = closed ? text.substr(1, close - 1) : text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

/// Reads a text line by line, starting before the first line.
class LineReader {
 public:
  /// `text` and `source` must outlive the reader.
  LineReader(std::string_view text, std::string_view source) : remainder_{text}, source_{source} {
    if (remainder_.starts_with("\xEF\xBB\xBF")) remainder_.remove_prefix(3);
  }

  bool read_next() {
    if (remainder_.empty()) return false;
    line_ = remainder_.substr(0, remainder_.find('\n'));
    remainder_.remove_prefix(std::min(line_.size() + 1, remainder_.size()));
    while (line_.ends_with('\r')) line_.remove_suffix(1);
    ++line_number_;
    return true;
  }

  std::string_view line() const { return line_; }
  std::string_view remainder() const { return remainder_; }
  std::size_t line_number() const { return line_number_; }
  std::string format_location() const {
    return std::string{source_} + ", line " + std::to_string(line_number_);
  }

  template <class... Parts>
  [[noreturn]] void throw_error(const Parts&... reason) const {
    fail(format_location(), ": ", reason...);
  }

  void check_count(std::size_t items) const {
    if (items > max_pest_items)
      throw_error("a PEST file may have at most ", max_pest_items, " items");
  }

  /// Reads the first line of a PEST file.
  std::string_view read_first_line() {
    check_pest_bytes(remainder_.size(), source_);
    if (!read_next()) fail(source_, " is empty");
    if (line_.find('\0') != std::string_view::npos)
      throw_error("this is not text; save it as UTF-8");
    if (line_.find('\r') != std::string_view::npos)
      throw_error("lines must end in LF or CRLF, not CR");
    return trim(line_);
  }

  /// The current line must start with one of the three-letter `keywords`. Returns its remainder.
  std::string_view match_header(std::initializer_list<std::string_view> keywords) const {
    const std::string_view words = trim(line_);
    if (std::ranges::find(keywords, to_lower(words.substr(0, 3))) == keywords.end()) {
      throw_error("the file must start with '", *keywords.begin(), "', not ", excerpt(words));
    }
    return trim(words.substr(3));
  }

  /// Reads a first line such as `ptf ~`.
  char read_header_delimiter(std::initializer_list<std::string_view> keywords,
                             std::string_view reserved = {}) {
    const std::string_view keyword = read_first_line().substr(0, 3);
    const std::string_view remainder = match_header(keywords);
    const char delimiter = remainder.empty() ? 'x' : remainder.front();
    if (is_letter(delimiter) || is_digit(delimiter) ||
        reserved.find(delimiter) != std::string_view::npos ||
        (remainder.size() > 1 && !is_blank(remainder[1]))) {
      throw_error("'", keyword, "' needs one delimiter, such as ~, but is followed by ",
                  excerpt(remainder));
    }
    return delimiter;
  }

 private:
  std::string_view remainder_;
  std::string_view source_;
  std::string_view line_;
  std::size_t line_number_ = 0;
};

}  // namespace detail
}  // namespace artesian
