#pragma once

#include <artesian/calibration/checks/undeclared_cost.hpp>
#include <artesian/core/progress.hpp>
#include <artesian/core/run_statistics.hpp>
#include <artesian/support/clock.hpp>

namespace artesian::detail {

/// Tracks the elapsed time and the run totals, and passes them to an observer.
class ProgressReporter {
 public:
  /// `observer` must outlive it, and is called in the `host` environment. So must `cost_check`,
  /// whose advice each report carries.
  ProgressReporter(const Observer& observer, const HostEnvironment& host,
                   const UndeclaredCostCheck* cost_check = nullptr)
      : observer_{&observer}, host_{host}, cost_check_{cost_check} {}

  /// Only the first stage that runs can have been resumed.
  void start_stage(const Status& status) {
    resumed_fraction_ = total_.runs == 0 && status.share_done > 0 ? status.share_done : 0;
  }

  void add_runs(const RunStatistics& statistics) { total_ += statistics; }

  /// Returns false if the observer requests a stop.
  bool report(Status status, bool is_finished) const {
    if (cost_check_ != nullptr) status.advice = cost_check_->get_advice();
    const Progress progress{status,      total_.runs,      total_.failures, seconds_since(start_),
                            is_finished, resumed_fraction_};
    return host_.invoke([&] { return (*observer_)(progress); });
  }

 private:
  const Observer* observer_;
  HostEnvironment host_;
  const UndeclaredCostCheck* cost_check_;
  Clock::time_point start_ = Clock::now();
  RunStatistics total_;
  double resumed_fraction_ = 0;
};

}  // namespace artesian::detail
