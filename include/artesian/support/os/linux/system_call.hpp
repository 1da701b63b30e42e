#pragma once

#include <cerrno>
#include <concepts>
#include <string_view>
#include <system_error>

#include <artesian/support/error.hpp>

namespace artesian::detail {

[[noreturn]] inline void throw_system_error(std::string_view action, int error = errno) {
  fail("cannot ", action, ": ", std::generic_category().message(error));
}

/// Repeats a system call that fails with EINTR.
template <std::invocable Call>
auto retry_on_eintr(Call call) {
  auto result = call();
  while (result == -1 && errno == EINTR) result = call();
  return result;
}

}  // namespace artesian::detail
