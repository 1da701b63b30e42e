#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/calibration/sampler_driver.hpp>
#include <artesian/support/clock.hpp>

namespace artesian::detail {

/// Dispatches the runs of a `RunList` as soon as they are planned, and holds each result until the
/// round that consumes it. The stage thus sees the same rounds in any order of completion. It is
/// for one thread at a time.
class RunScheduler {
 public:
  /// `driver` consumes `list`. The model takes the first `value_count` values of `parameters`. The
  /// driver, the parameters and `store`, which may be null, must outlive the scheduler.
  RunScheduler(SamplerDriver& driver, std::shared_ptr<const RunList> list,
               const Scheduling& scheduling, const Parameters& parameters, Index value_count,
               RunStore* store, Index level)
      : driver_{&driver},
        list_{std::move(list)},
        scheduling_{scheduling},
        parameters_{&parameters},
        value_count_{value_count},
        store_{store},
        level_{level},
        first_index_{list_->done_count},
        next_index_{first_index_} {
    begin_round();
  }

  const Scheduling& scheduling() const { return scheduling_; }

  /// The index of the next run, if one is planned and may start. `worker` is any label.
  std::optional<Index> start_run(Index worker) {
    while (next_index_ < end_index() && get_slot(next_index_).is_finished) ++next_index_;
    if (next_index_ == end_index() ||
        (scheduling_.in_flight && std::ssize(running_) >= *scheduling_.in_flight))
      return std::nullopt;
    running_[next_index_] = {Clock::now(), worker};
    return next_index_++;
  }

  /// The request for a run that has just been started.
  Evaluation copy_request(Index index) {
    Evaluation evaluation = get_slot(index).evaluation;
    evaluation.level = level_;
    return evaluation;
  }

  /// Ignores a run that has been dropped.
  void finish_run(Index index, Evaluation evaluation) {
    const auto run = running_.extract(index);
    if (run.empty()) return;
    if (scheduling_.overdue && evaluation.failure.empty()) {
      const double seconds = seconds_since(run.mapped().start_time);
      run_seconds_.insert(std::ranges::upper_bound(run_seconds_, seconds), seconds);
    }
    get_slot(index) = {std::move(evaluation), true};
  }

  struct DroppedRun {
    Index index;
    Index worker;
  };

  /// Drops the runs that are overdue, and records that choice for a resume.
  std::vector<DroppedRun> drop_overdue_runs() {
    std::vector<DroppedRun> dropped;
    const double max_seconds = get_max_run_seconds();
    // The oldest comes first.
    while (!running_.empty() && seconds_since(running_.begin()->second.start_time) > max_seconds) {
      const auto run = running_.extract(running_.begin());
      Slot& slot = get_slot(run.key());
      slot.evaluation.failure = overdue_failure;
      slot.is_finished = true;
      if (store_ != nullptr) {
        store_->add_run(level_, as_span(get_theta(slot.evaluation)), {}, slot.evaluation.failure,
                        infinity);
      }
      dropped.push_back({run.key(), run.mapped().worker});
      ++dropped_count_;
    }
    return dropped;
  }

  /// Until the next run is overdue; infinite if none will be.
  double get_seconds_to_deadline() const {
    if (running_.empty()) return infinity;
    return get_max_run_seconds() - seconds_since(running_.begin()->second.start_time);
  }

  bool is_round_complete() {
    while (complete_count_ < round_size_ && at(slots_, complete_count_).is_finished)
      ++complete_count_;
    return is_round_open_ && complete_count_ == round_size_;
  }

  /// Gives a complete round to the driver, which must then synchronize. Runs may start and finish
  /// while it does. `begin_round` follows.
  void deliver_round() {
    for (Evaluation* request : driver_->collect_requests()) {
      request->outputs = std::move(slots_.front().evaluation.outputs);
      request->failure = std::move(slots_.front().evaluation.failure);
      slots_.pop_front();
      ++first_index_;
    }
    driver_->collect_requests();
    next_index_ = std::max(next_index_, first_index_);
    round_size_ = complete_count_ = 0;
    is_round_open_ = false;
  }

  /// Takes the runs that have been added to the list.
  void begin_round() {
    is_round_open_ = !driver_->finished();
    round_size_ = driver_->task_count();
    while (end_index() < list_->size()) {
      Slot slot{at(list_->evaluations, end_index())};
      Evaluation& run = slot.evaluation;
      slot.is_finished =
          store_ != nullptr &&
          store_->take_cached_run(level_, as_span(get_theta(run)), run.outputs, run.failure);
      slots_.push_back(std::move(slot));
    }
  }

 private:
  struct Slot {
    Evaluation evaluation;
    bool is_finished = false;
  };

  struct Start {
    Clock::time_point start_time;
    Index worker;
  };

  Index end_index() const { return first_index_ + std::ssize(slots_); }
  Slot& get_slot(Index index) { return at(slots_, index - first_index_); }

  Vector get_theta(const Evaluation& evaluation) const {
    return parameters_->values(evaluation.point).head(value_count_);
  }

  // The fastest runs finish first, so the median counts the unfinished ones as the slowest.
  double get_max_run_seconds() const {
    constexpr Index min_rank = 3;
    const Index rank = (std::ssize(run_seconds_) + std::ssize(running_) + dropped_count_) / 2;
    if (!scheduling_.overdue || std::max(rank, min_rank) >= std::ssize(run_seconds_))
      return infinity;
    return *scheduling_.overdue * at(run_seconds_, rank);
  }

  SamplerDriver* driver_;
  std::shared_ptr<const RunList> list_;
  Scheduling scheduling_;
  const Parameters* parameters_;
  Index value_count_;
  RunStore* store_;
  Index level_;

  std::deque<Slot> slots_;  // Of the runs from `first_index_` on.
  Index first_index_;
  Index next_index_;
  bool is_round_open_ = false;
  Index round_size_ = 0;
  Index complete_count_ = 0;  // The leading slots that are known to be finished.
  std::map<Index, Start> running_;
  std::vector<double> run_seconds_;  // Of the successful runs, in ascending order.
  Index dropped_count_ = 0;
};

}  // namespace artesian::detail
