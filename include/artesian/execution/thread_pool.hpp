#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/support/joining_thread.hpp>

namespace artesian::detail {

/// The implementation of `Threads`. It starts `count` - 1 threads.
class ThreadPool {
 public:
  // It delegates, so that the destructor stops the earlier threads if one cannot be started.
  explicit ThreadPool(Index count) : ThreadPool{} {
    for (Index worker = 1; worker < count; ++worker)
      threads_.emplace_back([this, worker] { run_worker(worker); });
  }

  ~ThreadPool() {
    const std::scoped_lock lock{mutex_};
    is_stopping_ = true;
    batch_started_.notify_all();
  }

  void for_each(Index count, const Job& job, const ExecutorRef::Poll& poll) {
    constexpr std::chrono::milliseconds poll_interval{100};
    const std::scoped_lock caller_lock{caller_mutex_};
    std::unique_lock lock{mutex_};
    batch_ = {.job = &job, .count = count};
    if (count > 1) batch_started_.notify_all();
    run_items(0, lock);
    while (!batch_finished_.wait_for(lock, poll_interval,
                                     [this] { return batch_.running_count == 0; })) {
      lock.unlock();
      if (poll) poll();
      lock.lock();
    }
    if (const auto error = std::exchange(batch_, {}).error) std::rethrow_exception(error);
  }

 private:
  struct Batch {
    const Job* job = nullptr;
    Index count = 0;  // Reduced to the lowest index that threw.
    Index next_index = 0;
    Index running_count = 0;
    std::exception_ptr error = nullptr;
  };

  ThreadPool() = default;

  void run_worker(Index worker) {
    std::unique_lock lock{mutex_};
    while (true) {
      batch_started_.wait(lock,
                          [this] { return is_stopping_ || batch_.next_index < batch_.count; });
      if (is_stopping_) return;
      run_items(worker, lock);
      if (batch_.running_count == 0) batch_finished_.notify_one();
    }
  }

  void run_items(Index worker, std::unique_lock<std::mutex>& lock) {
    while (batch_.next_index < batch_.count) {
      const Index index = batch_.next_index++;
      ++batch_.running_count;
      lock.unlock();
      std::exception_ptr error;
      try {
        (*batch_.job)(index, worker);
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
      --batch_.running_count;
      if (error && index < batch_.count) {
        batch_.count = index;
        batch_.error = error;
      }
    }
  }

  std::mutex caller_mutex_;
  std::mutex mutex_;
  std::condition_variable batch_started_;
  std::condition_variable batch_finished_;
  Batch batch_;
  bool is_stopping_ = false;
  std::vector<JoiningThread> threads_;  // Last, so that they end before the other members do.
};

}  // namespace artesian::detail
