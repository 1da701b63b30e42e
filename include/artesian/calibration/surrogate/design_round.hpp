#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/exploration.hpp>

namespace artesian::detail {

/// What a sequential design carries from one round to the next, beside its runs.
struct DesignProgress {
  Index round_count = 0;
  Exploration exploration = {};
  bool may_hide_mode = false;
  /// The runs leave open where in the posterior the model fails.
  bool has_uncertain_failures = false;
  std::vector<Vector> posterior_points = {};

  void serialize(StateArchive& archive) {
    archive("round_count", round_count);
    archive("exploration", exploration);
    archive("may_hide_mode", may_hide_mode);
    archive("has_uncertain_failures", has_uncertain_failures);
    archive("posterior_points", posterior_points);
  }
};

struct PlannedRun {
  Vector point;
  Vector prediction = {};  ///< The emulator's outputs, if the run is exploratory.
};

/// Chooses the runs of one round of a sequential design.
class DesignRound {
 public:
  /// Samples the emulator and updates `progress`. `planned` has the inputs of all runs so far,
  /// finished or not. `assessment` must outlive it.
  DesignRound(DesignAssessment& assessment, DesignProgress& progress, Matrix planned,
              Index batch_size)
      : assessment_{&assessment},
        planned_{std::move(planned)},
        batch_size_{batch_size},
        bound_{assessment.sample_posterior(progress.posterior_points, batch_size)},
        ambiguous_{assessment.find_ambiguous_points()},
        max_exploration_count_{progress.exploration.count_remaining_runs(assessment)} {
    if (max_exploration_count_ > 0) {
      unresolved_ = assessment.find_unresolved_points();
      optima_ = assessment.find_unresolved_optima();
    }
    progress.posterior_points = assessment.posterior_points();
    progress.may_hide_mode =
        needs_exploration() && !progress.exploration.is_sufficient(assessment.dimension());
    progress.has_uncertain_failures = !ambiguous_.empty();
  }

  /// Whether the emulator is ready to be checked.
  bool is_final() const { return is_accurate() && !needs_exploration(); }

  /// At most the batch size. Once the emulator is accurate, the batch is only filled up with runs
  /// in the posterior if `needs_full_batch`.
  std::vector<PlannedRun> select_runs(bool needs_full_batch) {
    constexpr double max_converging_weight_sd = 3;
    const bool is_only_exploring = is_accurate();
    const Index exploration_count =
        std::min((is_only_exploring ? 4 : 1) * batch_size_ / 5, max_exploration_count_);
    add_exploratory_runs(optima_,
                         unresolved_.empty() ? exploration_count : (exploration_count + 1) / 2);
    add_exploratory_runs(unresolved_, exploration_count - std::ssize(runs_));
    add_uncertain_runs(ambiguous_, batch_size_ / 2, 1);
    if (bound_.weight_sd > max_converging_weight_sd)
      add_uncertain_runs(assessment_->sample_near_best_runs(), count_free_runs() * 3 / 10, 2);
    if (!is_only_exploring || needs_full_batch || runs_.empty())
      add_uncertain_runs(assessment_->tempered_points(), count_free_runs());
    return std::move(runs_);
  }

 private:
  const ErrorField& field() const { return assessment_->fit()->error_field; }
  Index count_free_runs() const { return batch_size_ - std::ssize(runs_); }
  bool needs_exploration() const { return !unresolved_.empty() || !optima_.empty(); }

  // Also if a larger check would pass, and is cheap beside the runs so far.
  bool is_accurate() const {
    constexpr double margin = 1.6;  // Runs lie where the error is large, so they overstate it.
    const bool is_within_limits =
        bound_.is_acceptable(margin) ||
        estimate_comparison_count(bound_.weight_sd, planned_.cols()) <=
            get_affordable_comparison_count(planned_.rows(), planned_.cols());
    return is_within_limits && ambiguous_.empty();
  }

  void add_exploratory_runs(const std::vector<Candidate>& candidates, Index count) {
    const std::vector<Vector> points = select_candidates(candidates, count, planned_, field());
    for (const Vector& point : points) runs_.push_back({point, assessment_->predict(point)});
    planned_ = join_rows(planned_, stack_rows(points, planned_.cols()));
  }

  void add_uncertain_runs(std::span<const Vector> draws, Index count,
                          Index max_pool_ratio = default_pool_ratio) {
    const std::vector<Vector> points =
        select_uncertain_points(draws, count, planned_, field(), max_pool_ratio);
    for (const Vector& point : points) runs_.push_back({point});
    planned_ = join_rows(planned_, stack_rows(points, planned_.cols()));
  }

  DesignAssessment* assessment_;
  Matrix planned_;
  Index batch_size_;
  ErrorBound bound_;
  std::vector<Vector> ambiguous_;
  Index max_exploration_count_;
  std::vector<Candidate> unresolved_;
  std::vector<Candidate> optima_;
  std::vector<PlannedRun> runs_;
};

}  // namespace artesian::detail
