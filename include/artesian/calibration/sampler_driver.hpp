#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/observer_poll.hpp>
#include <artesian/calibration/run_list.hpp>
#include <artesian/checkpoint/checkpoint.hpp>
#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/core/run_statistics.hpp>

namespace artesian::detail {

/// Runs a sampler's rounds and saves its state, whoever completes its evaluations and in whatever
/// order.
class SamplerDriver {
 public:
  /// If the run `has_lookahead`, its model runs can finish before the round that consumes them.
  SamplerDriver(AnySamplerRun run, Index level_count, bool has_lookahead = false)
      : run_{std::move(run)},
        level_statistics_(to_size(level_count)),
        has_lookahead_{has_lookahead} {}

  Index task_count() const { return run_.task_count(); }

  bool finished() const { return run_.finished(); }
  Status status() const { return run_.status(); }
  Draws draws() const { return run_.draws(); }
  Draws take_draws() { return run_.take_draws(); }

  /// For each level, of the completed rounds. They do not depend on the number of workers.
  const std::vector<RunStatistics>& level_statistics() const { return level_statistics_; }

  bool has_completed_round() const { return round_ > 0; }

  /// The draws as of a restored state; none if the run has just been started.
  Draws restored_draws() const { return has_completed_round() ? draws() : Draws{}; }

  /// Starts the next stage of `checkpoint`, which may be null, and restores its saved state.
  /// `recompute` completes the restored evaluations that need no model run.
  void resume(std::shared_ptr<Checkpoint> checkpoint, std::string surrogate_description = "none",
              Evaluation::Recompute recompute = {}) {
    checkpoint_ = std::move(checkpoint);
    surrogate_description_ = std::move(surrogate_description);
    if (!checkpoint_) return;
    std::optional<StateNode> saved = checkpoint_->begin_stage(run_.is_serializable());
    if (saved) {
      const std::any context = std::move(recompute);
      serialize(StateArchive{*saved, &context});
      saved->reader().finish();
    }
    begin_round();
    if (!saved) save_state();
  }

  /// The next evaluations of all tasks, once the previous ones are complete. Empty if the round has
  /// ended and `synchronize` is due.
  std::vector<Evaluation*> collect_requests() {
    if (!interrupted_requests_.empty()) return std::exchange(interrupted_requests_, {});
    create_tasks();
    std::vector<Evaluation*> evaluations;
    for (Task& task : tasks_) {
      for (Evaluation& evaluation : task.collect_requests()) evaluations.push_back(&evaluation);
    }
    return evaluations;
  }

  /// Returns the round's total over all levels. A point that a surrogate excludes is no failure.
  RunStatistics synchronize(const ExecutorRef& executor, bool has_surrogate = false) {
    RunStatistics total;
    for (const Task& task : std::exchange(tasks_, {})) {
      for (std::size_t level = 0; level < level_statistics_.size(); ++level) {
        level_statistics_[level] += task.level_statistics[level];
        total += has_surrogate && level == 0 ? RunStatistics{task.level_statistics[0].runs}
                                             : task.level_statistics[level];
      }
    }
    run_.synchronize(executor);
    ++round_;
    if (checkpoint_ && (begin_round() || finished())) save_state();
    return total;
  }

  /// Runs rounds until the sampler finishes. Returns false if the observer stops it earlier. If
  /// the likelihood `is_slow`, the observer is also called within rounds, where no state can be
  /// saved.
  template <std::invocable<Evaluation&, Index> Evaluate>
  bool run_rounds(const Evaluate& evaluate, const ExecutorRef& executor, ProgressReporter& reporter,
                  bool has_surrogate = false, bool is_slow = false) {
    reporter.start_stage(status());
    while (!finished()) {
      std::optional<ObserverPoll> poll;
      if (is_slow) poll.emplace(reporter, status());
      run_tasks(
          [&](Evaluation& evaluation, Index worker) {
            if (poll) return poll->run_cancellable([&] { evaluate(evaluation, worker); });
            evaluate(evaluation, worker);
            return true;
          },
          executor, poll ? [&] { poll->report_if_due(); } : ExecutorRef::Poll{});
      if (poll && poll->check_stopped()) return false;
      reporter.add_runs(synchronize(executor, has_surrogate));
      if (reporter.report(status(), false)) continue;
      save_state();
      return false;
    }
    return true;
  }

  /// Between rounds. Does nothing without a checkpoint.
  void save_state() {
    if (!checkpoint_) return;
    checkpoint_->save_state([&](StateNode& state) { serialize(StateArchive{state}); },
                            keeps_stored_runs());
  }

 private:
  struct alignas(64) Task {
    SamplerTask coroutine;
    std::vector<RunStatistics> level_statistics;
    std::span<Evaluation> requests = {};

    std::span<Evaluation> collect_requests() {
      for (const Evaluation& evaluation : requests) {
        if (!evaluation.runs_model()) continue;
        RunStatistics& statistics = at(level_statistics, evaluation.level);
        if (evaluation.failure == overdue_failure) {
          ++statistics.runs;
        } else {
          statistics.record_run(evaluation.failure);
        }
      }
      requests = coroutine.next();
      for (Evaluation& evaluation : requests) {
        if (evaluation.level == Evaluation::finest)
          evaluation.level = std::ssize(level_statistics) - 1;
        if (to_size(evaluation.level) >= level_statistics.size()) {
          fail("the sampler asked for level ", evaluation.level, ", but there are ",
               level_statistics.size());
        }
      }
      return requests;
    }
  };

  void serialize(StateArchive archive) {
    bool was_finished = finished();
    archive("sampler", run_);
    archive.require_unchanged("the surrogate", surrogate_description_);
    if (!run_.is_serializable()) return;
    archive("was_finished", was_finished);
    archive("round", round_);
    archive("level_statistics", level_statistics_);
    if (was_finished && !finished()) checkpoint_->remove_later_stages();
  }

  // With lookahead, a stored run may be needed by any later round, so the stage counts as one.
  bool keeps_stored_runs() const { return has_lookahead_ && !finished(); }
  bool begin_round() { return checkpoint_->begin_round(keeps_stored_runs() ? 0 : round_); }

  void create_tasks() {
    for (Index index = std::ssize(tasks_); index < run_.task_count(); ++index) {
      tasks_.push_back(
          {run_.make_task(index), std::vector<RunStatistics>(level_statistics_.size())});
    }
  }

  // `try_evaluate` returns false if it left its evaluation incomplete, which interrupts the round.
  template <std::predicate<Evaluation&, Index> TryEvaluate>
  void run_tasks(const TryEvaluate& try_evaluate, const ExecutorRef& executor,
                 const ExecutorRef::Poll& poll) {
    std::mutex mutex;
    const auto complete = [&](Evaluation& evaluation, Index worker) {
      if (try_evaluate(evaluation, worker)) return true;
      const std::scoped_lock lock{mutex};
      interrupted_requests_.push_back(&evaluation);
      return false;
    };
    create_tasks();
    while (!interrupted_requests_.empty() || std::ssize(tasks_) < executor.workers()) {
      const std::vector<Evaluation*> evaluations = collect_requests();
      if (evaluations.empty()) return;
      executor.for_each(
          std::ssize(evaluations),
          [&](Index i, Index worker) { complete(*at(evaluations, i), worker); }, poll);
      if (!interrupted_requests_.empty()) return;
    }
    // One worker runs a task for the whole round, so fast models need no barrier between steps.
    const auto run_task = [&](Index index, Index worker) {
      Task& task = at(tasks_, index);
      for (bool is_complete = true; is_complete && !task.collect_requests().empty();) {
        for (Evaluation& evaluation : task.requests) is_complete &= complete(evaluation, worker);
      }
    };
    executor.for_each(std::ssize(tasks_), run_task, poll);
  }

  AnySamplerRun run_;
  std::vector<Evaluation*> interrupted_requests_;  // Collected, but not yet completed.
  std::vector<Task> tasks_;
  std::vector<RunStatistics> level_statistics_;
  bool has_lookahead_;
  Index round_ = 0;
  std::shared_ptr<Checkpoint> checkpoint_;
  std::string surrogate_description_;
};

}  // namespace artesian::detail
