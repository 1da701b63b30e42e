#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <artesian/support/error.hpp>

namespace art = artesian;

/// Invalid input may throw only `artesian::Error`.
template <std::invocable Action>
void ignore_library_errors(Action action) {
  try {
    action();
  } catch (const art::Error&) {
    return;
  }
}

/// The text before the first zero byte, and that after it.
inline std::pair<std::string, std::string> split_at_zero_byte(std::string_view bytes) {
  const std::size_t end = bytes.find('\0');
  return {std::string{bytes.substr(0, end)},
          std::string{end < bytes.size() ? bytes.substr(end + 1) : ""}};
}

#define FUZZ_WITH(function)                                                           \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    function(std::string(data, data + size));                                         \
    return 0;                                                                         \
  }
