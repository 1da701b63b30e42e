#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/distributions.hpp>

namespace artesian {

/// Metrics of a forecast against the observed values.
struct Scores {
  Index count = 0;        ///< The number of scored rows.
  double mean_error = 0;  ///< Forecast minus observed.
  double mape = 0;        ///< Mean absolute error in per cent, of the values that are not zero.
  double rmse = 0;        ///< Root mean square error, in the values' units.
  double nse = 0;         ///< Nash-Sutcliffe efficiency; NaN if the observed values are all equal.
  double coverage = 0;    ///< The fraction inside the central interval.
  double width = 0;       ///< That interval's mean width.
  double crps = 0;        ///< Continuous ranked probability score, in the values' units.
  double level = 0.95;    ///< Of the central interval.

  /// Whether `coverage` is below `level` by more than both 0.1 and 3 binomial standard errors.
  ARTESIAN_DECL bool is_overconfident() const;

  /// The warning for an overconfident forecast.
  ARTESIAN_DECL std::string describe_coverage() const;
};

/// Prints the metrics, and the warning of an overconfident forecast.
ARTESIAN_DECL std::ostream& operator<<(std::ostream& out, const Scores& scores);

namespace detail {

/// One observed value and its forecast.
struct ScoredRow {
  double observed;
  double mean;
  std::span<const double> sorted_samples;
};

ARTESIAN_DECL Interval compute_central_interval(std::span<const double> sorted, double level);

ARTESIAN_DECL Scores compute_scores(const std::vector<ScoredRow>& rows, double level);

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/scores.ipp>
#endif
