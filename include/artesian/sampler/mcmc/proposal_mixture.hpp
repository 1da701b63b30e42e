#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <artesian/sampler/proposals/proposal.hpp>

namespace artesian::detail {

/// The proposals of a kernel, and the probability of each. The choice is independent of the state,
/// which keeps a step reversible.
class ProposalMixture {
 public:
  ProposalMixture(std::vector<std::unique_ptr<Proposal>> proposals, Index chain_count) {
    for (std::unique_ptr<Proposal>& proposal : proposals) entries_.push_back({std::move(proposal)});
    const Vector zeros = Vector::Zero(std::ssize(entries_));
    chain_statistics_.assign(to_size(chain_count), {zeros, zeros});
    update_weights();
  }

  Proposal& get_proposal(Index index) const { return *at(entries_, index).proposal; }

  Index choose(Random& random) const {
    if (entries_.front().probability == 1) return 0;
    double remainder = random.uniform();
    for (Index index = 0; const Entry& entry : entries_) {
      remainder -= entry.probability;
      if (remainder < 0) return index;
      ++index;
    }
    return 0;
  }

  /// Counts a step. `squared_jump` is zero after a rejection.
  void record(Index chain_index, Index proposal_index, double squared_jump) {
    ChainRecord& record = at(chain_statistics_, chain_index);
    record.last_index = proposal_index;
    record.last_squared_jump = squared_jump;
    record.counts[proposal_index] += 1;
    record.squared_jump_sums[proposal_index] += squared_jump;
  }

  /// For a step that delayed acceptance has rejected afterwards.
  void retract_last_jump(Index chain_index) {
    ChainRecord& record = at(chain_statistics_, chain_index);
    record.squared_jump_sums[record.last_index] -= std::exchange(record.last_squared_jump, 0);
  }

  template <std::invocable<Proposal&> Visitor>
  void for_each_proposal(Visitor visit) {
    for (Entry& entry : entries_) visit(*entry.proposal);
  }

  /// Gives most of the time to the most efficient proposals. Each keeps a minimum, so that a change
  /// in its efficiency is noticed.
  void update_weights() {
    for (ChainRecord& record : chain_statistics_) {
      for (Index index = 0; Entry & entry : entries_) {
        entry.count += std::exchange(record.counts[index], 0);
        entry.squared_jump_sum += std::exchange(record.squared_jump_sums[index++], 0);
      }
    }
    for (Entry& entry : entries_) {
      entry.cost = entry.proposal->cost();
      entry.efficiency_factor = entry.proposal->efficiency_factor();
    }
    const double max_efficiency = find_most_efficient().efficiency();
    double total = 0;
    for (Entry& entry : entries_)
      total += entry.probability = compute_time_weight(entry, max_efficiency) / entry.cost;
    for (Entry& entry : entries_) {
      entry.probability /= total;
      const double decay = entry.count > min_count_for_decay ? 0.5 : 1;
      entry.count *= decay;
      entry.squared_jump_sum *= decay;
    }
  }

  /// Whether the most efficient proposal follows an approximation of the likelihood.
  bool prefers_approximation() const {
    return find_most_efficient().proposal->uses_approximation();
  }

  /// Of one step, in posterior standard deviations and averaged over the coordinates.
  double mean_squared_jump() const {
    double sum = 0;
    for (const Entry& entry : entries_) sum += entry.probability * entry.mean_squared_jump();
    return sum;
  }

  /// Of one step, in evaluations.
  double mean_cost() const {
    double sum = 0;
    for (const Entry& entry : entries_)
      sum += entry.probability > 0 ? entry.probability * entry.cost : 0;
    return sum;
  }

  void serialize(StateArchive& archive) {
    for (Entry& entry : entries_) {
      archive("cost", entry.cost);
      archive("efficiency_factor", entry.efficiency_factor);
      archive("probability", entry.probability);
      archive("count", entry.count);
      archive("squared_jump_sum", entry.squared_jump_sum);
      entry.proposal->serialize(archive);
    }
    for (ChainRecord& record : chain_statistics_) {
      archive("chain_counts", record.counts);
      archive("chain_squared_jump_sums", record.squared_jump_sums);
    }
  }

 private:
  // Below the first count a proposal is untried. Above the second, old statistics decay by half.
  static constexpr double min_count_for_efficiency = 4;
  static constexpr double min_count_for_decay = 16;

  struct Entry {
    std::unique_ptr<Proposal> proposal;
    double cost = 1;  // With the next, as of the last update.
    double efficiency_factor = 1;
    double probability = 0;
    double count = 0;
    double squared_jump_sum = 0;

    double mean_squared_jump() const { return squared_jump_sum / std::max(count, 1.0); }
    double efficiency() const {
      return (proposal->explores() ? efficiency_factor : 0) * mean_squared_jump() / cost;
    }
  };

  // Since the last update. Aligned, since chains write them concurrently.
  struct alignas(64) ChainRecord {
    Vector counts;
    Vector squared_jump_sums;
    Index last_index = 0;
    double last_squared_jump = 0;
  };

  const Entry& find_most_efficient() const {
    return *std::ranges::max_element(entries_, {}, &Entry::efficiency);
  }

  // Relative to 1 for the most efficient proposal.
  static double compute_time_weight(const Entry& entry, double max_efficiency) {
    constexpr double untried_weight = 0.3;
    constexpr int sharpness = 4;  // Half the efficiency gets a sixteenth of the time.
    if (entry.count < min_count_for_efficiency || !(max_efficiency > 0)) return untried_weight;
    return std::max(std::pow(entry.efficiency() / max_efficiency, sharpness),
                    entry.proposal->min_time_weight(entry.mean_squared_jump()));
  }

  std::vector<Entry> entries_;
  std::vector<ChainRecord> chain_statistics_;
};

}  // namespace artesian::detail
