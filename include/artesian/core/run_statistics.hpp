#pragma once

#include <string>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian {

/// Counts the runs of a model.
struct RunStatistics {
  Index runs = 0;                  ///< All runs, failed ones included.
  Index failures = 0;              ///< The runs that failed.
  std::string first_failure = {};  ///< The message of the first failure, or empty.

  /// Counts one run. `failure` is empty for a run that succeeded.
  void record_run(const std::string& failure) {
    ++runs;
    if (!failure.empty() && failures++ == 0) first_failure = failure;
  }

  /// Adds the counts of later runs, and keeps the earliest failure message.
  void operator+=(const RunStatistics& later) {
    if (failures == 0) first_failure = later.first_failure;
    runs += later.runs;
    failures += later.failures;
  }

  /// Saves or restores all fields.
  void serialize(StateArchive& archive) {
    archive("runs", runs);
    archive("failures", failures);
    archive("first_failure", first_failure);
  }
};

/// The runs of a calibration, by what was run.
struct RunCounts {
  /// Of the model, the cheapest first.
  std::vector<RunStatistics> levels = std::vector<RunStatistics>(1);
  /// Its failures are the points where the model is expected to fail.
  RunStatistics surrogate = {};
  /// Additional runs in this process, for the model checks. They are not saved.
  Index checks = 0;

  /// The runs of the finest level.
  const RunStatistics& model() const { return levels.back(); }
};

}  // namespace artesian
