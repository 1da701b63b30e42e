#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/sampler/glue/results.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// One sample on one level.
struct SampleTask {
  Index sample_index = 0;
  Index level = 0;
  bool audit = false;            ///< The sample runs on the finest level regardless of screening.
  double audit_weight = 0;       ///< 1 / the audit probability of a reject; otherwise 0.
  bool keep_outputs = false;     ///< Otherwise only those of behavioural samples outlive the run.
  bool likelihood_only = false;  ///< The outputs are given, and no model runs.
  Vector outputs = {};
  double log_likelihood = not_a_number;  ///< NaN after a failure.

  void serialize(StateArchive& archive) {
    archive("sample_index", sample_index);
    archive("level", level);
    archive("audit", audit);
    archive("audit_weight", audit_weight);
    archive("keep_outputs", keep_outputs);
    archive("likelihood_only", likelihood_only);
    archive("outputs", outputs);
    archive("log_likelihood", log_likelihood);
  }
};

/// The state common to GLUE and MLGLUE: the samples, a queue of tasks that run in rounds, and the
/// behavioural set, which the tasks on the finest level fill.
class SampleQueue {
 public:
  SampleQueue(const Target& target, const GlueOptions& options, std::uint64_t seed)
      : options_{options},
        seed_{seed},
        samples_{target.prior, options, seed},
        behavioural_set_{options},
        levels_(target.levels.size()),
        biases_(target.levels.size()) {}

  const GlueOptions& options() const { return options_; }
  Index finest_level() const { return std::ssize(levels_) - 1; }
  BehaviouralSet& get_behavioural_set() { return behavioural_set_; }
  const BehaviouralSet& get_behavioural_set() const { return behavioural_set_; }

  /// With their runs, failures and biases.
  const std::vector<GlueLevel>& levels() const { return levels_; }

  void set_bias(Index level, const Vector& bias) {
    at(biases_, level).offset = bias;
    at(levels_, level).bias.assign(bias.data(), bias.data() + bias.size());
  }

  void add(SampleTask task) { pending_.push_back(std::move(task)); }
  bool empty() const { return pending_.empty(); }

  /// Whether the next round could take more tasks.
  bool has_capacity() const { return std::ssize(pending_) < get_round_size(); }

  void begin_round() {
    const auto end = pending_.begin() + std::min(get_round_size(), std::ssize(pending_));
    round_.assign(std::make_move_iterator(pending_.begin()), std::make_move_iterator(end));
    pending_.erase(pending_.begin(), end);
    round_failures_.assign(to_size(task_count()), {});
  }

  /// The number of coroutines that share the round. Zero once no `SampleTask` is left.
  Index task_count() const { return std::min<Index>(std::ssize(round_), max_task_count); }

  SamplerTask make_task(Index task_index) {
    Evaluation evaluation;
    const Index size = std::ssize(round_);
    for (Index i = task_index * size / task_count(); i < (task_index + 1) * size / task_count();
         ++i) {
      SampleTask& task = at(round_, i);
      prepare_evaluation(task, evaluation);
      co_yield evaluation;
      if (evaluation.failure.empty()) task.log_likelihood = evaluation.log_likelihood;
      if (task.level == finest_level() && !evaluation.failure.empty())
        at(round_failures_, task_index) = evaluation.failure;
      if (task.keep_outputs ||
          (task.level == finest_level() && behavioural_set_.accepts(task.log_likelihood)))
        task.outputs = evaluation.outputs;
    }
  }

  /// Records the round's results, and returns its tasks.
  std::vector<SampleTask>& end_round() {
    for (SampleTask& task : round_) {
      ++completed_task_count_;
      // An audited reject only measures the loss, and is never kept.
      if (task.level == finest_level() && task.audit_weight == 0) {
        max_log_likelihood_ = std::max(max_log_likelihood_, task.log_likelihood);
        behavioural_set_.add({task.sample_index, task.log_likelihood,
                              task.keep_outputs ? task.outputs : std::move(task.outputs)});
      }
      if (task.likelihood_only) continue;
      ++at(levels_, task.level).runs;
      if (std::isnan(task.log_likelihood)) ++at(levels_, task.level).failures;
    }
    for (const std::string& failure : round_failures_) {
      if (first_failure_.empty()) first_failure_ = failure;
    }
    return round_;
  }

  /// Throws if a finished run has no behavioural sample.
  void require_behavioural(const char* message_suffix = "") const {
    if (!behavioural_set_.select_members(options_.samples).empty()) return;
    const GlueLevel& finest = levels_.back();
    std::string reason = "none has a positive likelihood";
    if (max_log_likelihood_ > -infinity) {
      reason = concat("the best log-likelihood is ", max_log_likelihood_, " and the threshold is ",
                      behavioural_set_.threshold().value_or(-infinity));
    }
    if (finest.failures > 0)
      reason += concat("; ", finest.failures, " failed, for example with: ", first_failure_);
    fail("no sample is behavioural: of ", finest.runs, " runs of the model, ", reason,
         message_suffix);
  }

  /// The best fraction is that of `sample_count` samples. Fills GLUE's part of `report`.
  Draws make_draws(Index sample_count, GlueReport& report) const {
    const BehaviouralSamples members = behavioural_set_.select_members(sample_count);
    Draws result{.chains = {make_weighted_draws(members, samples_)},
                 .weighted = true,
                 .ending = task_count() == 0 ? Ending::complete : Ending::stopped};
    if (members.empty()) {
      result.notes.emplace_back("No sample is behavioural so far.");
      return result;
    }
    const std::vector<Draw>& chain = result.chains.front();
    double min_log_likelihood = infinity;
    for (const auto* member : members) {
      report.sample_indices.push_back(member->sample_index);
      min_log_likelihood = std::min(min_log_likelihood, member->log_likelihood);
    }
    report.threshold = behavioural_set_.threshold().value_or(min_log_likelihood);
    report.bounds = compute_glue_bounds(members, chain, options_.quantiles);
    report.convergence = diagnose_means(chain, samples_.prior(), options_.tolerance, seed_);
    result.draws_with_outputs = select_draws_with_outputs(members, chain, {seed_, "glue forecast"});
    result.notes.push_back(concat(members.size(), " of ", sample_count,
                                  " samples are behavioural, with a log-likelihood of at least ",
                                  report.threshold, "."));
    add_convergence_note(report, options_.tolerance, result);
    return result;
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("samples", options_.samples);
    archive.require_unchanged("design", options_.design);
    archive.require_unchanged("best_share", options_.best_share);
    archive.require_unchanged("threshold", options_.threshold);
    archive("behavioural_set", behavioural_set_);
    archive("biases", biases_);
    archive("pending", pending_);
    archive("round", round_);
    archive("round_failures", round_failures_);
    archive("first_failure", first_failure_);
    archive("completed_task_count", completed_task_count_);
    archive("max_log_likelihood", max_log_likelihood_);
    for (GlueLevel& level : levels_) {
      archive("level_runs", level.runs);
      archive("level_failures", level.failures);
      archive("level_bias", level.bias);
    }
  }

 private:
  static constexpr Index max_task_count = 256;
  static constexpr Index min_round_size = 64;
  static constexpr Index max_round_size = 8192;

  // Small at first, so that a slow model reports progress early; then large, so that a fast one
  // synchronizes rarely.
  Index get_round_size() const {
    return std::clamp<Index>(completed_task_count_ / 8, min_round_size, max_round_size);
  }

  void prepare_evaluation(const SampleTask& task, Evaluation& evaluation) const {
    const BiasCorrection& bias = at(biases_, task.level);
    evaluation.point = samples_.get_point(task.sample_index);
    evaluation.level = task.level;
    evaluation.kind = task.likelihood_only ? Evaluation::Kind::likelihood_only
                                           : Evaluation::Kind::model_and_likelihood;
    evaluation.bias_correction = bias.offset.size() > 0 ? &bias : nullptr;
    if (task.likelihood_only) evaluation.outputs = task.outputs;
  }

  GlueOptions options_;
  std::uint64_t seed_;
  PriorSamples samples_;
  BehaviouralSet behavioural_set_;
  std::vector<GlueLevel> levels_;
  std::vector<BiasCorrection> biases_;
  std::deque<SampleTask> pending_;
  std::vector<SampleTask> round_;
  std::vector<std::string> round_failures_;  // For each coroutine, a reason from the finest level.
  std::string first_failure_;
  Index completed_task_count_ = 0;
  double max_log_likelihood_ = -infinity;
};

}  // namespace artesian::detail
