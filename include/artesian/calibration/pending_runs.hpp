#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/support/clock.hpp>

namespace artesian::detail {

/// The runs that a host is asked for, by their ids. Ids increase and are never used again.
class PendingRuns {
 public:
  struct Run {
    Evaluation* evaluation = nullptr;
    /// Then its point holds parameter values, and its level is the model's.
    bool is_check = false;
    std::optional<Index> list_index = {};  ///< Set if it is from a `RunScheduler`.
    Evaluation scheduled = {};             ///< The evaluation of such a run.
    Index batch_size = 1;                  ///< Of the runs that were added together.
    Clock::time_point start_time = Clock::now();
  };

  void add_batch(std::span<Evaluation* const> evaluations, bool is_check) {
    for (Evaluation* evaluation : evaluations) {
      runs_[next_id_++] = {
          .evaluation = evaluation, .is_check = is_check, .batch_size = std::ssize(evaluations)};
    }
  }

  void add_scheduled_run(Index list_index, Evaluation evaluation) {
    Run& run = runs_[next_id_++] = {.list_index = list_index, .scheduled = std::move(evaluation)};
    run.evaluation = &run.scheduled;
  }

  bool empty() const { return runs_.empty(); }
  Index size() const { return std::ssize(runs_); }
  Index next_id() const { return next_id_; }
  const std::map<Index, Run>& runs() const { return runs_; }

  bool has_checks() const {
    return std::ranges::any_of(runs_, [](const auto& entry) { return entry.second.is_check; });
  }

  /// The first run that neither this function nor `mark_all_asked` has covered.
  std::optional<Index> take_unasked_id() {
    const auto found = runs_.lower_bound(first_unasked_id_);
    if (found == runs_.end()) return std::nullopt;
    first_unasked_id_ = found->first + 1;
    return found->first;
  }

  bool has_unasked() const { return runs_.lower_bound(first_unasked_id_) != runs_.end(); }
  void mark_all_asked() { first_unasked_id_ = next_id_; }

  Run& get_run(Index id) {
    const auto found = runs_.find(id);
    if (found == runs_.end()) fail("run ", id, " was not asked for, or has been told already");
    return found->second;
  }

  void remove_run(Index id) { runs_.erase(id); }

  /// Removes a run that the host may still tell.
  void drop_run(Index id) {
    runs_.erase(id);
    dropped_ids_.insert(id);
  }

  /// True once for each dropped run.
  bool take_dropped_id(Index id) { return dropped_ids_.erase(id) > 0; }

 private:
  std::map<Index, Run> runs_;
  std::set<Index> dropped_ids_;
  Index next_id_ = 0;
  Index first_unasked_id_ = 0;
};

}  // namespace artesian::detail
