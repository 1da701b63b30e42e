#pragma once

#include <cmath>
#include <iomanip>
#include <ostream>
#include <utility>

#include <artesian/io/progress_printer.hpp>
#include <artesian/support/error.hpp>

namespace artesian {
namespace detail {

inline std::string format_decimals(double x, int decimals) {
  return detail::concat(std::fixed, std::setprecision(decimals), x);
}

inline std::string format_duration(double seconds) {
  if (seconds < 120) return format_decimals(seconds, seconds < 10 ? 1 : 0) + " s";
  return seconds < 7200 ? format_decimals(seconds / 60, 0) + " min"
                        : format_decimals(seconds / 3600, 1) + " h";
}

}  // namespace detail

void ProgressPrinter::operator()(const Progress& progress) {
  const detail::FloatingPointGuard guard;
  if (!progress.advice.empty() && !std::exchange(has_printed_advice_, true))
    *out_ << progress.advice << '\n' << std::flush;
  if (!progress.finished && progress.seconds < last_print_seconds_ + interval_seconds_) return;
  last_print_seconds_ = progress.seconds;
  std::string line = detail::concat(
      label_, label_.empty() ? "" : ": ", progress.finished ? "done" : progress.phase, ", ",
      progress.evaluations, " evaluations in ", detail::format_duration(progress.seconds), " (",
      detail::format_decimals(progress.rate(), progress.rate() < 10 ? 2 : 0), "/s)");
  if (progress.failures > 0) line += detail::concat(", ", progress.failures, " failed");
  if (!std::isnan(progress.max_rhat))
    line += ", R-hat " + detail::format_decimals(progress.max_rhat, 3);
  if (!std::isnan(progress.min_ess))
    line += ", ESS " + detail::format_decimals(progress.min_ess, 0);
  if (!progress.finished && std::isfinite(progress.seconds_left())) {
    line += ", about " + detail::format_duration(progress.seconds_left()) + " left";
  }
  *out_ << line << '\n' << std::flush;
}

}  // namespace artesian
