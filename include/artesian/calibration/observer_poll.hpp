#pragma once

#include <atomic>
#include <concepts>
#include <exception>
#include <functional>
#include <thread>

#include <artesian/calibration/progress_reporter.hpp>
#include <artesian/support/cancellation.hpp>

namespace artesian::detail {

/// Calls the observer during one round, and cancels the workers' evaluations if it requests a stop.
class ObserverPoll {
 public:
  /// Must be constructed on the calling thread.
  ObserverPoll(const ProgressReporter& reporter, const Status& status)
      : reporter_{&reporter}, status_{status} {}
  ObserverPoll(const ObserverPoll&) = delete;
  ObserverPoll& operator=(const ObserverPoll&) = delete;
  ~ObserverPoll() = default;

  /// Any thread may call it; only the calling thread reports.
  void report_if_due() {
    constexpr double interval_seconds = 0.25;
    if (std::this_thread::get_id() != calling_thread_ || is_stopped_ ||
        seconds_since(last_report_) < interval_seconds)
      return;
    try {
      is_stopped_ = !reporter_->report(status_, false);
    } catch (...) {
      error_ = std::current_exception();
      is_stopped_ = true;
    }
    last_report_ = Clock::now();
  }

  /// Returns false if `action` was cancelled.
  template <std::invocable Action>
  bool run_cancellable(const Action& action) {
    const CancellationScope scope{&is_cancelled_};
    try {
      CancellationScope::check();
      action();
      return true;
    } catch (const Cancellation&) {
      return false;
    }
  }

  /// After the workers have returned. Rethrows an exception of the observer.
  bool check_stopped() const {
    if (error_) std::rethrow_exception(error_);
    return is_stopped_;
  }

 private:
  const ProgressReporter* reporter_;
  Status status_;
  std::thread::id calling_thread_ = std::this_thread::get_id();
  Clock::time_point last_report_ = Clock::now();
  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr error_;
  std::function<bool()> is_cancelled_ = [this] {
    report_if_due();
    return is_stopped_.load();
  };
};

}  // namespace artesian::detail
