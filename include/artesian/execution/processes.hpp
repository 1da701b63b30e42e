#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <artesian/execution/threads.hpp>
#include <artesian/support/os/require_linux.hpp>

namespace artesian {
namespace detail {
class WorkerProcess;
}  // namespace detail

/// The timeout and the reuse of the worker processes of `Processes`.
struct ProcessOptions {
  double time_limit = infinity;  ///< Seconds for one run, after which it counts as failed.
  /// If false, each run gets a new process, for a model that cannot be initialized twice.
  bool reuse = true;
};

/// Gives each worker's model a separate process, forked from the host. For models with global
/// state, and those that crash, hang or call `exit`: such a run counts as failed, and the worker
/// gets a new process. Likelihoods and surrogates run on as many threads. Needs Linux.
class Processes {
 public:
  /// `count` is the number of workers, from 1 to 4,096.
  ARTESIAN_DECL explicit Processes(Index count, const ProcessOptions& options = {});

  /// The number of worker processes.
  Index workers() const { return worker_count_; }

  /// Runs the jobs on threads of the calling process; see `Executor` and `PollingExecutor`.
  ARTESIAN_DECL void for_each(Index count, const Job& job,
                              const ExecutorRef::Poll& poll = {}) const;

  /// Returns a runner for each worker, with a process of its own; see `IsolatingExecutor`.
  ARTESIAN_DECL std::vector<Runner> isolate(const Recipe& recipe) const;

  /// Kills the model of `worker` if it is running.
  ARTESIAN_DECL void interrupt(Index worker) const;

 private:
  Index worker_count_;
  ProcessOptions options_;
  mutable std::mutex caller_mutex_;
  mutable std::optional<Threads> pool_;
  mutable std::vector<std::weak_ptr<detail::WorkerProcess>> processes_;  // Of the last `isolate`.
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/execution/processes.ipp>
#endif
