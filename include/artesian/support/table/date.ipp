#pragma once

#include <chrono>
#include <cmath>
#include <iomanip>

#include <artesian/support/error.hpp>
#include <artesian/support/table/date.hpp>

namespace artesian {

std::string format_date(double days) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days{std::chrono::days{static_cast<int>(std::floor(days))}}};
  return detail::concat(std::setfill('0'), std::setw(4), int{date.year()}, '-', std::setw(2),
                        unsigned{date.month()}, '-', std::setw(2), unsigned{date.day()});
}

}  // namespace artesian
