#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <artesian/analysis/posterior.hpp>

// Residual diagnostics for an error model. They take plain columns, such as `Residuals::values` or
// `Pointwise::standardised()`, and return curves to plot.

namespace artesian {

/// The residuals of the fitted rows. Every list has one entry for each of `rows`.
struct Residuals {
  std::vector<Index> rows = {};        ///< Fitted rows of the table, in its order.
  std::vector<double> simulated = {};  ///< The posterior mean of the model's output.
  std::vector<double> values = {};     ///< Observed minus simulated.

  /// A column of the whole table, such as a covariate, at these rows.
  ARTESIAN_DECL std::vector<double> select(std::span<const double> column) const;
};

/// The residuals of the model alone, before any GP corrects it; of one group, or by default of all.
ARTESIAN_DECL Residuals residuals(const Posterior& posterior,
                                  std::optional<std::string_view> group = {});

/// One point or bin of a `Curve`.
struct CurvePoint {
  double x = 0;     ///< The abscissa, such as a lag or a distance.
  double y = 0;     ///< The statistic at `x`.
  Index count = 0;  ///< The number of values or pairs in the bin.
};

/// A residual diagnostic to plot, in ascending order of `x`.
using Curve = std::vector<CurvePoint>;

/// The correlation of values against their time lag, for up to `lags` median steps. Times may be
/// irregular and in any order. Empty if the values or the times are all equal.
ARTESIAN_DECL Curve autocorrelation(std::span<const double> values, std::span<const double> times,
                                    Index lags = 30);

/// Half the mean squared difference of values against the distance between them, out to half the
/// diagonal of the box around the points. `coordinates` holds a column for each axis.
ARTESIAN_DECL Curve variogram(std::span<const double> values,
                              const std::vector<std::vector<double>>& coordinates, Index bins = 15);

/// The root mean square of values against the mean level, in bins of equal count.
ARTESIAN_DECL Curve spread_against_level(std::span<const double> values,
                                         std::span<const double> levels, Index bins = 10);

/// The sorted values against the standard normal quantiles of their ranks.
ARTESIAN_DECL Curve normal_qq(std::span<const double> values);

/// The density of probabilities, such as `Pointwise::pit` or `Forecast::pit()`, at the midpoint of
/// each bin. It is near 1 for calibrated intervals, and high at both ends if they are too narrow.
ARTESIAN_DECL Curve pit_histogram(std::span<const double> probabilities, Index bins = 10);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/residuals.ipp>
#endif
