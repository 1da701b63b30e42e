#pragma once

#include <cstddef>
#include <initializer_list>
#include <locale>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include <artesian/support/config.hpp>

namespace artesian {

/// Bad input or a programming error. The message names the cause and the location.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// A reference to anything that can be streamed. Messages are built from these, so that the code to
/// format them exists once, and not once for each list of argument types.
class MessagePart {
 public:
  MessagePart(const char* text) : MessagePart{text, &print_text} {}
  MessagePart(std::ios_base& (*manipulator)(std::ios_base&)) : manipulator_{manipulator} {}

  template <class Value>
    requires(!std::is_convertible_v<const Value&, const char*> && !std::is_function_v<Value>)
  MessagePart(const Value& value) : MessagePart{&value, &print_value<Value>} {}

  void print(std::ostream& out) const {
    if (print_ != nullptr) return print_(out, value_);
    out << manipulator_;
  }

 private:
  using Print = void (*)(std::ostream&, const void*);

  MessagePart(const void* value, Print printer) : value_{value}, print_{printer} {}

  static void print_text(std::ostream& out, const void* text) {
    out << static_cast<const char*>(text);
  }

  template <class Value>
  static void print_value(std::ostream& out, const void* value) {
    out << *static_cast<const Value*>(value);
  }

  const void* value_ = nullptr;
  Print print_ = nullptr;
  std::ios_base& (*manipulator_)(std::ios_base&) = nullptr;
};

ARTESIAN_DECL std::string join_parts(std::initializer_list<MessagePart> parts);
[[noreturn]] ARTESIAN_DECL void throw_error(std::initializer_list<MessagePart> parts);

/// Streams the parts into one string, whatever the host's locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return join_parts({MessagePart(parts)...});
}

/// Throws an `Error` with that message.
template <class... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... parts) {
  throw_error({MessagePart(parts)...});
}

/// Fails with "`option` is `value`, but must be `range`" unless `is_valid`.
template <class Value>
void check_option(bool is_valid, std::string_view option, const Value& value,
                  std::string_view range) {
  if (!is_valid) fail(option, " is ", value, ", but must be ", range);
}

/// "'a', 'b', 'c'", to show the choices after an unknown name.
template <class Names>
std::string format_quoted_list(const Names& names, std::size_t max_count = 20) {
  std::string list;
  std::size_t count = 0;
  for (const auto& name : names) {
    if (count++ == max_count) return list + ", ...";
    list.append(list.empty() ? "'" : ", '").append(name).append("'");
  }
  return list.empty() ? "none" : list;
}

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/support/error.ipp>
#endif
