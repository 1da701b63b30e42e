#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <artesian/support/config.hpp>

namespace artesian::detail {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// `text` in quotes, cut to fit a message of one line.
inline std::string excerpt(std::string_view text) {
  std::size_t size = std::min({text.size(), text.find_first_of("\r\n"), std::size_t{60}});
  const auto continues_character = [](char c) { return static_cast<unsigned char>(c) >> 6 == 2; };
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  return std::string{"'"}.append(text.substr(0, size)).append(size < text.size() ? "...'" : "'");
}

}  // namespace artesian::detail
