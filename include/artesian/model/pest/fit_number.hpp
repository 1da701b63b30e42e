#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace artesian::detail {

/// The significant digits of a magnitude, and the power of ten of the first.
struct Decimal {
  std::string digits;
  int exponent = 0;

  /// With no `count`, the fewest digits that read back as the same number.
  explicit Decimal(double magnitude, std::optional<int> count = {}) {
    std::array<char, 32> buffer{};
    char* first = buffer.data();
    char* last = first + buffer.size();
    constexpr auto format = std::chars_format::scientific;
    last = count ? std::to_chars(first, last, magnitude, format, *count - 1).ptr
                 : std::to_chars(first, last, magnitude, format).ptr;
    char* letter = std::find(first, last, 'e');
    digits.assign(first, std::remove(first, letter, '.'));
    while (digits.size() > 1 && digits.back() == '0') digits.pop_back();
    std::from_chars(letter + (letter[1] == '+' ? 2 : 1), last, exponent);
  }

  int count() const { return static_cast<int>(digits.size()); }

  /// With `integer_digits` digits before the point, and an exponent if that takes one. A `padded`
  /// number has a digit on each side of its point.
  std::string format(int integer_digits, bool padded) const {
    const auto zeros = [](int n) {
      return std::string(static_cast<std::size_t>(std::max(n, 0)), '0');
    };
    const auto split = static_cast<std::size_t>(std::clamp(integer_digits, 0, count()));
    std::string text = digits.substr(0, split) + zeros(integer_digits - count());
    if (padded && text.empty()) text += '0';
    text.append(1, '.').append(zeros(-integer_digits)).append(digits, split);
    if (padded && text.back() == '.') text += '0';
    const int power = exponent + 1 - integer_digits;
    return power == 0 ? text : text.append(1, 'e').append(std::to_string(power));
  }
};

/// A number in at most `width` characters, with a decimal point and as many digits as fit. Among
/// equals it avoids an exponent, which some models reject. Nothing if not even one digit fits.
inline std::optional<std::string> fit_number(double value, std::size_t width) {
  if (!std::isfinite(value)) return std::nullopt;
  const std::string sign = value < 0 ? "-" : "";
  const Decimal exact{std::abs(value)};
  const auto max_digits = static_cast<int>(std::min<std::size_t>(width, 32) - sign.size()) - 1;
  for (int count = std::min(exact.count(), max_digits); count > 0; --count) {
    const Decimal number = count == exact.count() ? exact : Decimal{std::abs(value), count};
    // Moving the point can shorten the exponent: .12e-9 for 1.2e-10.
    for (const int integer_digits : {number.exponent + 1, 1, 0, number.count()}) {
      for (const bool padded : {true, false}) {
        std::string text = sign + number.format(integer_digits, padded);
        if (text.size() <= width) return text;
      }
    }
  }
  return std::nullopt;
}

}  // namespace artesian::detail
