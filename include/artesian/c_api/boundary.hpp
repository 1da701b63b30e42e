#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <new>
#include <span>
#include <stdexcept>
#include <string>

#include <artesian/c_api.h>
#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>

// What every function of the C interface does: check its arguments, leave the host's floating-point
// environment, and turn exceptions into a status.
namespace artesian::detail {

/// Gives `ARTESIAN_INVALID_ARGUMENT`.
struct ArgumentError : Error {
  using Error::Error;
};

/// Of fixed size, so that recording an error cannot throw.
inline std::array<char, 4096>& get_error_buffer() {
  thread_local std::array<char, 4096> buffer{};
  return buffer;
}

/// Calls `body(host_environment)`, which returns a status or nothing. `function` begins an error.
template <std::invocable<const HostEnvironment&> Body>
int call_from_c(const char* function, const Body& body) noexcept {
  const FloatingPointGuard guard;
  const auto report = [&](int status, const char* message) {
    std::snprintf(get_error_buffer().data(), get_error_buffer().size(), "%s: %s", function,
                  message);
    return status;
  };
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Body, const HostEnvironment&>>) {
      body(guard.host());
      return ARTESIAN_OK;
    } else {
      return body(guard.host());
    }
  } catch (const ArgumentError& error) {
    return report(ARTESIAN_INVALID_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    return report(ARTESIAN_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return report(ARTESIAN_ERROR, error.what());
  } catch (...) {
    return report(ARTESIAN_ERROR, "an exception that is no std::exception");
  }
}

/// For a body that calls no code of the host.
template <std::invocable Body>
int call_from_c(const char* function, const Body& body) noexcept {
  return call_from_c(function, [&](const HostEnvironment&) { return body(); });
}

template <class Value>
Value& dereference(Value* pointer, const char* name) {
  if (pointer == nullptr) throw ArgumentError{concat(name, " is null")};
  return *pointer;
}

inline std::string get_text(const char* text, const char* name) { return &dereference(text, name); }

/// The text is UTF-8 on every platform.
inline std::filesystem::path get_path(const char* text, const char* name) {
  const std::string path = get_text(text, name);
  if (path.empty()) throw ArgumentError{concat(name, " is empty")};
  return std::u8string{path.begin(), path.end()};
}

/// Throws unless `count` is from `min` to `max`.
template <class Value>
std::span<Value> get_array(Value* values, std::int64_t count, Index min, Index max,
                           const char* name) {
  if (count < min || count > max) {
    throw ArgumentError{concat(name, " has ", count, " elements, but must have ",
                               min == max ? concat(min) : concat("from ", min, " to ", max))};
  }
  return {&dereference(values, name), to_size(count)};
}

template <class Value>
std::span<Value> get_array(Value* values, std::int64_t count, Index expected_count,
                           const char* name) {
  return get_array(values, count, expected_count, expected_count, name);
}

/// Copies `source` to the host's array, which must have its length.
template <class Source, class Value>
void copy_to_host(const Source& source, Value* values, std::int64_t count, const char* name) {
  const auto size = static_cast<Index>(source.size());
  std::copy_n(source.data(), size, get_array(values, count, size, name).begin());
}

}  // namespace artesian::detail
