#pragma once

#include <string>

#include <artesian/support/config.hpp>

namespace artesian {

/// The order of day, month and year in dates such as 03/10/20.
enum class DateOrder {
  dmy,  ///< Day, month, year.
  mdy,  ///< Month, day, year.
  ymd   ///< Year, month, day.
};

/// The day that contains `days` since 1970-01-01, as YYYY-MM-DD.
ARTESIAN_DECL std::string format_date(double days);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/support/table/date.ipp>
#endif
