#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>

#include <artesian/analysis/scores.hpp>
#include <artesian/core/draws.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian {
namespace detail {

/// E|X − y| − E|X − X′| / 2, in one pass.
inline double compute_crps(std::span<const double> sorted, double observed) {
  const auto count = static_cast<double>(sorted.size());
  double sum = 0;
  double rank = 0.5;
  for (const double x : sorted) sum += (x - observed) * ((x > observed ? 1 : 0) - rank++ / count);
  return 2 * sum / count;
}

Interval compute_central_interval(std::span<const double> sorted, double level) {
  check_option(level > 0 && level < 1, "the interval's level", level, "between 0 and 1");
  return {compute_predictive_quantile(sorted, (1 - level) / 2),
          compute_predictive_quantile(sorted, (1 + level) / 2)};
}

Scores compute_scores(const std::vector<ScoredRow>& rows, double level) {
  const auto count = static_cast<double>(rows.size());
  double observed_mean = 0;  // Relative to the first value, so equal values have zero variance.
  for (const ScoredRow& row : rows) observed_mean += (row.observed - rows.front().observed) / count;
  Scores scores{.count = std::ssize(rows), .level = level};
  double nonzero_count = 0;
  double mean_squared_error = 0;
  double variance = 0;
  double covered_count = 0;
  for (const auto& [observed, mean, samples] : rows) {
    const auto [lower, upper] = compute_central_interval(samples, level);
    scores.mean_error += (mean - observed) / count;
    if (observed != 0) {
      scores.mape += 100 * std::abs((mean - observed) / observed);
      nonzero_count += 1;
    }
    mean_squared_error += std::pow(mean - observed, 2) / count;
    variance += std::pow(observed - rows.front().observed - observed_mean, 2) / count;
    covered_count += lower <= observed && observed <= upper ? 1 : 0;
    scores.width += (upper - lower) / count;
    scores.crps += compute_crps(samples, observed) / count;
  }
  scores.mape /= nonzero_count;
  scores.rmse = std::sqrt(mean_squared_error);
  scores.nse = variance > 0 ? 1 - mean_squared_error / variance : not_a_number;
  scores.coverage = covered_count / count;
  return scores;
}

}  // namespace detail

bool Scores::is_overconfident() const {
  const double standard_error =
      std::sqrt(level * (1 - level) / static_cast<double>(std::max<Index>(count, 1)));
  return coverage < level - std::max(0.1, 3 * standard_error);
}

std::string Scores::describe_coverage() const {
  return detail::concat("The ", 100 * level, " % intervals hold only ", std::lround(100 * coverage),
                        " % of the ", count, " scored values: the forecast is overconfident.");
}

std::ostream& operator<<(std::ostream& out, const Scores& scores) {
  const detail::FloatingPointGuard guard;
  return out << detail::concat(
             scores.count, " observations: mean error ", scores.mean_error,
             " (forecast minus observed), MAPE ", scores.mape, " %, RMSE ", scores.rmse, ", NSE ",
             scores.nse, ", coverage ", scores.coverage, ", width ", scores.width, ", CRPS ",
             scores.crps,
             scores.is_overconfident() ? "\n" + warning(scores.describe_coverage()) : "");
}

}  // namespace artesian
