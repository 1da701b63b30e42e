#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include <artesian/sampler/glue/sample_queue.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// The samples that ran on one level, in descending order of log-likelihood. It drops the worst
/// beyond its capacity.
///
/// Failures sort first and have no rank, since they carry no information about the sample.
class Ranking {
 public:
  using IndexSet = std::unordered_set<Index>;

  struct Entry {
    double log_likelihood;
    Index sample_index;
    bool audit;
    bool is_promoted;

    void serialize(StateArchive& archive) {
      archive("log_likelihood", log_likelihood);
      archive("sample_index", sample_index);
      archive("audit", audit);
      archive("is_promoted", is_promoted);
    }
  };

  explicit Ranking(Index capacity) : capacity_{capacity} {}

  void add(const SampleTask& task) {
    const double log_likelihood = std::fmin(task.log_likelihood, infinity);  // Infinity for NaN.
    if (truncation_threshold_ && log_likelihood <= *truncation_threshold_) return;
    entries_.push_back({log_likelihood, task.sample_index, task.audit, task.audit});
    if (size() < 2 * capacity_) return;
    std::nth_element(entries_.begin(), entries_.begin() + capacity_, entries_.end(), IsBetter{});
    const double threshold = at(entries_, capacity_).log_likelihood;
    std::erase_if(entries_,
                  [threshold](const Entry& entry) { return entry.log_likelihood <= threshold; });
    truncation_threshold_ = threshold;
    sorted_count_ = 0;
  }

  /// Call after `add` and before any of the functions below.
  void sort() {
    const auto middle = entries_.begin() + sorted_count_;
    std::sort(middle, entries_.end(), IsBetter{});
    std::inplace_merge(entries_.begin(), middle, entries_.end(), IsBetter{});
    sorted_count_ = size();
  }

  Index size() const { return std::ssize(entries_); }
  bool is_truncated() const { return truncation_threshold_.has_value(); }
  const Entry& operator[](Index index) const { return at(entries_, index); }

  /// The best `count` samples, any that tie with them and any that reach `threshold`. Empty if
  /// fewer have a positive likelihood, or if some of them were dropped.
  std::optional<IndexSet> find_best(Index count, double threshold) const {
    const Index last = failure_count() + count - 1;
    if (last >= size() || (*this)[last].log_likelihood == -infinity) return std::nullopt;
    const Index end =
        count_at_least(std::min((*this)[last].log_likelihood, std::max(threshold, lowest)));
    if (end == size() && is_truncated()) return std::nullopt;
    IndexSet sample_indices;
    for (Index index = failure_count(); index < end; ++index)
      sample_indices.insert((*this)[index].sample_index);
    return sample_indices;
  }

  /// The ranks of these samples, ascending from 1. Empty if one of them was dropped.
  std::optional<std::vector<double>> find_ranks(const IndexSet& sample_indices) const {
    std::vector<double> result;
    const Index unranked_count = failure_count();
    std::size_t found_count = 0;
    for (Index index = 0; index < size() && found_count < sample_indices.size(); ++index) {
      if (!sample_indices.contains((*this)[index].sample_index)) continue;
      ++found_count;
      if (index >= unranked_count)
        result.push_back(static_cast<double>(index - unranked_count + 1));
    }
    if (found_count < sample_indices.size()) return std::nullopt;
    return result;
  }

  /// The number of entries down to this rank, with those that tie there.
  Index count_to_rank(double rank) const {
    const Index count = failure_count() + static_cast<Index>(rank);
    return count >= size() ? size() : count_at_least((*this)[count - 1].log_likelihood);
  }

  Index failure_count() const { return count_at_least(infinity); }

  /// Queues up to `max_count` of the first `candidate_count` entries for `next_level`, and returns
  /// how many.
  Index promote(Index candidate_count, Index max_count, Index next_level, SampleQueue& queue) {
    Index count = 0;
    for (Index index = 0; index < candidate_count && count < max_count; ++index) {
      Entry& entry = at(entries_, index);
      if (std::exchange(entry.is_promoted, true)) continue;
      queue.add({.sample_index = entry.sample_index, .level = next_level});
      ++count;
    }
    return count;
  }

  void serialize(StateArchive& archive) {
    archive("entries", entries_);
    archive("sorted_count", sorted_count_);
    archive("truncation_threshold", truncation_threshold_);
  }

 private:
  static constexpr double lowest = std::numeric_limits<double>::lowest();

  struct IsBetter {
    bool operator()(const Entry& a, const Entry& b) const {
      return a.log_likelihood != b.log_likelihood ? a.log_likelihood > b.log_likelihood
                                                  : a.sample_index < b.sample_index;
    }
  };

  Index count_at_least(double log_likelihood) const {
    const auto reaches = [log_likelihood](const Entry& entry) {
      return entry.log_likelihood >= log_likelihood;
    };
    return std::partition_point(entries_.begin(), entries_.end(), reaches) - entries_.begin();
  }

  Index capacity_;
  std::vector<Entry> entries_;
  Index sorted_count_ = 0;
  std::optional<double> truncation_threshold_;  // The highest log-likelihood that was dropped.
};

}  // namespace artesian::detail
