#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// The text of a table's cells. They are packed in the buffer that held the file, so that a large
/// table needs only four additional bytes per cell.
struct TableCells {
  std::string source = {};
  std::string text = {};
  char separator = ',';
  std::size_t header_line = 1;
  std::vector<std::string> names = {};
  std::vector<std::uint32_t> bounds = {0};       ///< Of each cell in `text`.
  std::vector<std::uint32_t> first_cells = {0};  ///< Of each row, without its trailing empty cells.
  std::vector<std::uint32_t> lines = {};         ///< Of each row.

  std::string_view get_cell(std::size_t index) const {
    return {text.data() + bounds[index], bounds[index + 1] - bounds[index]};
  }

  bool contains(char c) const { return text.find(c) != std::string::npos; }
  std::string format_line(std::size_t line) const {
    return source + ", line " + std::to_string(line);
  }
};

}  // namespace artesian::detail
