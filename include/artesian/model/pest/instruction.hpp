#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// One item of an instruction file.
struct Instruction {
  enum class Kind { advance, primary, secondary, whitespace, tab, fixed, semi_fixed, free };

  Kind kind = Kind::advance;
  std::string text = {};  ///< The item as written.
  std::size_t line = 0;
  std::size_t first = 0;  ///< A count of lines, or a column from 1.
  std::size_t last = 0;
  bool is_observation = false;  ///< It reads an observation, and not `dum`.

  std::string_view marker() const { return std::string_view{text}.substr(1, text.size() - 2); }
};

}  // namespace artesian::detail
