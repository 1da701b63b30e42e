#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <artesian/support/atomic_file.hpp>

namespace artesian {

/// Writes comma-separated cells. Numbers round-trip, NaN is an empty cell, and text is escaped so
/// that a spreadsheet does not evaluate it. `close` creates the file atomically.
class CsvWriter {
 public:
  /// Begins a file that appears at `path` only when `close` is called.
  explicit CsvWriter(std::filesystem::path path) : file_{std::move(path)} {}

  /// Appends numbers or text to the current row.
  template <class... Cells>
  CsvWriter& cells(const Cells&... values) {
    (append_cell(values), ...);
    return *this;
  }

  /// Writes the current row, and starts the next.
  void end_row() {
    if (!line_.empty()) line_.pop_back();
    file_.write(line_ += '\n');
    line_.clear();
  }

  /// Replaces any file at the path by the rows that were ended. Throws if writing fails.
  void close() { file_.commit(); }

 private:
  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  void append_cell(Number x) {
    std::array<char, 32> digits{};
    if (!std::isnan(x))
      line_.append(digits.data(), std::to_chars(digits.data(), digits.data() + 32, x).ptr);
    line_ += ',';
  }

  void append_cell(std::string_view text) {
    constexpr auto npos = std::string_view::npos;
    const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
    const bool needs_quotes =
        text.find_first_of(",;\t\"\r\n#") != npos || text.starts_with(' ') || text.ends_with(' ');
    if (needs_quotes) line_ += '"';
    if (is_formula) line_ += '\'';
    for (const char c : text) line_.append(c == '"' ? 2 : 1, c);
    line_ += needs_quotes ? "\"," : ",";
  }

  detail::AtomicFile file_;
  std::string line_;
};

}  // namespace artesian
