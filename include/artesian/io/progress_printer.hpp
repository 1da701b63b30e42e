#pragma once

#include <iosfwd>
#include <string>
#include <utility>

#include <artesian/core/progress.hpp>

namespace artesian {

/// An observer that prints a line every few seconds, and one at the end.
class ProgressPrinter {
 public:
  /// `out` must outlive the printer. `label` starts each line.
  explicit ProgressPrinter(std::ostream& out, std::string label = {}, double interval_seconds = 5)
      : out_{&out}, label_{std::move(label)}, interval_seconds_{interval_seconds} {}

  /// Prints a line if the interval has passed since the last one, or the run has finished.
  ARTESIAN_DECL void operator()(const Progress& progress);

 private:
  std::ostream* out_;
  std::string label_;
  double interval_seconds_;
  double last_print_seconds_ = 0;
  bool has_printed_advice_ = false;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/progress_printer.ipp>
#endif
