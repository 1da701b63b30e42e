#pragma once

#include <algorithm>
#include <atomic>
#include <iomanip>
#include <string>
#include <string_view>

#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>

namespace artesian::detail {

/// Times the first runs of a model that has no declared cost, and advises declaring one if they are
/// slow. Nothing else depends on these times.
class UndeclaredCostCheck {
 public:
  explicit UndeclaredCostCheck(Index level_count) : level_count_{level_count} {}

  /// Whether the present stage runs a sampler that would use a declared cost.
  void set_enabled(bool is_enabled) { is_enabled_ = is_enabled; }
  bool needs_times() const { return is_enabled_ && run_count_ < timed_run_count; }

  /// Empty if there is none. Another thread may be in `add_time`.
  std::string_view get_advice() const { return has_advice_ ? advice_ : std::string_view{}; }

  void add_time(double seconds) {
    // The minimum is least affected by other load on the machine.
    min_seconds_ = std::min(min_seconds_, seconds);
    if (++run_count_ != timed_run_count || min_seconds_ < slow_run_seconds) return;
    advice_ =
        concat(std::setprecision(2), "A run takes about ", min_seconds_,
               " s, but the model has no declared cost, so the sampler may make several times "
               "the runs that it needs. Declare it as Levels{",
               level_count_ > 1 ? "..., " : "", "Level{model, {.cost = ", min_seconds_, "}}}",
               level_count_ > 1 ? ", with a cost for each level." : ".");
    has_advice_ = true;
  }

 private:
  static constexpr Index timed_run_count = 3;
  static constexpr double slow_run_seconds = 1e-3;

  Index level_count_;
  bool is_enabled_ = false;
  Index run_count_ = 0;
  double min_seconds_ = infinity;
  std::string advice_;  // Written once.
  std::atomic<bool> has_advice_ = false;
};

}  // namespace artesian::detail
