#pragma once

#include <algorithm>
#include <optional>

#include <artesian/support/checks.hpp>
#include <artesian/support/error.hpp>
#include <artesian/surrogate/design.hpp>

namespace artesian {

/// How a surrogate's error enters the likelihood and the forecast.
enum class SurrogateError {
  correlated,  ///< As low rank plus diagonal.
  diagonal,    ///< Independent between outputs, as in Xu et al. (2017).
};

namespace detail {

/// The minimum number of runs with which to train a surrogate and measure its error.
inline Index get_min_training_run_count(Index dimension) { return 2 * dimension + 12; }

}  // namespace detail

/// The run budget, the design and the checks of a calibration with a surrogate.
struct SurrogateOptions {
  static constexpr Index max_runs = 1'000'000;  ///< The upper limit of `runs`.

  /// The maximum number of model runs. By default 100 for each parameter, 20 for each run in
  /// flight, and at least 1,000.
  std::optional<Index> runs = {};
  /// The maximum number of rounds that add runs. If it is set, they share 60 % of `runs` equally.
  std::optional<Index> refinements = {};
  Index checks = 32;   ///< Runs that test a posterior against the model.
  Design design = {};  ///< How the initial runs are distributed over the prior.
  /// The fraction of runs that measures the error instead of training, unless the emulator is
  /// cross-validated.
  double holdout = 0.2;
  SurrogateError error = SurrogateError::correlated;  ///< The form of the error's covariance.
  /// The number of runs that may be in progress at once. If it is set, new runs are planned while
  /// earlier ones are unfinished, so that this many workers stay busy.
  std::optional<Index> in_flight = {};
  /// If it is set, the calibration abandons a run that has lasted this many times the median.
  std::optional<double> overdue = {};

  /// Throws if an option is out of range.
  void check() const {
    using detail::check_option;
    using detail::check_option_range;
    if (runs) check_option_range("runs", *runs, 20, max_runs);
    if (refinements) check_option_range("refinements", *refinements, 0, 100);
    check_option(checks == 0 || (checks >= min_checks && checks <= 10'000), "checks", checks,
                 "0, or from 8 to 10000");
    check_option_range("holdout", holdout, 0.01, 0.5);
    if (in_flight) check_option_range("in_flight", *in_flight, 1, 10'000);
    if (overdue) check_option(*overdue > 1, "overdue", *overdue, "above 1");
  }

  /// `runs`, or its default for `dimension` inferred parameters.
  Index total_runs(Index dimension) const {
    return runs.value_or(std::max<Index>({1000, 100 * dimension, 20 * in_flight.value_or(0)}));
  }

  /// The smallest `runs` with which a surrogate can be trained and checked.
  Index min_runs(Index dimension) const {
    return std::max<Index>(
        20, detail::get_min_training_run_count(dimension) + std::min(checks, min_checks));
  }

  /// `checks`, or fewer if they would take over a quarter of a small budget.
  Index count_checks(Index dimension) const {
    const Index total = total_runs(dimension);
    return std::min({checks, std::max(min_checks, total / 4),
                     total - detail::get_min_training_run_count(dimension)});
  }

 private:
  static constexpr Index min_checks = 8;
};

}  // namespace artesian
