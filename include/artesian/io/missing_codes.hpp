#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <artesian/support/table/table.hpp>

// Detects undeclared codes for missing values, such as -9999.
namespace artesian::detail {

struct RowValue {
  std::ptrdiff_t row;
  double value;
};

/// Repeated nines of any length, repeated sevens or eights, and the limits of numeric types.
inline bool is_common_code(double value) {
  const double magnitude = std::abs(value);
  if (!(magnitude >= (value < 0 ? 9.9 : 999))) return false;
  if (magnitude >= 1e18) return magnitude >= 1e20;
  const auto integer = static_cast<std::uint64_t>(magnitude);
  const double fraction = magnitude - static_cast<double>(integer);
  constexpr std::array<std::uint64_t, 9> limits{6999,  7999,       9998,       32767,     32768,
                                                65535, 2147483647, 2147483648, 4294967295};
  if (fraction == 0 && std::count(limits.begin(), limits.end(), integer) > 0) return true;

  const std::uint64_t digit = integer % 10;
  std::uint64_t leading = integer;
  while (leading > 0 && leading % 10 == digit) leading /= 10;
  if (leading > 0 || digit < 7) return false;
  if (digit < 9) return fraction == 0 && integer >= (value < 0 ? 777U : 7777U);
  constexpr std::array fractions{0.0, 0.9, 0.99, 0.999, 0.9999, 0.99999};
  return std::any_of(fractions.begin(), fractions.end(),
                     [fraction](double nines) { return std::abs(fraction - nines) < 1e-6; });
}

/// A head can really be -99 or 999, so such a value is a code only if it is an outlier.
inline void reject_codes(const Table& table, std::ptrdiff_t column,
                         std::span<const RowValue> cells) {
  if (!table.options().detect_codes) return;
  if (std::none_of(cells.begin(), cells.end(),
                   [](RowValue cell) { return is_common_code(cell.value); }))
    return;
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  for (const auto& [row, value] : cells) {
    if (is_common_code(value)) continue;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  const double margin = (max - min) / 4;
  for (const auto& [row, value] : cells) {
    const bool only_negative = value < 0 && min >= 0;
    const bool outlier = value < min - margin || value > max + margin;
    // -9.99 is plausible among other negative values, and as the only value.
    const bool suspect =
        std::abs(value) < 10 ? only_negative && min <= max : only_negative || outlier;
    if (suspect && is_common_code(value)) {
      table.throw_cell_error(
          row, column, "looks like a code for a missing value; write NA or list it in ",
          "TableOptions::missing_codes, or set TableOptions::detect_codes to false if it ",
          "is a measurement");
    }
  }
}

}  // namespace artesian::detail
