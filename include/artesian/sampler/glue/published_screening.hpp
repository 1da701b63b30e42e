#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <artesian/sampler/glue/tuning_samples.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// The rule of Rudolph et al. (2023): a sample is rejected at the first level where it is below the
/// threshold. The audit only estimates the loss, and does not change the result.
class PublishedScreening {
 public:
  PublishedScreening(const TuningSamples& tuning, SampleQueue& queue,
                     const ScreeningOptions& options, std::uint64_t seed)
      : thresholds_{options.thresholds},
        near_miss_thresholds_(to_size(tuning.level_count()), infinity),
        audit_probability_{options.audit},
        random_{seed, "glue audit"},
        next_sample_index_{tuning.size()} {
    const GlueOptions& glue = queue.options();
    if (thresholds_.empty()) {
      const double fraction = tuning.get_behavioural_fraction(glue);
      if (tuning.get_complete_samples().empty())
        fail("no tuning sample ran on every level, so none has a threshold");
      for (Index level = 0; level < tuning.level_count(); ++level) {
        thresholds_.push_back(tuning.compute_threshold(level, fraction));
        at(near_miss_thresholds_, level) =
            tuning.compute_threshold(level, near_miss_factor * fraction);
      }
      thresholds_.back() = glue.threshold.value_or(thresholds_.back());
      behavioural_tuning_count_ =
          fraction * static_cast<double>(tuning.get_complete_samples().size());
      if (!glue.threshold)
        expected_count_ = static_cast<double>(count_best_samples(glue.samples, fraction));
    }
    queue.get_behavioural_set().set_threshold(thresholds_.back());
  }

  Index get_started_sample_count() const { return next_sample_index_; }
  Index get_ranked_sample_count(const SampleQueue& /*queue*/) const { return next_sample_index_; }

  void add_result(const SampleTask& task) {
    const bool passed =
        task.log_likelihood > -infinity && task.log_likelihood >= at(thresholds_, task.level);
    if (task.audit_weight > 0) {
      ++audit_count_;
      if (passed) ++false_reject_count_;
      if (passed) estimated_lost_count_ += task.audit_weight;
    } else if (task.level < finest_level() && passed) {
      follow_up_tasks_.push_back({.sample_index = task.sample_index, .level = task.level + 1});
    } else if (task.level < finest_level()) {
      reject(task);
    }
  }

  void enqueue_tasks(SampleQueue& queue) {
    for (SampleTask& task : std::exchange(follow_up_tasks_, {})) queue.add(std::move(task));
    while (next_sample_index_ < queue.options().samples && queue.has_capacity())
      queue.add({.sample_index = next_sample_index_++});
  }

  void complete_report(MlGlueReport& report, std::vector<std::string>& notes) const {
    for (Index level = 0; level < finest_level(); ++level)
      at(report.levels, level).threshold = at(thresholds_, level);
    report.rejects = reject_count_;
    report.audited = audit_count_;
    report.false_rejects = false_reject_count_;
    // A tuned threshold that is too high loses samples too, which the size of the set shows.
    const auto kept_count = static_cast<double>(report.sample_indices.size());
    const bool has_threshold = thresholds_.back() > -infinity;
    if (audit_count_ > 0 || reject_count_ == 0)
      report.estimated_loss = 1 - kept_count / std::max(kept_count + estimated_lost_count_,
                                                        has_threshold ? expected_count_ : 0);
    if (behavioural_tuning_count_ < min_behavioural_tuning_count) {
      notes.push_back(concat("The thresholds rest on only ", std::lround(behavioural_tuning_count_),
                             " behavioural tuning samples; tune on more."));
    }
  }

  void serialize(StateArchive& archive) {
    archive("random", random_);
    archive("next_sample_index", next_sample_index_);
    archive("follow_up_tasks", follow_up_tasks_);
    archive("reject_count", reject_count_);
    archive("audit_count", audit_count_);
    archive("false_reject_count", false_reject_count_);
    archive("estimated_lost_count", estimated_lost_count_);
  }

 private:
  // Most false rejects are near misses, which are within this multiple of the behavioural fraction,
  // so those are audited more often.
  static constexpr double near_miss_factor = 5;
  static constexpr double near_miss_audit_probability = 0.25;

  Index finest_level() const { return std::ssize(thresholds_) - 1; }

  void reject(const SampleTask& task) {
    ++reject_count_;
    const bool is_near_miss =
        audit_probability_ > 0 && task.log_likelihood > at(near_miss_thresholds_, task.level);
    const double probability = is_near_miss
                                   ? std::max(audit_probability_, near_miss_audit_probability)
                                   : audit_probability_;
    if (random_.uniform() < probability)
      follow_up_tasks_.push_back({.sample_index = task.sample_index,
                                  .level = finest_level(),
                                  .audit_weight = 1 / probability});
  }

  std::vector<double> thresholds_;
  std::vector<double> near_miss_thresholds_;
  double audit_probability_;
  Random random_;
  Index next_sample_index_;
  std::vector<SampleTask> follow_up_tasks_;
  double behavioural_tuning_count_ = infinity;
  double expected_count_ = 0;  // The size of GLUE's behavioural set, if a fraction defines it.
  Index reject_count_ = 0;
  Index audit_count_ = 0;
  Index false_reject_count_ = 0;
  double estimated_lost_count_ = 0;
};

}  // namespace artesian::detail
