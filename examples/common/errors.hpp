#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <artesian/support/error.hpp>

namespace example {

/// Throws an `artesian::Error` whose message is the concatenation of `parts`.
template <class... Parts>
[[noreturn]] void throw_error(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw artesian::Error{message.str()};
}

/// "'a', 'b', 'c'"
inline std::string format_choices(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names)
    list.append(list.empty() ? "'" : ", '").append(name) += '\'';
  return list;
}

}  // namespace example
