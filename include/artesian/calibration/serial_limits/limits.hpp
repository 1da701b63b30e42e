#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include <artesian/calibration/serial_limits/least_squares_fit.hpp>

namespace artesian::detail {

/// Truncations of default priors. A likelihood with strong serial correlation weights the changes
/// from row to row far above their level, and if the model is wrong in those changes, the posterior
/// gives up the level.
class SerialLimits {
 public:
  /// Raises the nugget's lower limit towards the size of the least-squares residuals.
  void limit_noise(const Problem& problem, const SeriesResiduals& residuals,
                   const LeastSquaresFit& fit) {
    constexpr double min_probability = 1e-8;  // That a truncated prior keeps.
    const Index group = residuals.series().group;
    if (std::ranges::count(groups_, group) > 0) return;
    groups_.push_back(group);
    const SerialError& error = at(problem.serial_errors, group);
    if (error.autoregression) return;
    for (const Index index : error.noise_scale_indices) {
      const double lower = residuals.compute_noise_scale(
          index, min_noise_fraction * min_noise_fraction * fit.fitted_sum);
      if (lower > 0)
        limits_.push_back({.index = index,
                           .lower = std::min(lower, problem.parameters.prior(index).quantile(
                                                        1 - min_probability))});
    }
  }

  /// Limits the noise and the correlation if all of `draws` conflict with `fit`.
  void limit_on_conflict(const Problem& problem, const SeriesResiduals& residuals,
                         const LeastSquaresFit& fit, const std::vector<Draw>& draws) {
    constexpr Index max_draw_count = 200;
    double min_sum = infinity;
    for (const Draw* draw : resample_systematic(draws, std::min(max_draw_count, std::ssize(draws))))
      min_sum = std::min(min_sum, squared_norm(residuals.compute(draw->outputs)));
    if (!fit.conflicts_with(min_sum)) return;
    error_ratio_ = std::max(error_ratio_, std::sqrt(min_sum / fit.fitted_sum));
    limit_noise(problem, residuals, fit);
    const LongSeries& series = residuals.series();
    const SerialError& error = at(problem.serial_errors, series.group);
    for (const auto& [index, unit] : error.lengths)
      limits_.push_back({.index = index, .upper = max_length_in_steps * series.median_step / unit});
    if (const auto& autoregression = error.autoregression) {
      limits_.push_back(
          {.index = autoregression->correlation_index,
           .upper = std::pow(max_correlation, autoregression->step / series.median_step)});
      if (const auto index = autoregression->partial_index)
        limits_.push_back({*index, -max_partial_correlation, max_partial_correlation});
    }
  }

  bool empty() const { return limits_.empty(); }

  /// The limited groups. Their forecasts are recalibrated.
  const std::vector<Index>& groups() const { return groups_; }

  /// Whether any limit is for a conflict, and not only by request.
  bool has_conflict() const { return error_ratio_ > 0; }

  Parameters truncate_priors(const Problem& problem) const {
    Parameters result = problem.model_parameters;
    for (Index index = result.size(); index < problem.parameters.size(); ++index) {
      const Prior& prior = problem.parameters.prior(index);
      const auto limit = std::ranges::find(limits_, index, &Limit::index);
      result.add(
          at(problem.parameters.names(), index),
          limit == limits_.end() ? prior : Prior{Truncated{prior, limit->lower, limit->upper}});
    }
    return result;
  }

  std::string describe_conflict() const {
    return concat(
        std::setprecision(2), "With free serial correlation, the residuals were ", error_ratio_,
        " times those of a least-squares fit: the model is wrong in the changes from row to row. ");
  }

  /// Such as "'nugget' to at least 0.2, 'drift.length' to at most 10".
  std::string describe_limits(const Problem& problem) const {
    std::string text;
    for (const auto& [index, lower, upper] : limits_) {
      text += concat(std::setprecision(3), text.empty() ? "'" : ", '",
                     at(problem.parameters.names(), index), "' to ");
      text += upper == infinity
                  ? concat(std::setprecision(3), "at least ", lower)
                  : concat(std::setprecision(3), lower > -infinity ? "a magnitude of " : "",
                           "at most ", upper);
    }
    return text;
  }

  void serialize(StateArchive& archive) {
    archive("limits", limits_);
    archive("groups", groups_);
    archive("error_ratio", error_ratio_);
  }

 private:
  struct Limit {
    Index index = 0;
    double lower = -infinity;
    double upper = infinity;

    void serialize(StateArchive& archive) {
      archive("index", index);
      archive("lower", lower);
      archive("upper", upper);
    }
  };

  // With these and `max_length_in_steps`, no frequency has over about 30 times the weight of
  // another.
  static constexpr double min_noise_fraction = 0.85;
  static constexpr double max_correlation = 0.7;
  static constexpr double max_partial_correlation = 0.1;

  std::vector<Limit> limits_;
  std::vector<Index> groups_;
  double error_ratio_ = 0;
};

}  // namespace artesian::detail
