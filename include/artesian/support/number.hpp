#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <artesian/support/os/parse_double.hpp>
#include <artesian/support/text.hpp>

// Numbers as people and programs write them. Nothing here depends on the locale.
namespace artesian::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

constexpr bool has_only_digits(std::string_view text) {
  return std::all_of(text.begin(), text.end(), is_digit);
}

/// Whether a cell marks a missing value.
inline bool is_missing(std::string_view text) {
  return text.empty() || equals_ignore_case(text, "na") || equals_ignore_case(text, "n/a") ||
         equals_ignore_case(text, "#n/a");
}

/// Like `parse_double`, but also takes a plus or a typographic minus sign, a decimal comma and
/// Fortran's exponents. The result may be infinite or NaN.
inline std::optional<double> parse_number(std::string_view text) {
  if (const auto plain = parse_double(text)) return plain;

  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  std::string plain{text};
  if (text.starts_with(minus_sign)) {
    plain.replace(0, minus_sign.size(), 1, '-');
  } else if (text.starts_with('+') && !text.starts_with("+-")) {
    plain.erase(0, 1);
  }
  std::replace(plain.begin(), plain.end(), ',', '.');
  std::replace(plain.begin(), plain.end(), 'd', 'e');
  std::replace(plain.begin(), plain.end(), 'D', 'e');
  // Fortran drops the letter before an exponent of three digits: 0.15-101.
  const std::size_t sign = plain.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == plain.size() && plain.find('.') < sign &&
      is_digit(plain[sign - 1])) {
    plain.insert(sign, 1, 'e');
  }
  return parse_double(plain);
}

/// Also takes thousands whose grouping is unambiguous: by the other mark than the decimal one, as
/// in 1,234.5 and 1.234,5, or by a no-break space or an apostrophe.
inline std::optional<double> parse_cell(std::string_view text) {
  if (const auto number = parse_number(text)) return number;
  const std::size_t first = std::min(text.find_first_of("0123456789"), text.size());
  const std::size_t end = text.find_first_not_of("0123456789", first);
  if (end == std::string_view::npos || end > first + 3 || text[first] == '0') return std::nullopt;
  for (const std::string_view mark : {",", ".", "'", "\xC2\xA0", "\xE2\x80\xAF"}) {
    std::string digits{text.substr(0, end)};
    std::string_view remainder = text.substr(end);
    if (!remainder.starts_with(mark)) continue;
    while (remainder.starts_with(mark) && remainder.size() >= mark.size() + 3 &&
           has_only_digits(remainder.substr(mark.size(), 3))) {
      digits += remainder.substr(mark.size(), 3);
      remainder.remove_prefix(mark.size() + 3);
    }
    const bool decimals = remainder.find_first_of(".,") == 0 && !remainder.starts_with(mark);
    if (decimals || (remainder.empty() && mark != "," && mark != "."))
      return parse_number(digits += remainder);
  }
  return std::nullopt;
}

/// Like `parse_cell`, with a known decimal mark. The other mark can only group thousands.
inline std::optional<double> parse_cell(std::string_view text, char decimal_mark) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos || text[last] == decimal_mark) return parse_cell(text);
  if (text.find(decimal_mark) != std::string_view::npos) return std::nullopt;
  return parse_cell(std::string{text} + decimal_mark + '0');
}

/// Removes a leading <, <=, ≤, >, >= or ≥. The second member is -1 for the first three, 1 for the
/// others, and 0 if there is none.
inline std::pair<std::string_view, int> strip_comparison(std::string_view text) {
  if (text.empty() || is_digit(text.front())) return {text, 0};
  for (int index = 0;
       const std::string_view sign : {"<=", "<", "\xE2\x89\xA4", ">=", ">", "\xE2\x89\xA5"}) {
    if (text.starts_with(sign))
      return {text.substr(std::min(text.find_first_not_of(' ', sign.size()), text.size())),
              index < 3 ? -1 : 1};
    ++index;
  }
  return {text, 0};
}

/// Whether the point or comma of a number could also group thousands, as in 1,234 and 12.500.
constexpr bool could_group_thousands(std::string_view number) {
  if (number.size() < 5) return false;
  const std::size_t mark = number.size() - 4;
  if (number[mark] != '.' && number[mark] != ',') return false;
  const std::size_t first = number.find_first_of("0123456789");
  return number.find_first_of(".,") == mark && first < mark && mark - first <= 3 &&
         number[first] != '0' && has_only_digits(number.substr(mark + 1));
}

}  // namespace artesian::detail
