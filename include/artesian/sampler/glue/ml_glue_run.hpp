#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <artesian/sampler/glue/hierarchy.hpp>
#include <artesian/sampler/glue/published_screening.hpp>
#include <artesian/sampler/glue/ranked_screening.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// Runs the tuning samples, corrects the bias, and then delegates to a screening rule.
class MlGlueRun {
 public:
  MlGlueRun(const Target& target, const GlueOptions& glue, const ScreeningOptions& options,
            std::uint64_t seed)
      : levels_{target.levels},
        options_{options},
        seed_{seed},
        queue_{target, glue, seed},
        tuning_{get_tuning_count(glue, options), std::ssize(levels_)} {
    const std::size_t threshold_count = options.thresholds.size();
    check_option(threshold_count == 0 || threshold_count == levels_.size(),
                 "the number of thresholds", threshold_count,
                 concat(levels_.size(), ", one for each level"));
    for (Index sample_index = 0; sample_index < tuning_.size(); ++sample_index) {
      for (Index level = 0; level <= queue_.finest_level(); ++level)
        queue_.add({.sample_index = sample_index,
                    .level = level,
                    .audit = true,
                    .keep_outputs = estimates_bias(level)});
    }
    enqueue_tasks();
  }

  Index task_count() const { return queue_.task_count(); }
  SamplerTask make_task(Index task_index) { return queue_.make_task(task_index); }
  bool finished() const { return task_count() == 0; }

  void synchronize(const ExecutorRef& /*executor*/) {
    for (SampleTask& task : queue_.end_round()) {
      if (screening_) {
        std::visit([&](auto& screening) { screening.add_result(task); }, *screening_);
      } else {
        tuning_.add_result(std::move(task));
      }
    }
    enqueue_tasks();
    if (!finished()) return;
    queue_.require_behavioural(
        is_published_rule() ? "; the published rule may have lost them on a coarse level" : "");
  }

  Status status() const {
    if (!screening_) return {.phase = "tuning"};
    const Index started_count = std::visit(
        [](const auto& screening) { return screening.get_started_sample_count(); }, *screening_);
    const double fraction =
        static_cast<double>(started_count) / static_cast<double>(queue_.options().samples);
    // The number of promotions is not known in advance.
    if (fraction == 1 && !finished()) return {.phase = "moving up"};
    return {.phase = "screening", .share_done = fraction};
  }

  Draws draws() const {
    MlGlueReport report;
    const auto get_sample_count = [&](const auto& screening) {
      return screening.get_ranked_sample_count(queue_);
    };
    Draws result = queue_.make_draws(
        screening_ ? std::visit(get_sample_count, *screening_) : queue_.levels().back().runs,
        report);
    report.levels = queue_.levels();
    report.levels.back().threshold = report.threshold;
    report.cost_fraction = compute_cost_fraction();
    if (screening_) result.notes.push_back(diagnose_hierarchy(tuning_, report));
    if (finished() && screening_) {
      std::visit([&](const auto& screening) { screening.complete_report(report, result.notes); },
                 *screening_);
      add_screening_notes(report, result.notes);
    } else {
      result.notes.emplace_back("Screening has not ended, so better samples may be missing.");
    }
    result.details = std::move(report);
    return result;
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the sampler", "MlGlue");
    archive.require_unchanged("rule", options_.rule);
    archive.require_unchanged("tuning", options_.tuning);
    archive.require_unchanged("correct_bias", options_.correct_bias);
    archive.require_unchanged("audit", options_.audit);
    archive.require_unchanged("patience", options_.patience);
    archive.require_unchanged("the number of thresholds", options_.thresholds.size());
    for (const double threshold : options_.thresholds)
      archive.require_unchanged("a threshold", threshold);
    archive.section("state", 1, [&](StateArchive& fields) {
      bool is_screening = screening_.has_value();
      fields("queue", queue_);
      fields("tuning_samples", tuning_);
      fields("is_tuned", is_tuned_);
      fields("is_bias_unknown", is_bias_unknown_);
      fields("is_screening", is_screening);
      if (is_screening && !screening_) begin_screening();
      if (screening_)
        std::visit([&](auto& screening) { fields("screening", screening); }, *screening_);
    });
  }

 private:
  static Index get_tuning_count(const GlueOptions& glue, const ScreeningOptions& options) {
    if (!options.thresholds.empty()) return 0;
    return std::min(glue.samples,
                    options.tuning.value_or(std::clamp<Index>(glue.samples / 100, 100, 2000)));
  }

  bool is_published_rule() const { return options_.rule == ScreeningRule::published; }

  // Whether a level's outputs are kept to estimate its bias.
  bool estimates_bias(Index level) const {
    return options_.correct_bias && levels_.back().output_count > 0 &&
           at(levels_, level).output_count == levels_.back().output_count;
  }

  void begin_screening() {
    if (is_published_rule()) {
      screening_.emplace(PublishedScreening{tuning_, queue_, options_, seed_});
    } else {
      screening_.emplace(RankedScreening{tuning_, queue_.options(), options_, seed_});
    }
  }

  void enqueue_tasks() {
    if (queue_.empty() && !std::exchange(is_tuned_, true)) correct_bias();
    if (queue_.empty() && !screening_) begin_screening();
    if (screening_)
      std::visit([&](auto& screening) { screening.enqueue_tasks(queue_); }, *screening_);
    queue_.begin_round();
  }

  // The published rule uses the samples that pass on every level; a large bias leaves none.
  void correct_bias() {
    if (tuning_.size() == 0) return;
    const double fraction = tuning_.get_behavioural_fraction(queue_.options());
    const double widened_fraction =
        std::max(fraction, min_behavioural_tuning_count / static_cast<double>(tuning_.size()));
    const std::vector<Index> selected =
        is_published_rule() ? tuning_.select_best(fraction, 0)
                            : tuning_.select_best(widened_fraction, queue_.finest_level());
    for (Index level = 0; level < queue_.finest_level(); ++level)
      is_bias_unknown_ |= estimates_bias(level) && selected.empty();
    tuning_.correct_bias(selected, queue_);
  }

  double compute_cost_fraction() const {
    double cost = 0;
    for (std::size_t level = 0; level < levels_.size(); ++level)
      cost += static_cast<double>(queue_.levels()[level].runs) * levels_[level].cost;
    return cost / (static_cast<double>(queue_.options().samples) * levels_.back().cost);
  }

  void add_screening_notes(const MlGlueReport& report, std::vector<std::string>& notes) const {
    if (queue_.finest_level() == 0) return;
    if (is_bias_unknown_)
      notes.emplace_back("No tuning sample passed on every level to show a bias.");
    for (Index level = 0; level < queue_.finest_level(); ++level) {
      const Index failures = at(report.levels, level).failures;
      if (failures == 0) continue;
      notes.push_back(concat("Level ", level, " failed for ", failures, " samples, which ",
                             is_published_rule()
                                 ? "were rejected though the finest level may run them."
                                 : "were promoted unscreened."));
    }
    constexpr double max_acceptable_loss = 0.05;
    const auto to_percent = [](double fraction) { return std::round(1000 * fraction) / 10; };
    notes.push_back(concat("Coarse levels rejected ", report.rejects, " samples. An audit of ",
                           report.audited, " found ", report.false_rejects, " to be behavioural."));
    notes.push_back(std::isnan(report.estimated_loss)
                        ? "The fraction of GLUE's behavioural samples that is lost is unknown."
                        : concat(report.estimated_loss > max_acceptable_loss ? warning_prefix : "",
                                 "An estimated ", to_percent(report.estimated_loss),
                                 " % of GLUE's behavioural samples are lost, at ",
                                 to_percent(report.cost_fraction), " % of its declared cost."));
  }

  std::vector<LevelInfo> levels_;
  ScreeningOptions options_;
  std::uint64_t seed_;
  SampleQueue queue_;
  TuningSamples tuning_;
  bool is_tuned_ = false;
  bool is_bias_unknown_ = false;
  std::optional<std::variant<RankedScreening, PublishedScreening>> screening_;
};

}  // namespace artesian::detail
