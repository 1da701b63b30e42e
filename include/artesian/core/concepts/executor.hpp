#pragma once

#include <concepts>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// Processes one item, given its index and that of the worker which runs it.
using Job = std::function<void(Index item, Index worker)>;

/// Runs independent jobs.
///
/// `for_each(count, job)` calls `job` once for each item below `count` and returns when all calls
/// have ended. A worker, whose index is below `workers()`, runs one item at a time. If items throw,
/// the exception of the lowest one is rethrown.
template <class E>
concept Executor = requires(const E& executor, Index count, const Job& job) {
  { executor.workers() } -> std::convertible_to<Index>;
  executor.for_each(count, job);
};

/// Runs one worker's model. Returns the failure message, which is empty on success. Throws for a
/// programming error.
using Runner = std::function<std::string(std::span<const double> theta, Vector& outputs)>;

/// Creates the runner of a worker, in whichever process calls `make`.
struct Recipe {
  std::function<Runner(Index worker)> make;   ///< Creates the runner of `worker`.
  std::span<const std::string> output_names;  ///< The names of the rows that the model fills.
};

/// An executor that gives each worker's model a process of its own. Jobs still run in the calling
/// process. `isolate` returns a runner for each worker, and the processes end with the runners.
template <class E>
concept IsolatingExecutor = Executor<E> && requires(const E& executor, const Recipe& recipe) {
  { executor.isolate(recipe) } -> std::same_as<std::vector<Runner>>;
};

/// An executor that calls `poll` on the calling thread from time to time, while that runs no job.
template <class E>
concept PollingExecutor = Executor<E> && requires(const E& executor, Index count, const Job& job,
                                                  const std::function<void()>& poll) {
  executor.for_each(count, job, poll);
};

/// An executor that can end the model run of a worker, from any thread. That run then fails.
template <class E>
concept InterruptingExecutor =
    Executor<E> && requires(const E& executor, Index worker) { executor.interrupt(worker); };

/// Refers to any executor, for code that need not be a template.
class ExecutorRef {
 public:
  /// The callback of a `PollingExecutor`.
  using Poll = std::function<void()>;

  /// `executor` must outlive this object.
  template <Executor E>
  ExecutorRef(const E& executor)
      : worker_count_{executor.workers()},
        for_each_{[&executor](Index count, const Job& job, const Poll& poll) {
          // A pool's threads inherit the environment of the host, which started them.
          const Job guarded = [&](Index item, Index worker) {
            if (detail::is_default_floating_point_mode()) return job(item, worker);
            const detail::FloatingPointGuard guard;
            job(item, worker);
          };
          if constexpr (PollingExecutor<E>) {
            executor.for_each(count, guarded, poll);
          } else {
            executor.for_each(count, guarded);
          }
        }} {
    if constexpr (InterruptingExecutor<E>) {
      interrupt_ = [&executor](Index worker) { executor.interrupt(worker); };
    }
    if constexpr (IsolatingExecutor<E>) {
      isolate_ = [&executor](const Recipe& recipe) { return executor.isolate(recipe); };
    }
  }

  /// The number of jobs that can run at once.
  Index workers() const { return worker_count_; }

  /// Whether models run in several threads of this process at once.
  bool runs_models_on_threads() const { return worker_count_ > 1 && !isolate_; }

  /// Calls `job` for each item below `count`; see `Executor`. `poll` may be empty, and must not
  /// throw.
  void for_each(Index count, const Job& job, const Poll& poll = {}) const {
    for_each_(count, job, poll);
  }

  /// Ends the model run of `worker`. Does nothing unless it refers to an `InterruptingExecutor`.
  void interrupt(Index worker) const {
    if (interrupt_) interrupt_(worker);
  }

  /// Creates a runner for each worker, in whichever process the executor runs models.
  std::vector<Runner> make_runners(const Recipe& recipe) const {
    if (isolate_) return isolate_(recipe);
    std::vector<Runner> runners(detail::to_size(worker_count_));
    for (Index worker = 0; Runner & runner : runners) runner = recipe.make(worker++);
    return runners;
  }

 private:
  Index worker_count_;
  std::function<void(Index, const Job&, const Poll&)> for_each_;
  std::function<void(Index)> interrupt_;
  std::function<std::vector<Runner>(const Recipe&)> isolate_;
};

}  // namespace artesian
