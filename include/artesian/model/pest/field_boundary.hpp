#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include <artesian/support/number.hpp>

// Fixed-format numbers may touch, as in 1.5-2.5 and 1234.5671234.567, so a digit or a sign next to
// a field does not prove that the field truncates a number.
namespace artesian::detail {

constexpr bool is_sign(char c) { return c == '+' || c == '-'; }
constexpr bool is_exponent_letter(char c) { return to_lower(c) == 'e' || to_lower(c) == 'd'; }

/// Removes the leading digits of `text` and returns their count.
constexpr std::size_t take_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count;
}

constexpr std::string_view strip_trailing_digits(std::string_view text) {
  return text.substr(0, text.find_last_not_of("0123456789") + 1);
}

/// Whether `text` ends like 15, 1.5 or 15. do.
constexpr bool ends_with_mantissa(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  return !text.empty() && is_digit(text.back());
}

/// `text` without a final exponent such as E+03.
constexpr std::string_view strip_exponent(std::string_view text) {
  std::string_view head = strip_trailing_digits(text);
  if (!head.empty() && is_sign(head.back())) head.remove_suffix(1);
  if (head.empty() || !is_exponent_letter(head.back())) return text;
  head.remove_suffix(1);
  return ends_with_mantissa(head) ? head : text;
}

/// The digit count of the signed integer that starts `text`; zero if a decimal point follows it.
constexpr std::size_t count_exponent_digits(std::string_view text) {
  if (!text.empty() && is_sign(text.front())) text.remove_prefix(1);
  const std::size_t count = take_digits(text);
  return text.starts_with('.') ? 0 : count;
}

/// Whether `left` ends and `right` starts with a number of the same count of decimals.
constexpr bool have_equal_decimals(std::string_view left, std::string_view right) {
  left = strip_exponent(left);
  const std::string_view integer_part = strip_trailing_digits(left);
  take_digits(right);
  if (!integer_part.ends_with('.') || !right.starts_with('.')) return false;
  right.remove_prefix(1);
  const std::size_t expected = left.size() - integer_part.size();
  const std::size_t count = take_digits(right);
  // The digits before a further point include the integer part of a third number.
  return right.starts_with('.') ? count >= expected : count == expected;
}

/// Whether one number continues from the end of `left` into `right`. `between_fields` is true if
/// the instructions declare a field on each side, as [a]1:4 [b]5:8 does.
constexpr bool splits_number(std::string_view left, std::string_view right, bool between_fields) {
  if (left.empty() || right.empty()) return false;
  const char last = left.back();
  const char first = right.front();
  const bool continues_digits = is_digit(first) || first == '.';
  if (is_sign(last)) return continues_digits;
  if (is_exponent_letter(last)) {
    return ends_with_mantissa(left.substr(0, left.size() - 1)) && count_exponent_digits(right) > 0;
  }
  if (last == '.' && !ends_with_mantissa(left)) return is_digit(first) && !left.ends_with("..");
  if (!ends_with_mantissa(left)) return false;
  if (is_exponent_letter(first)) {
    right.remove_prefix(right.size() > 1 && is_sign(right[1]) ? 2 : 1);
    return take_digits(right) > 0;
  }
  const bool has_point = strip_trailing_digits(strip_exponent(left)).ends_with('.');
  if (is_sign(first)) {  // Fortran omits the letter of a three-digit exponent: 0.1000-119.
    return has_point && strip_exponent(left) == left && !between_fields &&
           count_exponent_digits(right) == 3;
  }
  if (!continues_digits || have_equal_decimals(left, right)) return false;
  if (first == '.' && has_point) return false;
  if (!between_fields) return true;
  take_digits(right);
  // A declared boundary is accepted unless it is next to the only decimal point.
  return first == '.' || (last == '.' && !right.starts_with('.'));
}

}  // namespace artesian::detail
