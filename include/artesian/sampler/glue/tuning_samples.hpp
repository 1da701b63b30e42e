#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/glue/sample_queue.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// Thresholds and biases from fewer behavioural tuning samples than this are unreliable.
inline constexpr double min_behavioural_tuning_count = 10;

/// The first samples of MLGLUE, which run on every level.
class TuningSamples {
 public:
  TuningSamples(Index sample_count, Index level_count)
      : level_count_{level_count}, tasks_(to_size(sample_count * level_count)) {}

  Index size() const { return std::ssize(tasks_) / level_count_; }
  Index level_count() const { return level_count_; }
  const std::vector<SampleTask>& tasks() const { return tasks_; }

  void add_result(SampleTask task) {
    const Index index = task.sample_index * level_count_ + task.level;
    at(tasks_, index) = std::move(task);
  }

  double get_log_likelihood(Index sample_index, Index level) const {
    return get_task(sample_index, level).log_likelihood;
  }

  /// The samples that failed on no level.
  std::vector<Index> get_complete_samples() const {
    std::vector<Index> sample_indices;
    for (Index sample_index = 0; sample_index < size(); ++sample_index) {
      bool succeeded = true;
      for (Index level = 0; level < level_count_; ++level)
        succeeded &= !std::isnan(get_log_likelihood(sample_index, level));
      if (succeeded) sample_indices.push_back(sample_index);
    }
    return sample_indices;
  }

  std::vector<double> get_log_likelihoods(Index level,
                                          const std::vector<Index>& sample_indices) const {
    std::vector<double> result;
    result.reserve(sample_indices.size());
    for (const Index sample_index : sample_indices)
      result.push_back(get_log_likelihood(sample_index, level));
    return result;
  }

  /// The interpolated log-likelihood that `fraction` of the complete samples reach.
  double compute_threshold(Index level, double fraction) const {
    std::vector<double> sorted = get_log_likelihoods(level, get_complete_samples());
    if (sorted.empty()) return -infinity;
    sort_values(sorted);
    return compute_quantile(sorted, std::max(1 - fraction, 0.0));
  }

  /// The fraction of the complete samples that is behavioural.
  double get_behavioural_fraction(const GlueOptions& options) const {
    if (!options.threshold) return options.get_best_fraction();
    const std::vector<Index> sample_indices = get_complete_samples();
    double count = 0;
    for (const double x : get_log_likelihoods(level_count_ - 1, sample_indices)) {
      if (x > -infinity && x >= *options.threshold) ++count;
    }
    return count / std::max(static_cast<double>(sample_indices.size()), 1.0);
  }

  /// The complete samples that are in the best `fraction` on `first_level` and every finer one.
  std::vector<Index> select_best(double fraction, Index first_level) const {
    std::vector<Index> sample_indices = get_complete_samples();
    for (Index level = first_level; level < level_count_; ++level) {
      const double threshold = compute_threshold(level, fraction);
      std::erase_if(sample_indices, [&](Index sample_index) {
        return get_log_likelihood(sample_index, level) < threshold;
      });
    }
    return sample_indices;
  }

  /// Sets the bias of each coarse level that kept its outputs to their mean difference from the
  /// finest level's, over the `selected` samples. Then queues those outputs for a new likelihood
  /// evaluation.
  void correct_bias(const std::vector<Index>& selected, SampleQueue& queue) {
    for (Index level = 0; level + 1 < level_count_ && !selected.empty(); ++level) {
      if (!get_task(0, level).keep_outputs) continue;
      Vector bias = get_task(selected.front(), level).outputs;
      for (Index row = 0; row < bias.size(); ++row) {
        double sum = 0;
        for (const Index sample_index : selected)
          sum += get_task(sample_index, level_count_ - 1).outputs[row] -
                 get_task(sample_index, level).outputs[row];
        bias[row] = sum / static_cast<double>(selected.size());
      }
      queue.set_bias(level, bias);
      for (SampleTask& task : tasks_) {
        if (task.level != level || std::isnan(task.log_likelihood)) continue;
        queue.add({.sample_index = task.sample_index,
                   .level = level,
                   .audit = true,
                   .likelihood_only = true,
                   .outputs = std::move(task.outputs)});
      }
    }
    for (SampleTask& task : tasks_) task.outputs = Vector{};
  }

  void serialize(StateArchive& archive) { archive("tasks", tasks_); }

 private:
  const SampleTask& get_task(Index sample_index, Index level) const {
    return at(tasks_, sample_index * level_count_ + level);
  }

  Index level_count_;
  std::vector<SampleTask> tasks_;
};

}  // namespace artesian::detail
