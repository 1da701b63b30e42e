#pragma once

#include <concepts>
#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// A sampler's current state. Statistics that are not yet available are NaN.
struct Status {
  std::string_view phase = {};  ///< Such as "warm-up" or "sampling".
  /// The estimated fraction of the work that is done. It can decrease.
  double share_done = not_a_number;
  double max_rhat = not_a_number;  ///< The largest R-hat.
  double min_ess = not_a_number;   ///< The smallest effective sample size.
  /// Whether the sampler would save runs if a slow model's cost were declared.
  bool uses_costs = false;
  /// A calibration's sentence for the user, or empty. Samplers do not set it.
  std::string_view advice = {};
};

/// What an `Observer` receives: the sampler's status, with counts and times.
struct Progress : Status {
  Index evaluations = 0;          ///< Of the model and its approximations.
  Index failures = 0;             ///< The evaluations that failed.
  double seconds = 0;             ///< The wall time since this process started the run.
  bool finished = false;          ///< Whether this is the last report.
  double fraction_at_resume = 0;  ///< `share_done` when the run was resumed.

  /// Evaluations per second.
  double rate() const {
    const detail::FloatingPointGuard guard;
    return static_cast<double>(evaluations) / seconds;
  }
  /// The estimated remaining time, extrapolated from `share_done`. Not finite while it is unknown.
  double seconds_left() const {
    const detail::FloatingPointGuard guard;
    const double fraction_this_run =
        share_done > fraction_at_resume ? share_done - fraction_at_resume : 0;
    return finished ? 0 : seconds * (1 - share_done) / fraction_this_run;
  }
};

/// Any callable that takes a `Progress`. It is called on the calling thread after each round, and
/// stops the run by returning false.
class Observer {
 public:
  /// An observer that does nothing, and never stops the run.
  Observer() = default;

  /// Wraps a callable that returns `bool` or `void`.
  template <std::invocable<const Progress&> Callable>
    requires(!std::same_as<Callable, Observer>)
  Observer(Callable callable)
      : callback_{[callable = std::move(callable)](const Progress& progress) mutable -> bool {
          if constexpr (std::is_void_v<std::invoke_result_t<Callable, const Progress&>>) {
            callable(progress);
            return true;
          } else {
            return callable(progress);
          }
        }} {}

  /// Reports `progress`. Returns false if the run should stop.
  bool operator()(const Progress& progress) const { return !callback_ || callback_(progress); }

 private:
  std::function<bool(const Progress&)> callback_;
};

}  // namespace artesian
