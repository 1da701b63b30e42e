#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <artesian/io/report/html.hpp>
#include <artesian/support/arrays.hpp>
#include <artesian/support/table/date.hpp>

namespace artesian::detail::report {

enum class Scale { linear, logarithmic, integer, date };

struct Tick {
  double value;
  std::string text;
};

using Ticks = std::vector<Tick>;

/// Steps of 1, 2, 5, 10, 20 and so on; `index` 0 gives 1.
inline double get_round_step(int index) {
  const double power = std::floor(index / 3.0);
  const int mantissa_index = index - 3 * static_cast<int>(power);
  return (mantissa_index == 2 ? 5 : mantissa_index + 1) * std::pow(10, power);
}

inline std::vector<double> list_multiples(double lower, double upper, double step) {
  std::vector<double> values;
  const double first = std::ceil(lower / step - 1e-9);
  for (int i = 0; i < 200 && (first + i) * step <= upper + 1e-9 * step; ++i)
    values.push_back((first + i) * step + 0.0);  // Never a negative zero.
  return values;
}

/// An axis whose range grows to include the plotted values.
struct Axis {
  std::string label = {};
  Scale scale = Scale::linear;
  double lower = infinity;
  double upper = -infinity;
  double margin = 0.04;  ///< The fraction of the range left empty at each end.
  bool has_ticks = true;

  void include(double x) {
    if (!std::isfinite(transform(x))) return;
    lower = std::min(lower, x);
    upper = std::max(upper, x);
  }

  /// Adds the margins, and widens a range of zero width.
  void finalize() {
    if (lower > upper) lower = upper = 1;
    const double low = transform(lower);
    const double high = transform(upper);
    double padding = margin * (high - low);
    if (high - low <= 1e-13 * std::abs(high))
      padding = scale == Scale::linear && high != 0 ? std::abs(high) / 10 : 1;
    lower = inverse_transform(low - padding);
    upper = inverse_transform(high + padding);
  }

  /// From 0 at `lower` to 1 at `upper`. Infinity maps to an end, and a value outside the scale's
  /// domain to NaN.
  double normalize(double x) const {
    if (std::isinf(x)) return x > 0 ? 1 : 0;
    const double result = (transform(x) - transform(lower)) / (transform(upper) - transform(lower));
    return std::isfinite(result) ? std::clamp(result, -1.0, 2.0) : not_a_number;
  }

  /// The finest round ticks whose labels do not overlap on an axis of `length` pixels.
  Ticks make_ticks(double length, bool horizontal) const {
    if (!has_ticks) return {};
    const auto find_finest = [&](int first, int last,
                                 const std::function<Ticks(int)>& make_candidates) {
      Ticks finer;
      for (int coarseness = first; coarseness <= last; ++coarseness) {
        Ticks ticks = make_candidates(coarseness);
        if (ticks.size() < 2 && finer.size() > 1) ticks = {finer.front(), finer.back()};
        if (!ticks.empty() && has_no_overlap(ticks, length, horizontal)) return ticks;
        finer = std::move(ticks);
      }
      finer = make_candidates(first);  // Long labels fit only at the two ends.
      return finer.size() > 2 ? Ticks{finer.front(), finer.back()} : finer;
    };
    if (scale == Scale::logarithmic && upper > 4 * lower)
      return find_finest(-3, 8, [&](int coarseness) { return make_decade_ticks(coarseness); });
    if (scale == Scale::date && upper - lower > 90)
      return find_finest(0, 14, [&](int coarseness) { return make_month_ticks(coarseness); });
    int first = 3 * (get_exponent(upper - lower) - 1);
    if (scale == Scale::integer || scale == Scale::date) first = std::max(first, 0);
    return find_finest(first, first + 7,
                       [&](int step) { return make_linear_ticks(get_round_step(step)); });
  }

 private:
  double transform(double x) const { return scale == Scale::logarithmic ? std::log(x) : x; }
  double inverse_transform(double x) const { return scale == Scale::logarithmic ? std::exp(x) : x; }

  bool has_no_overlap(const Ticks& ticks, double length, bool horizontal) const {
    for (std::size_t i = 1; i < ticks.size(); ++i) {
      const auto character_count =
          static_cast<double>(ticks[i].text.size() + ticks[i - 1].text.size());
      const double min_spacing =
          horizontal ? std::max(3.4 * character_count + 10, length / 14) : 23;
      if (length * (normalize(ticks[i].value) - normalize(ticks[i - 1].value)) < min_spacing)
        return false;
    }
    return true;
  }

  Ticks make_linear_ticks(double step) const {
    Ticks ticks;
    const int power = get_exponent(std::max(-lower, upper));
    for (const double x : list_multiples(lower, upper, step)) {
      const int last = get_exponent(1.01 * step);
      std::string text = power >= -3 && (power < 6 || (power < 8 && last < power - 1))
                             ? format_fixed(x, std::max(0, -last))
                             : format_number(x, get_exponent(1.000001 * x) - last + 1);
      ticks.push_back({x, scale == Scale::date ? format_date(x) : std::move(text)});
    }
    return ticks;
  }

  // Below coarseness 0, also some multiples of each power of ten.
  Ticks make_decade_ticks(int coarseness) const {
    const std::vector<std::vector<double>> factors{{1, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1}};
    Ticks ticks;
    const double step = get_round_step(std::max(coarseness, 0));
    if (std::log10(upper) - std::log10(lower) > 100 * step) return ticks;
    for (const double power : list_multiples(std::log10(lower) - 1, std::log10(upper), step)) {
      for (const double factor : at(factors, std::min(coarseness, 0) + 3)) {
        const double x = factor * std::pow(10, power);
        if (x >= lower && x <= upper) ticks.push_back({x, format_number(x * (1 + 1e-9), 1)});
      }
    }
    return ticks;
  }

  // Every 1, 3 or 6 months, and then round numbers of years.
  Ticks make_month_ticks(int coarseness) const {
    namespace chrono = std::chrono;
    const double step =
        coarseness < 3 ? std::max(1, 3 * coarseness) : 12 * get_round_step(coarseness - 3);
    const auto get_month_index = [](double day) { return 12 * (1970 + day / 365.2425); };
    Ticks ticks;
    for (const double month :
         list_multiples(get_month_index(lower) - 1, get_month_index(upper) + 1, step)) {
      const auto first = chrono::year{0} / 1 / 1 + chrono::months{std::lround(month)};
      const auto day = static_cast<double>(chrono::sys_days{first}.time_since_epoch().count());
      if (day >= lower && day <= upper)
        ticks.push_back({day, format_date(day).substr(0, step < 12 ? 7 : 4)});
    }
    return ticks;
  }
};

}  // namespace artesian::detail::report
