#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>

#include <artesian/support/config.hpp>

// libc++ has no std::from_chars for floating-point numbers before version 20.
#ifndef __cpp_lib_to_chars
#include <clocale>
#include <cstdlib>
#include <string>
#ifdef __APPLE__
#include <xlocale.h>
#endif
#endif

namespace artesian::detail {

/// All of `text` as a decimal number, correctly rounded and whatever the locale. Overflow gives an
/// infinity and underflow a zero, each with the sign of the number.
inline std::optional<double> parse_double(std::string_view text) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (end != last || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc{}) return value;

  // Out of range. The decimal exponent of the leading digit separates underflow from overflow.
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  std::string_view exponent = text.substr(std::min(mantissa.size() + 1, text.size()));
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const std::size_t point_index = std::min(mantissa.find('.'), mantissa.size());
  const bool is_underflow = static_cast<double>(point_index) + parse_double(exponent).value_or(0) <
                            static_cast<double>(mantissa.find_first_of("123456789"));
  const double magnitude = is_underflow ? 0 : std::numeric_limits<double>::infinity();
  return text.starts_with('-') ? -magnitude : magnitude;
#else
  // Unlike std::from_chars, strtod takes leading blanks, a plus sign and hexadecimal numbers.
  if (text.empty() || text.starts_with('+') ||
      text.find_first_of("xX \t\n\v\f\r") != std::string_view::npos)
    return std::nullopt;
  static const locale_t c_locale = ::newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated{text};
  char* end = nullptr;
  const double value = ::strtod_l(terminated.c_str(), &end, c_locale);
  return end == terminated.c_str() + text.size() ? std::optional{value} : std::nullopt;
#endif
}

}  // namespace artesian::detail
