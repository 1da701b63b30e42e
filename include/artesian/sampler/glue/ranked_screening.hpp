#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <artesian/sampler/glue/ranking.hpp>
#include <artesian/sampler/glue/tuning_samples.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// The default rule of MLGLUE.
///
/// All samples run on the coarsest level, and a random audit subset on every level. Each level then
/// promotes samples in order of log-likelihood, until a long run of them contains no *hit*: one of
/// the best samples on the reference level. An audited hit therefore promotes all that rank before
/// it. The reference level starts at level 1, so that cheap runs determine the order of expensive
/// ones.
class RankedScreening {
 public:
  RankedScreening(const TuningSamples& tuning, const GlueOptions& glue,
                  const ScreeningOptions& options, std::uint64_t seed)
      : audit_probability_{options.audit},
        run_length_factor_{options.patience},
        min_hit_count_{glue.threshold
                           ? min_run_length
                           : std::max(min_run_length,
                                      count_best_samples(glue.samples, glue.get_best_fraction()))},
        threshold_{glue.threshold.value_or(infinity)},
        capacity_{
            std::max(min_capacity,
                     capacity_per_hit *
                         count_best_samples(glue.samples, tuning.get_behavioural_fraction(glue)))},
        random_{seed, "glue audit"},
        rankings_(to_size(tuning.level_count()), Ranking{capacity_}),
        next_sample_index_{tuning.size()} {
    for (const SampleTask& task : tuning.tasks()) add_result(task);
  }

  /// The number of samples that have been queued for the cheapest level in use.
  Index get_started_sample_count() const { return next_sample_index_; }

  /// The number of samples from which the finest level's runs so far were selected.
  Index get_ranked_sample_count(const SampleQueue& queue) const {
    return reference_level_ >= finest_level() && next_sample_index_ == queue.options().samples &&
                   is_promoting_
               ? next_sample_index_
               : audit_count_;
  }

  void add_result(const SampleTask& task) {
    if (task.level == finest_level() && task.audit) ++audit_count_;
    if (coarsest_level_ == finest_level()) return;
    SampleTask entry{.sample_index = task.sample_index,
                     .audit = task.audit,
                     .log_likelihood = task.log_likelihood};
    if (task.level == finest_level() && std::isnan(entry.log_likelihood))
      entry.log_likelihood = -infinity;
    at(rankings_, task.level).add(entry);
  }

  /// Queues nothing once screening is complete.
  void enqueue_tasks(SampleQueue& queue) {
    enqueue_new_samples(queue);
    while (queue.empty() && reference_level_ <= finest_level()) {
      is_promoting_ = true;
      for (Ranking& ranking : rankings_) ranking.sort();
      if (!promote_next_batch(queue)) ++reference_level_;
      enqueue_new_samples(queue);
    }
  }

  /// For a finished run, whose behavioural samples are in the report.
  void complete_report(MlGlueReport& report, std::vector<std::string>& notes) const {
    const auto hits = at(rankings_, finest_level()).find_best(min_hit_count_, threshold_);
    const Ranking::IndexSet behavioural(report.sample_indices.begin(), report.sample_indices.end());
    std::unordered_map<Index, Index> pass_counts;  // For each audited sample, the levels passed.
    double lost_count = 0;
    Index passed_count = coarsest_level_ == finest_level() ? audit_count_ : 0;
    for (Index level = coarsest_level_; level < finest_level(); ++level) {
      const Ranking& ranking = at(rankings_, level);
      const Index count = count_candidates(ranking, hits);
      if (count > 0) at(report.levels, level).threshold = ranking[count - 1].log_likelihood;
      if (count < ranking.size()) lost_count += estimate_tail_count(ranking, behavioural, count);
      for (Index index = 0; index < count; ++index) {
        if (ranking[index].audit &&
            ++pass_counts[ranking[index].sample_index] == finest_level() - coarsest_level_)
          ++passed_count;
      }
    }
    report.audited = audit_count_ - passed_count;
    report.rejects = coarsest_level_ == finest_level()
                         ? 0
                         : next_sample_index_ - finest_promotion_count_ - passed_count;
    report.estimated_loss = lost_count / (lost_count + static_cast<double>(behavioural.size()));
    if (coarsest_level_ > 0) {
      notes.push_back(
          concat("More samples needed promotion than a ranking holds, so all ran again ",
                 "from level ", coarsest_level_, "."));
    }
  }

  void serialize(StateArchive& archive) {
    archive("random", random_);
    archive("rankings", rankings_);
    archive("next_sample_index", next_sample_index_);
    archive("coarsest_level", coarsest_level_);
    archive("reference_level", reference_level_);
    archive("is_promoting", is_promoting_);
    archive("audit_count", audit_count_);
    archive("finest_promotion_count", finest_promotion_count_);
  }

 private:
  /// The minimum run of misses, and the minimum number of hits for assessing a level.
  static constexpr Index min_run_length = 50;

  // A ranking holds this multiple of the expected behavioural count, which bounds its memory.
  static constexpr Index capacity_per_hit = 32;
  static constexpr Index min_capacity = Index{1} << 16;

  /// The number of order statistics in Hill's estimator.
  static constexpr Index max_tail_size = 20;

  Index finest_level() const { return std::ssize(rankings_) - 1; }

  void enqueue_new_samples(SampleQueue& queue) {
    for (; next_sample_index_ < queue.options().samples && queue.has_capacity();
         ++next_sample_index_) {
      const bool audit =
          coarsest_level_ == finest_level() || random_.uniform() < audit_probability_;
      for (Index level = coarsest_level_; level <= (audit ? finest_level() : coarsest_level_);
           ++level)
        queue.add({.sample_index = next_sample_index_, .level = level, .audit = audit});
    }
  }

  // The number of a level's leading entries that must be promoted.
  Index count_candidates(const Ranking& ranking,
                         const std::optional<Ranking::IndexSet>& hits) const {
    const auto ranks = hits ? ranking.find_ranks(*hits) : std::nullopt;
    if (!ranks) return ranking.size();
    const double last_hit_rank = ranks->empty() ? 0 : ranks->back();
    return ranking.count_to_rank(
        last_hit_rank + std::max<double>(min_run_length, run_length_factor_ * last_hit_rank));
  }

  // Promotes from the finest level that has candidates, since its results may show that the coarser
  // ones need no promotion. Returns false if no level has any.
  bool promote_next_batch(SampleQueue& queue) {
    const auto hits = at(rankings_, reference_level_).find_best(min_hit_count_, threshold_);
    for (Index level = reference_level_ - 1; level >= coarsest_level_; --level) {
      Ranking& ranking = at(rankings_, level);
      const Index candidate_count = count_candidates(ranking, hits);
      const Index batch_size = std::max(min_hit_count_, at(rankings_, level + 1).size() / 4);
      const Index promoted_count = ranking.promote(candidate_count, batch_size, level + 1, queue);
      if (level + 1 == finest_level()) finest_promotion_count_ += promoted_count;
      if (promoted_count > 0) return true;
      if (candidate_count == ranking.size() && ranking.is_truncated()) {
        drop_coarsest_level(queue);
        return true;
      }
    }
    return false;
  }

  // Dropped samples need promotion, so the coarsest level rejects too few to be useful.
  void drop_coarsest_level(SampleQueue& queue) {
    reference_level_ = ++coarsest_level_ + 1;
    next_sample_index_ = audit_count_ = finest_promotion_count_ = 0;
    is_promoting_ = false;
    rankings_.assign(rankings_.size(), Ranking{capacity_});
    queue.get_behavioural_set() = BehaviouralSet{queue.options()};
  }

  // The number of behavioural samples expected past the first `count` entries. The audit found none
  // there, so this extends the worst ranks of the others by a power law (Hill's estimator).
  static double estimate_tail_count(const Ranking& ranking, const Ranking::IndexSet& behavioural,
                                    Index count) {
    const auto ranks = ranking.find_ranks(behavioural).value_or(std::vector<double>{});
    const Index tail_size = std::min<Index>(std::ssize(ranks) - 1, max_tail_size);
    if (tail_size < 1) return 0;
    const double tail_start = ranks.end()[-tail_size - 1];
    double log_excess_sum = 0;
    for (Index i = 1; i <= tail_size; ++i) log_excess_sum += std::log(ranks.end()[-i] / tail_start);
    const auto size = static_cast<double>(tail_size);
    return size * std::pow(tail_start / static_cast<double>(count - ranking.failure_count()),
                           size / log_excess_sum);
  }

  double audit_probability_;
  double run_length_factor_;
  Index min_hit_count_;
  double threshold_;
  Index capacity_;
  Random random_;
  std::vector<Ranking> rankings_;
  Index next_sample_index_;
  Index coarsest_level_ = 0;
  Index reference_level_ = 1;
  bool is_promoting_ = false;
  Index audit_count_ = 0;  // Includes the tuning samples.
  Index finest_promotion_count_ = 0;
};

}  // namespace artesian::detail
