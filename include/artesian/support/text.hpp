#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// Whether two names differ at most in the case of ASCII letters.
inline bool equals_ignore_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

/// With ASCII letters in lower case, whatever the host's locale.
inline std::string to_lower(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

inline std::optional<std::ptrdiff_t> find_name(std::span<const std::string> names,
                                               std::string_view name) {
  const auto found = std::ranges::find_if(
      names, [&](auto& candidate) { return equals_ignore_case(candidate, name); });
  return found == names.end() ? std::nullopt : std::optional{found - names.begin()};
}

}  // namespace artesian::detail
