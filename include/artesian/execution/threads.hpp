#pragma once

#include <memory>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/execution/cores.hpp>

namespace artesian {

namespace detail {
class ThreadPool;
}  // namespace detail

/// Runs work on a pool of threads, of which the calling thread is worker 0.
///
/// Concurrent calls of `for_each` are serialized. A job must not call the pool that runs it.
class Threads {
 public:
  /// One worker for each core that this process may use.
  Threads() : Threads{count_available_cores()} {}

  /// `count` is the number of workers, from 1 to 4,096, and includes the calling thread.
  ARTESIAN_DECL explicit Threads(Index count);

  /// Joins the threads.
  ARTESIAN_DECL ~Threads();

  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  /// The number of workers, the calling thread included.
  Index workers() const { return worker_count_; }

  /// Calls `job` for each item below `count`; see `Executor`. The calling thread calls `poll`, if
  /// it is set, while it waits for the other workers.
  ARTESIAN_DECL void for_each(Index count, const Job& job,
                              const ExecutorRef::Poll& poll = {}) const;

 private:
  Index worker_count_;
  std::unique_ptr<detail::ThreadPool> pool_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/execution/threads.ipp>
#endif
