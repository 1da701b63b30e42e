#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>

#include <artesian/support/number.hpp>
#include <artesian/support/table/date.hpp>
#include <artesian/support/text.hpp>

namespace artesian::detail {

/// Days since 1970-01-01, or nothing if the calendar has no such day.
inline std::optional<double> count_days(int year, int month, int day) {
  const auto date = std::chrono::year{year} / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days{date}.time_since_epoch().count());
}

/// A fraction of a day, or nothing if the time is not from 00:00 to 24:00.
inline std::optional<double> compute_day_fraction(int hour, int minute, double second) {
  const double fraction = (hour * 3600 + minute * 60 + second) / 86400;
  return minute < 60 && second < 61 && fraction <= 1 ? std::optional{fraction} : std::nullopt;
}

/// A date in days since 1970-01-01, read in both orders. The readings are equal if the spelling is
/// unambiguous, and one is absent if the calendar has no such day.
struct DateReadings {
  std::optional<double> day_first = {};
  std::optional<double> month_first = {};
  bool needs_order = false;  ///< The year has two digits, so there is no reading without an order.

  bool is_date() const { return day_first || month_first || needs_order; }
};

/// Reads one date or time of day from left to right.
class DateParser {
 public:
  explicit DateParser(std::string_view text) : remainder_{text} {}

  DateReadings parse_date(std::optional<DateOrder> order, int min_year) {
    DateReadings date = parse_calendar_day(order, min_year);
    if (remainder_.empty() || !date.is_date()) return date;
    const std::optional<double> time = skip("T ,_").empty() ? std::nullopt : parse_time();
    return add_time(date, time);
  }

  /// A fraction of a day, on the clock of the file.
  std::optional<double> parse_time() {
    Token hour = read_token();
    if (!hour.is_short()) return std::nullopt;
    if (hour_suffices_ && remainder_.empty()) return compute_day_fraction(hour.value, 0, 0);
    if (const std::string_view mark = skip(":h"); mark != ":" && mark != "h") return std::nullopt;
    const Token minute = read_token();
    const auto second = skip(":").empty() ? 0.0 : parse_number(skip("0123456789.,"));
    skip(" ");
    const std::string_view word = take_while([](char c) { return is_letter(c) || c == '.'; });
    const bool afternoon = equals_ignore_case(word, "pm") || equals_ignore_case(word, "p.m.");
    if (afternoon || equals_ignore_case(word, "am") || equals_ignore_case(word, "a.m.")) {
      if (hour.value > 12) return std::nullopt;
      hour.value = hour.value % 12 + (afternoon ? 12 : 0);
    } else if (!word.empty() && !is_time_zone(word)) {
      return std::nullopt;
    }
    if (!skip("+-").empty()) skip("0123456789:");
    if (minute.digits != 2 || !second || !remainder_.empty()) return std::nullopt;
    return compute_day_fraction(hour.value, minute.value, *second);
  }

 private:
  struct Token {
    int value = 0;           // Of the first 8 digits.
    std::size_t digits = 0;  // 0 for the name of a month.

    bool is_year() const { return digits == 4; }
    bool is_short() const { return digits == 1 || digits == 2; }
    bool is_name() const { return digits == 0 && value > 0; }
    bool is_month() const { return is_short() || is_name(); }
  };

  static bool is_time_zone(std::string_view word) {
    return word == "Z" || word == "UTC" ||
           (word.size() >= 3 && word.size() <= 4 && word.back() == 'T');
  }

  static DateReadings make_unambiguous(int year, int month, int day) {
    const std::optional<double> days = count_days(year, month, day);
    return {days, days};
  }

  static DateReadings add_time(DateReadings date, std::optional<double> time) {
    if (!time) return {};
    if (date.day_first) *date.day_first += *time;
    if (date.month_first) *date.month_first += *time;
    return date;
  }

  static int to_integer(std::string_view digits) {
    int value = 0;
    for (const char digit : digits) value = 10 * value + (digit - '0');
    return value;
  }

  // YYYYMMDD[hh[mm[ss]]]. The range of years excludes most other numbers, such as Unix times.
  static DateReadings parse_compact(std::string_view digits) {
    const auto get_pair = [digits](std::size_t offset) {
      return offset < digits.size() ? to_integer(digits.substr(offset, 2)) : 0;
    };
    const int year = to_integer(digits.substr(0, 4));
    if (digits.size() % 2 != 0 || digits.size() > 14) return {};
    if (year < (digits.size() == 8 ? 1600 : 1880) || year > 2399) return {};
    return add_time(make_unambiguous(year, get_pair(4), get_pair(6)),
                    compute_day_fraction(get_pair(8), get_pair(10), get_pair(12)));
  }

  static DateReadings resolve_short_year(Token a, Token b, Token c, std::optional<DateOrder> order,
                                         int min_year) {
    if (!a.is_month() || !b.is_month() || c.digits != 2) return {};
    const auto read_as = [&](Token year, Token month, Token day) {
      if (year.digits != 2 || !day.is_short()) return DateReadings{};
      const int full_year = min_year + (year.value + 100 - min_year % 100) % 100;
      return make_unambiguous(full_year, month.value, day.value);
    };
    const DateReadings dmy = read_as(c, b, a);
    const DateReadings mdy = read_as(c, a, b);
    const DateReadings ymd = read_as(a, b, c);
    if (!order) return {.needs_order = dmy.is_date() || mdy.is_date() || ymd.is_date()};
    if (order == DateOrder::ymd) return ymd;
    return order == DateOrder::dmy ? dmy : mdy;
  }

  static DateReadings resolve_year_last(Token a, Token b, int year,
                                        std::optional<DateOrder> order) {
    if (a.is_name() && b.is_short()) return make_unambiguous(year, a.value, b.value);
    if (!a.is_short() || !b.is_month()) return {};
    if (b.is_name() || order == DateOrder::dmy) return make_unambiguous(year, b.value, a.value);
    if (order == DateOrder::mdy) return make_unambiguous(year, a.value, b.value);
    if (order) return {};
    return {count_days(year, b.value, a.value), count_days(year, a.value, b.value)};
  }

  DateReadings parse_calendar_day(std::optional<DateOrder> order, int min_year) {
    const std::string_view text = remainder_;
    const Token a = read_token();
    if (a.digits >= 8) return parse_compact(text.substr(0, a.digits));
    const std::string_view mark = skip("-/. ");
    const Token b = read_token();
    if (remainder_.empty() && a.is_year() && b.digits == 2 && mark == "-") {
      return make_unambiguous(a.value, b.value, 1);
    }
    const std::string_view second_mark = skip("-/., ");
    const Token c = read_token();
    const bool numeric = !a.is_name() && !b.is_name();
    hour_suffices_ = mark.starts_with(' ') && second_mark.starts_with(' ');  // 2024 01 31 12
    if (numeric && (hour_suffices_ ? !a.is_year() : mark != second_mark)) return {};

    if (a.is_year() && b.is_month() && c.is_short()) {
      return make_unambiguous(a.value, b.value, c.value);
    }
    if (!c.is_year()) return resolve_short_year(a, b, c, order, min_year);
    if (!order && mark.starts_with('.')) order = DateOrder::dmy;
    return resolve_year_last(a, b, c.value, order);
  }

  Token read_token() {
    const std::string_view digits = take_while(is_digit);
    if (digits.empty()) return {.value = parse_month_name(take_while(is_letter))};
    return {to_integer(digits.substr(0, 8)), digits.size()};
  }

  static int parse_month_name(std::string_view word) {
    constexpr std::array<std::string_view, 12> names{
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    int month = 0;
    for (const std::string_view name : names) {
      ++month;
      if (word.size() >= 3 && equals_ignore_case(word, name.substr(0, word.size()))) return month;
    }
    return 0;
  }

  std::string_view skip(std::string_view marks) {
    return take_while([marks](char c) { return marks.find(c) != std::string_view::npos; });
  }

  template <std::predicate<char> Predicate>
  std::string_view take_while(Predicate matches) {
    const std::string_view taken{remainder_.begin(),
                                 std::find_if_not(remainder_.begin(), remainder_.end(), matches)};
    remainder_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view remainder_;
  bool hour_suffices_ = false;
};

/// Two-digit years are read only with an `order`, and lie in the 100 years from `min_year`.
inline DateReadings parse_date(std::string_view text, std::optional<DateOrder> order = {},
                               int min_year = 2000) {
  return DateParser{text}.parse_date(order, min_year);
}

inline std::optional<double> parse_time(std::string_view text) {
  return DateParser{text}.parse_time();
}

}  // namespace artesian::detail
