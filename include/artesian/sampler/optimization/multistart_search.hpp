#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/sampler/evaluation_cost.hpp>
#include <artesian/sampler/optimization/hill_valley.hpp>
#include <artesian/sampler/optimization/mode_search.hpp>

namespace artesian::detail {

/// The warm start: one batch of optimizers, and then further starts until they find no new mode or
/// the runs that the model's cost allows are spent. Only a start that fails the hill-valley test is
/// optimized.
class MultistartSearch {
 public:
  static constexpr Index optimizer_count = 16;

  /// Spends at most about `budget` runs of `level`.
  MultistartSearch(const Target& target, Index level, std::uint64_t seed, Index budget)
      : target_{&target},
        level_{level},
        seed_{seed},
        budget_{budget},
        batch_{target, level, seed, optimizer_count, budget},
        counts_(to_size(optimizer_count)) {}

  bool finished() const { return phase_ == Phase::optimization && batch_.finished(); }
  const ModeSearch& modes() const { return batch_; }

  /// Frees the model's outputs at the modes, once the search has finished.
  void discard_outputs() {
    batch_.discard_outputs();
    highest_.clear();
  }

  SamplerTask make_task(Index index) {
    SamplerTask task = phase_ == Phase::screening    ? screen_starts(index)
                       : phase_ == Phase::refinement ? refine_mode(index)
                                                     : batch_.make_task(index, *target_);
    for (std::span<Evaluation> requests = task.next(); !requests.empty(); requests = task.next()) {
      at(counts_, index).run_count += std::ranges::count_if(requests, &Evaluation::runs_model);
      co_yield requests;
    }
  }

  /// Returns the runs of the round.
  Index synchronize() {
    const Index previous_run_count = run_count_;
    for (TaskCounts& counts : counts_) {
      run_count_ += std::exchange(counts.run_count, 0);
      start_count_ += std::exchange(counts.start_count, 0);
    }
    const Phase phase = std::exchange(phase_, Phase::optimization);
    if (phase == Phase::optimization) batch_.synchronize();
    if (batch_.finished() && phase == Phase::optimization && needs_refinement()) {
      phase_ = Phase::refinement;
      highest_.assign(1, batch_.find_highest());
    } else if (batch_.finished()) {
      plan_batch();
    }
    return run_count_ - previous_run_count;
  }

  /// What the search may have missed. Empty if its starts were not from the prior.
  std::string describe() const {
    if (start_count_ == 0 || !target_->training_points.empty()) return {};
    constexpr double miss_probability = 0.05;
    const double detected_count =
        std::lerp(static_cast<double>(optimizer_count), static_cast<double>(start_count_),
                  detection_probability);
    const double fraction = 1 - std::pow(miss_probability, 1 / detected_count);
    return concat("The search for modes tried ", start_count_,
                  " starts. It could have missed a mode whose basin holds under ",
                  std::setprecision(2), 100 * fraction, " % of the prior.");
  }

  /// A checkpoint without the second section ends the search after its first batch.
  void serialize(StateArchive& archive) {
    const bool has_section =
        archive.optional_section("further_starts", 1, [&](StateArchive& fields) {
          Index retained_count = std::ssize(batch_.retained_modes());
          fields("retained_count", retained_count);
          if (retained_count < 0 || retained_count > ModeSearch::max_mode_count)
            fields.throw_error("its count of modes is invalid");
          batch_.set_retained_count(retained_count);
          fields("phase", phase_);
          fields("batch_index", batch_index_);
          fields("run_count", run_count_);
          fields("first_batch_run_count", first_batch_run_count_);
          fields("start_count", start_count_);
          fields("start_count_at_discovery", start_count_at_discovery_);
          fields("screening_task_count", screening_task_count_);
          fields("starts_per_task", starts_per_task_);
        });
    if (!has_section) run_count_ = budget_;
    archive.section("warm_start_search", 1,
                    [&](StateArchive& fields) { fields.borrow("search", batch_); });
    highest_.assign(1, batch_.find_highest());
  }

 private:
  enum class Phase { optimization, refinement, screening };

  // Without a new mode. A basin of 1.3 % of the prior is then missed once in a hundred times.
  static constexpr Index sufficient_start_count = 700;
  static constexpr Index max_effort = 12;  // Many modes need up to this multiple in all.
  // The hill-valley test passes a start whose probes land higher, on another mode's slope.
  static constexpr double detection_probability = 0.5;
  // The further runs are limited by their assumed time, and to about a third of a short
  // calibration.
  static constexpr double max_further_seconds = 2;
  static constexpr Index base_further_runs = 4000;
  static constexpr Index further_runs_per_coordinate = 400;

  struct alignas(64) TaskCounts {
    Index run_count = 0;
    Index start_count = 0;
  };

  Index count_remaining_runs(Index effort) const {
    const double affordable = std::min(
        max_further_seconds / estimate_evaluation_seconds(*target_, level_),
        static_cast<double>(effort * (base_further_runs +
                                      further_runs_per_coordinate * target_->prior.dimension())));
    return std::min(budget_, first_batch_run_count_ + static_cast<Index>(affordable)) - run_count_;
  }

  void plan_batch() {
    if (batch_index_ == 0) {
      start_count_ = optimizer_count;
      first_batch_run_count_ = run_count_;
    }
    const Index mode_count = std::ssize(batch_.find_distinct_modes());
    if (batch_index_ > 0 && mode_count > std::ssize(batch_.retained_modes()))
      start_count_at_discovery_ = start_count_;
    constexpr double min_separation = 10;  // Optimizers of one mode can stop a few sds apart.
    const Index distant_count = std::ssize(batch_.find_distinct_modes(min_separation));
    // The more modes there are, the more are missed, and the smaller their basins.
    const Index further_count = distant_count - 1;
    const Index effort =
        std::clamp<Index>(further_count * further_count * further_count, 1, max_effort);
    const Index missing_count = std::max(start_count_at_discovery_ + sufficient_start_count,
                                         effort * sufficient_start_count) -
                                start_count_;
    const Index remaining_runs = count_remaining_runs(effort);
    // Each task may end in an optimization, which costs as much as one of the first batch.
    const Index task_runs = first_batch_run_count_ / optimizer_count + hill_valley_run_count;
    const Index task_count = std::min(optimizer_count, remaining_runs / task_runs);
    const bool has_budget =
        budget_ - run_count_ >= 2 * ModeSearch::count_runs_per_round(*target_, optimizer_count);
    if (mode_count == 0 || missing_count <= 0 || task_count <= 0 || !has_budget) return;
    phase_ = Phase::screening;
    screening_task_count_ = task_count;
    starts_per_task_ =
        std::min(missing_count + task_count - 1, remaining_runs / hill_valley_run_count) /
        task_count;
    batch_.begin_batch(*target_, ++batch_index_, budget_ - run_count_ - remaining_runs / 2);
  }

  bool needs_refinement() const {
    const Index dimension = target_->prior.dimension();
    const Index max_runs =
        optimizer_count * ModeSearch::max_newton_steps * (dimension + 3) * (dimension + 3) / 2;
    return !target_->gaussian && batch_.find_highest().has_started() &&
           run_count_ + max_runs <= budget_;
  }

  // A coordinate search stalls short of a correlated mode, where no mode jump could reach it. The
  // batch gives Newton steps only to the highest; here those beyond a valley take them too.
  SamplerTask refine_mode(Index index) {
    LocalOptimizer& optimizer = batch_.get_optimizer(index);
    if (!optimizer.has_started() || optimizer.has_correlations()) co_return;
    std::optional<Evaluation> start;
    co_yield test_hill_valley(*target_, level_, optimizer.best().point,
                              batch_index_ == 0 ? highest_ : batch_.retained_modes(), start);
    double previous = -infinity;
    for (Index step = 0;
         start && step < ModeSearch::max_newton_steps && optimizer.log_density() > previous + 1;
         ++step) {
      previous = optimizer.log_density();
      co_yield optimizer.take_newton_step(*target_);
    }
  }

  SamplerTask screen_starts(Index index) {
    Random random{seed_, "starts", batch_index_ * optimizer_count + index};
    std::optional<Evaluation> start;
    for (Index& count = at(counts_, index).start_count;
         index < screening_task_count_ && count < starts_per_task_ && !start; ++count)
      co_yield test_hill_valley(*target_, level_, target_->draw_initial_point(random),
                                batch_.retained_modes(), start);
    LocalOptimizer& optimizer = batch_.get_optimizer(index);
    if (start) {
      optimizer.start_from(*target_, std::move(*start));
    } else {
      optimizer.mark_converged();
    }
  }

  const Target* target_;
  Index level_;
  std::uint64_t seed_;
  Index budget_;
  ModeSearch batch_;
  Phase phase_ = Phase::optimization;
  std::vector<LocalOptimizer> highest_;  // A copy of the highest mode, which the tasks can share.
  Index batch_index_ = 0;
  Index run_count_ = 0;
  Index first_batch_run_count_ = 0;
  Index start_count_ = 0;
  Index start_count_at_discovery_ = 0;  // When the last new mode was found.
  Index screening_task_count_ = 0;
  Index starts_per_task_ = 0;
  std::vector<TaskCounts> counts_;  // Of this round.
};

}  // namespace artesian::detail
