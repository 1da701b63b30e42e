#pragma once

#include <algorithm>
#include <concepts>
#include <deque>
#include <vector>

#include <artesian/core/draws.hpp>

namespace artesian::detail {

/// At most `capacity` of one chain's draws, evenly spaced over the later half of all. That excludes
/// the transient on the way to the posterior.
class ThinnedWindow {
 public:
  explicit ThinnedWindow(Index capacity) : capacity_{capacity} {}

  const std::deque<Draw>& draws() const { return draws_; }
  void set_capacity(Index capacity) { capacity_ = capacity; }

  /// Calls `make_draw` only if the draw is kept.
  template <std::invocable MakeDraw>
  void add(MakeDraw make_draw) {
    ++added_count_;
    if (added_count_ % (1 + added_count_ / (2 * capacity_)) != 0) return;
    draws_.push_back(make_draw());
    while (std::ssize(draws_) > std::min(capacity_, added_count_ / 2 + 2)) draws_.pop_front();
  }

  void serialize(StateArchive& archive) {
    archive("added_count", added_count_);
    archive("draws", draws_);
  }

 private:
  Index capacity_;
  Index added_count_ = 0;
  std::deque<Draw> draws_;
};

/// The draws of all chains, chain after chain.
inline std::vector<const Draw*> pool_draws(const std::vector<ThinnedWindow>& windows) {
  std::vector<const Draw*> draws;
  for (const ThinnedWindow& window : windows) {
    for (const Draw& draw : window.draws()) draws.push_back(&draw);
  }
  return draws;
}

}  // namespace artesian::detail
