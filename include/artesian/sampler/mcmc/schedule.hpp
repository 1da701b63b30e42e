#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <artesian/core/draws.hpp>
#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/mcmc/stopping.hpp>

namespace artesian::detail {

/// When the chains adapt, end a window of warm-up, and apply the stopping rule. All lengths are in
/// steps of each chain.
///
/// Warm-up (burn-in) goes in doubling windows, until split R-hat is below a threshold within one.
/// Draws then count. If the chains disagree again, because one found a better region, the draws so
/// far become one more window.
struct Schedule {
  enum class Phase { mode_search, initialization, warm_up, sampling };

  static constexpr double warm_up_rhat_threshold = 1.2;

  Stopping stop;
  Index runs_per_step;      ///< Of all chains together.
  Index min_round_length;   ///< Short if each step runs a subchain.
  double seconds_per_step;  ///< Assumed, for all chains together.

  Index max_steps = stop.max_evaluations / runs_per_step;
  Index step = 0;
  Index window_start = 0;
  Index next_check = 0;
  Index next_adaptation = 0;
  double expected_steps = infinity;
  Phase phase = Phase::initialization;
  bool is_adaptation_due = false;
  bool is_confirming = false;  ///< The last check met the targets.
  bool has_discarded = false;  ///< A confirmation segment has replaced the draws before it.
  Ending ending = Ending::stopped;
  ConvergenceStatistics convergence = {};
  Index reset_count = 0;  ///< Of outlier chains.

  Index first_window_length() const { return 10 * min_round_length; }
  Index window_length() const { return step - window_start; }
  Index max_warm_up_steps() const { return max_steps / 2; }

  /// Rounds lengthen as the archive matures, so that synchronization costs fast models little.
  Index round_length() const {
    return std::min(std::clamp(step / 32, min_round_length, 10 * min_round_length),
                    next_check - step);
  }

  /// The intervals grow with the chains, so adaptation diminishes and its cost stays bounded.
  void schedule_adaptation() { next_adaptation = step + step / (phase == Phase::warm_up ? 5 : 3); }

  void begin_window(Phase next_phase) {
    phase = next_phase;
    window_start = step;
    is_confirming = false;
    const Index length = std::max(first_window_length(), step);
    next_check = phase == Phase::warm_up ? std::min(step + length, max_warm_up_steps())
                                         : std::min(step + length / 2, max_steps);
    // R-hat − 1 falls as 1 / length, and one window of draws brings it near 0.1.
    expected_steps = static_cast<double>(next_check) +
                     static_cast<double>(length) * std::max(1.0, 0.1 / (stop.rhat - 1));
  }

  /// Whether chains that disagree have sampled long enough to return to warm-up.
  bool may_restart_warm_up() const {
    return window_length() >= 2 * window_start && step < max_warm_up_steps();
  }

  /// Applies the stopping rule to `convergence`, and sets the next check. The first check that
  /// meets the targets favours chains that have missed a tail, so they must still be met after a
  /// confirmation segment. Returns true if that segment starts a new window.
  [[nodiscard]] bool apply_stopping_rule() {
    const bool was_confirming = std::exchange(is_confirming, convergence.meets_stopping_rule(stop));
    if (is_confirming && (was_confirming || step >= max_steps)) {
      ending = Ending::converged;
    } else if (step >= max_steps) {
      ending = Ending::budget;
    } else if (is_confirming) {
      return schedule_confirmation();
    } else {
      schedule_check_towards_targets();
    }
    return false;
  }

  /// On restoring, chains that have ended continue if the budget is larger or the targets stricter.
  void serialize(StateArchive& archive) {
    Index stored_budget = stop.max_evaluations;
    archive("max_evaluations", stored_budget);
    archive("max_steps", max_steps);
    archive("step", step);
    archive("window_start", window_start);
    archive("next_check", next_check);
    archive("next_adaptation", next_adaptation);
    archive("expected_steps", expected_steps);
    archive("phase", phase);
    archive("is_adaptation_due", is_adaptation_due);
    archive("is_confirming", is_confirming);
    archive("has_discarded", has_discarded);
    archive("ending", ending);
    archive("rhat", convergence.rhat);
    archive("ess", convergence.ess);
    archive("reset_count", reset_count);
    if (!archive.is_restoring()) return;
    if (stored_budget > stop.max_evaluations)
      archive.throw_error(
          concat("stop.max_evaluations was ", stored_budget, ", and can only be raised"));
    max_steps += (stop.max_evaluations - stored_budget) / runs_per_step;
    if (ending == Ending::stopped ||
        (ending == Ending::converged && convergence.meets_stopping_rule(stop)))
      return;
    ending = step < max_steps ? Ending::stopped : Ending::budget;
    is_confirming = false;
    schedule_check(window_length() / 10);
  }

  /// Halfway to where the targets are expected to be met.
  void schedule_check_towards_targets() {
    constexpr double min_growth = 0.1;
    constexpr double max_growth = 0.5;
    const auto length = static_cast<double>(window_length());
    const double growth = std::max(convergence.estimate_length_factor(stop) - 1, min_growth);
    schedule_check(static_cast<Index>(length * std::clamp(growth / 2, min_growth, max_growth)));
    expected_steps = static_cast<double>(step) + length * growth;
  }

  /// The proposals learn a heavy tail slowly, and until then the draws underweight it. The segment
  /// is therefore longer for such a tail, if the model is fast; and if it is as long as the window,
  /// it replaces those draws.
  bool schedule_confirmation() {
    constexpr double min_growth = 0.3;
    constexpr double max_seconds = 2;  // Of a longer segment.
    const auto length = static_cast<double>(window_length());
    const double penalty = has_discarded ? 1 : convergence.kurtosis_penalty;
    const double max_growth = std::max(min_growth, max_seconds / (length * seconds_per_step));
    schedule_check(
        static_cast<Index>(length * std::min(min_growth * penalty * penalty, max_growth)));
    expected_steps = static_cast<double>(next_check);
    if (next_check - step < window_length()) return false;
    window_start = step;
    return has_discarded = true;
  }

  void schedule_check(Index step_count) {
    next_check = std::min(step + std::max(min_round_length, step_count), max_steps);
  }
};

}  // namespace artesian::detail
