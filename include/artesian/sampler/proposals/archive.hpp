#pragma once

#include <algorithm>
#include <concepts>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>

namespace artesian::detail {

/// Past states of all chains, whose differences are DREAM's jumps. It is constant within a round.
class Archive {
 public:
  Archive(const Target& target, Random random, Index chain_count, Index max_pairs)
      : min_size_{std::max({rows_per_coordinate * target.prior.dimension(), 3 * chain_count,
                            2 * chain_count * max_pairs})},
        max_size_{std::max<Index>(2048, 4 * min_size_)},
        queues_(to_size(chain_count)) {
    for (Index i = 0; i < min_size_; ++i) rows_.push_back(target.draw_initial_point(random));
  }

  /// Replaces the rows by `make_row(0)`, `make_row(1)` and so on.
  template <std::invocable<Index> MakeRow>
  void replace_rows(MakeRow make_row) {
    for (Index i = 0; i < std::ssize(rows_); ++i) at(rows_, i) = make_row(i);
  }

  /// Replaces the rows by any number of others, and discards the recorded points.
  void assign_rows(std::deque<Vector> rows) {
    rows_ = std::move(rows);
    queues_.assign(queues_.size(), {});
    added_count_ = 2 * std::ssize(rows_);  // Warm-up then keeps the present size.
  }

  const std::deque<Vector>& rows() const { return rows_; }

  /// Fills `chosen` with distinct rows.
  void choose(Random& random, std::span<const Vector*> chosen) const {
    for (auto slot = chosen.begin(); slot != chosen.end();) {
      *slot = &at(rows_, random.index(std::ssize(rows_)));
      if (std::find(chosen.begin(), slot, *slot) == slot) ++slot;
    }
  }

  /// Takes a chain's point after each step. Chains call it concurrently.
  void record(Index chain_index, const Vector& point) {
    Queue& queue = at(queues_, chain_index);
    if (++queue.steps_since_added < interval_) return;
    queue.rows.push_back(point);
    queue.steps_since_added = 0;
  }

  /// Adds the recorded points, in generations of one from each chain.
  ///
  /// In warm-up the archive holds only the later half of the past, so that the jumps shrink to the
  /// posterior's scale however wide the prior was. Afterwards it forgets nothing, and each addition
  /// changes it less, which keeps the chains ergodic.
  void synchronize(bool is_warm_up) {
    Index generation_count = std::ssize(queues_.front().rows);
    for (const Queue& queue : queues_)
      generation_count = std::min(generation_count, std::ssize(queue.rows));
    for (Index generation = 0; generation < generation_count; ++generation) {
      for (Queue& queue : queues_) {
        rows_.push_back(std::move(at(queue.rows, generation)));
        added_count_ += 1;
        if (is_warm_up && std::ssize(rows_) > std::max(min_size_, added_count_ / 2))
          rows_.pop_front();
      }
    }
    for (Queue& queue : queues_)
      queue.rows.erase(queue.rows.begin(), queue.rows.begin() + generation_count);
    if (std::ssize(rows_) >= max_size_) thin();
  }

  void serialize(StateArchive& archive) {
    archive("interval", interval_);
    archive("added_count", added_count_);
    archive("rows", rows_);
    for (Queue& queue : queues_) {
      archive("pending_rows", queue.rows);
      archive("steps_since_added", queue.steps_since_added);
    }
  }

 private:
  // The initial size and the thinning interval of ter Braak and Vrugt (2008).
  static constexpr Index rows_per_coordinate = 10;
  static constexpr Index initial_interval = 10;
  // Longer than any chain. Each `assign_rows` can cause a thinning, so doubling would overflow.
  static constexpr Index max_interval = Index{1} << 40;

  struct alignas(64) Queue {
    std::vector<Vector> rows;
    Index steps_since_added = 0;
  };

  // Bounds the memory, by keeping every other generation and adding half as often.
  void thin() {
    std::deque<Vector> kept;
    for (Index i = 0; i < std::ssize(rows_); ++i) {
      if (i / std::ssize(queues_) % 2 == 0) kept.push_back(std::move(at(rows_, i)));
    }
    rows_ = std::move(kept);
    added_count_ /= 2;
    if (interval_ < max_interval) interval_ *= 2;
  }

  Index min_size_;
  Index max_size_;
  Index interval_ = initial_interval;  // In steps between a chain's contributions.
  Index added_count_ = 0;
  std::deque<Vector> rows_;
  std::vector<Queue> queues_;  // One for each chain.
};

}  // namespace artesian::detail
