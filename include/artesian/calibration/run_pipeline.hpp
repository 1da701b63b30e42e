#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <artesian/calibration/run_scheduler.hpp>
#include <artesian/execution/serial.hpp>

namespace artesian::detail {

/// Runs a stage on an executor without barriers. Each worker takes the next planned run when it is
/// free, and whichever one completes a round synchronizes it while the others go on.
class RunPipeline {
 public:
  /// Completes an evaluation on a worker.
  using Evaluate = std::function<void(Evaluation&, Index worker)>;

  /// Whether the rounds of `driver` would leave workers idle, or ignore `scheduling`.
  static bool is_needed(const SamplerDriver& driver, const RunList& list,
                        const Scheduling& scheduling, const ExecutorRef& executor) {
    return executor.workers() > 1 && (scheduling.in_flight || scheduling.overdue ||
                                      list.pending_count() > driver.task_count());
  }

  /// The arguments must outlive it, and it must run on this thread.
  RunPipeline(SamplerDriver& driver, RunScheduler& scheduler, const ExecutorRef& executor,
              ProgressReporter& reporter)
      : driver_{&driver}, scheduler_{&scheduler}, executor_{&executor}, reporter_{&reporter} {}

  /// Returns false if the observer stops it before the stage has finished.
  bool run(const Evaluate& evaluate) {
    reporter_->start_stage(driver_->status());
    is_ending_ = driver_->finished();
    const auto poll = [&] {
      run_guarded([&](std::unique_lock<std::mutex>& lock) { report(lock); });
    };
    executor_->for_each(
        executor_->workers(),
        [&](Index /*item*/, Index worker) {
          run_guarded([&](std::unique_lock<std::mutex>& lock) { work(lock, evaluate, worker); });
        },
        poll);
    if (!error_) poll();
    if (error_) std::rethrow_exception(error_);
    if (is_stopped_) driver_->save_state();
    return !is_stopped_;
  }

 private:
  // An exception ends the work of all workers, and `run` rethrows the first.
  template <std::invocable<std::unique_lock<std::mutex>&> Action>
  void run_guarded(const Action& action) {
    std::unique_lock lock{mutex_};
    try {
      action(lock);
    } catch (...) {
      if (!lock) lock.lock();
      if (!error_) error_ = std::current_exception();
      is_ending_ = true;
    }
    if (is_ending_) changed_.notify_all();
  }

  void work(std::unique_lock<std::mutex>& lock, const Evaluate& evaluate, Index worker) {
    while (!is_ending_) {
      for (const auto& run : scheduler_->drop_overdue_runs()) executor_->interrupt(run.worker);
      if (status_ && std::this_thread::get_id() == calling_thread_) {
        report(lock);
      } else if (scheduler_->is_round_complete()) {
        synchronize(lock);
      } else if (const std::optional<Index> index = scheduler_->start_run(worker)) {
        Evaluation evaluation = scheduler_->copy_request(*index);
        // A waiting worker has an earlier deadline, or a run to start after one was dropped.
        if (scheduler_->scheduling().overdue) changed_.notify_one();
        lock.unlock();
        evaluate(evaluation, worker);
        lock.lock();
        scheduler_->finish_run(*index, std::move(evaluation));
      } else {
        constexpr double max_wait_seconds = 3600;
        changed_.wait_for(lock, std::chrono::duration<double>{std::min(
                                    scheduler_->get_seconds_to_deadline(), max_wait_seconds)});
      }
    }
  }

  // The executor's workers are all in this loop, so the stage cannot use them.
  void synchronize(std::unique_lock<std::mutex>& lock) {
    scheduler_->deliver_round();
    changed_.notify_all();
    lock.unlock();
    const RunStatistics statistics = driver_->synchronize(Serial{});
    lock.lock();
    scheduler_->begin_round();
    unreported_runs_ += statistics;
    status_ = driver_->status();
    is_ending_ |= driver_->finished();
    changed_.notify_all();
  }

  // Only on the calling thread.
  void report(std::unique_lock<std::mutex>& lock) {
    const std::optional<Status> status = std::exchange(status_, std::nullopt);
    if (!status || is_stopped_) return;
    reporter_->add_runs(std::exchange(unreported_runs_, {}));
    lock.unlock();
    const bool should_continue = reporter_->report(*status, false);
    lock.lock();
    is_stopped_ = !should_continue;
    is_ending_ |= is_stopped_;
  }

  SamplerDriver* driver_;
  RunScheduler* scheduler_;
  const ExecutorRef* executor_;
  ProgressReporter* reporter_;
  std::thread::id calling_thread_ = std::this_thread::get_id();

  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_ending_ = false;
  bool is_stopped_ = false;
  std::exception_ptr error_;
  std::optional<Status> status_;  // Of the last round, until it is reported.
  RunStatistics unreported_runs_;
};

}  // namespace artesian::detail
