#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/sampler/glue/options.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// How many of `count` distinct values reach their interpolated (1 - `fraction`) quantile.
inline Index count_best_samples(Index count, double fraction) {
  return 1 + static_cast<Index>(static_cast<double>(count - 1) * fraction * (1 + 1e-14));
}

/// The samples that are behavioural so far. It holds at most about twice their final number.
class BehaviouralSet {
 public:
  struct Member {
    Index sample_index;
    double log_likelihood;
    Vector outputs;

    void serialize(StateArchive& archive) {
      archive("sample_index", sample_index);
      archive("log_likelihood", log_likelihood);
      archive("outputs", outputs);
    }
  };

  explicit BehaviouralSet(const GlueOptions& options)
      : best_fraction_{options.get_best_fraction()},
        sample_count_{options.samples},
        threshold_{options.threshold} {}

  const std::optional<double>& threshold() const { return threshold_; }

  /// Replaces the fraction as the criterion.
  void set_threshold(double threshold) { threshold_ = threshold; }

  bool accepts(double log_likelihood) const {
    return log_likelihood > -infinity && log_likelihood >= threshold_.value_or(pruning_threshold_);
  }

  void add(Member member) {
    if (!accepts(member.log_likelihood)) return;
    members_.push_back(std::move(member));
    if (std::ssize(members_) <
        2 * std::max(count_best_samples(sample_count_, best_fraction_), pruned_size_))
      return;
    pruning_threshold_ = get_min_log_likelihood(sample_count_);
    std::erase_if(members_,
                  [&](const Member& other) { return other.log_likelihood < pruning_threshold_; });
    pruned_size_ = std::ssize(members_);
  }

  /// In order of sample index. The best fraction is that of `sample_count` samples.
  std::vector<const Member*> select_members(Index sample_count) const {
    const double min_log_likelihood = get_min_log_likelihood(sample_count);
    std::vector<const Member*> selected;
    for (const Member& member : members_) {
      if (member.log_likelihood >= min_log_likelihood) selected.push_back(&member);
    }
    std::ranges::sort(selected, {}, &Member::sample_index);
    return selected;
  }

  void serialize(StateArchive& archive) {
    archive("threshold", threshold_);
    archive("pruning_threshold", pruning_threshold_);
    archive("pruned_size", pruned_size_);
    archive("members", members_);
  }

 private:
  double get_min_log_likelihood(Index sample_count) const {
    if (threshold_) return *threshold_;
    const Index target_count = count_best_samples(std::max<Index>(sample_count, 1), best_fraction_);
    if (std::ssize(members_) < target_count) return -infinity;
    std::vector<double> log_likelihoods;
    log_likelihoods.reserve(members_.size());
    for (const Member& member : members_) log_likelihoods.push_back(member.log_likelihood);
    std::nth_element(log_likelihoods.begin(), log_likelihoods.begin() + target_count - 1,
                     log_likelihoods.end(), std::greater{});
    return at(log_likelihoods, target_count - 1);
  }

  double best_fraction_;
  Index sample_count_;
  std::optional<double> threshold_;
  // No lower log-likelihood can be in the final best fraction.
  double pruning_threshold_ = -infinity;
  Index pruned_size_ = 0;
  std::vector<Member> members_;
};

}  // namespace artesian::detail
