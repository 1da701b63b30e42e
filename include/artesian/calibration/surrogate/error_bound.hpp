#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/statistics/standardizer.hpp>

// The differences between the model's log-likelihood and a surrogate's, at draws of the surrogate's
// posterior, are log importance weights. With χ the sd of the normalized weights, the
// Cauchy-Schwarz inequality bounds the error of any mean by χ sd, and the relative error of an sd
// by χ √(kurtosis − 1) / 2.

namespace artesian::detail {

/// One comparison of the surrogate with the model.
struct LogRatio {
  Vector point;       ///< With the hyperparameters.
  double difference;  ///< The model's log-likelihood minus the surrogate's; may be −infinity.
  double weight = 1;  ///< Corrects for selecting some draws more often than others.
};

/// How far the posterior of the model can be from that of the surrogate.
struct ErrorBound {
  static constexpr double max_mean_error = 0.25;
  static constexpr double max_sd_error = 0.2;

  double difference_sd = infinity;  ///< Of the finite differences.
  double weight_sd = infinity;      ///< χ, and at least `difference_sd`.
  double mean_error = infinity;     ///< In posterior sds, for any parameter.
  double sd_error = infinity;       ///< Relative.

  /// `margin` multiplies the limits.
  bool is_acceptable(double margin = 1) const {
    return mean_error <= margin * max_mean_error && sd_error <= margin * max_sd_error;
  }
};

/// From this many comparisons on, the error of each mean and sd is also estimated directly. That
/// bound is tighter in many dimensions, where most of χ moves no marginal.
inline constexpr Index min_direct_comparison_count = 100;
inline constexpr double max_direct_weight_sd = 1.5;  // Beyond it, a few weights dominate.

/// The comparisons with which the direct bound is likely to be acceptable.
inline double estimate_comparison_count(double weight_sd, Index dimension) {
  if (!(weight_sd <= max_direct_weight_sd)) return infinity;
  const double standard_error_count = 2.5 + std::sqrt(2 * std::log(static_cast<double>(dimension)));
  return std::max<double>(
      min_direct_comparison_count,
      std::pow(standard_error_count * weight_sd / ErrorBound::max_mean_error, 2));
}

/// The size of a check that costs less than improving a surrogate of `run_count` runs. In many
/// dimensions its error falls only slowly.
inline double get_affordable_comparison_count(Index run_count, Index dimension) {
  constexpr Index max_low_dimension = 15;
  return static_cast<double>(run_count) / (dimension > max_low_dimension ? 2 : 4);
}

/// Computes bounds for one posterior.
class ErrorBoundEstimator {
 public:
  /// `draws` has a row for each of several hundred equally weighted draws.
  explicit ErrorBoundEstimator(const Matrix& draws) : standardizer_{Standardizer::fit(draws)} {
    constexpr double max_kurtosis = 10;  // The sd of a heavier tail is not a useful measure.
    Matrix squares = standardizer_.apply(draws);
    multiply(squares, squares);
    const Vector sums = compute_column_squared_norms(squares);
    const double kurtosis = std::ranges::max(as_span(sums)) / static_cast<double>(draws.rows());
    sd_factor_ = std::sqrt(std::clamp(kurtosis, 3.0, max_kurtosis) - 1) / 2;
  }

  /// The largest squared z-score of a point's coordinates.
  double compute_extremeness(const Vector& point) const {
    double result = 0;
    for (Index j = 0; j < point.size(); ++j)
      result = std::max(result, std::pow(standardizer_.apply(j, point[j]), 2));
    return result;
  }

  /// `is_measured` is false if the differences are only simulated, so that their relation to the
  /// points means nothing.
  ErrorBound estimate(const std::vector<LogRatio>& ratios, bool is_measured) const {
    constexpr double normal_quantile = 1.645;  // Of 95 %, for the sampling error of χ.
    Vector probabilities(std::ssize(ratios));
    for (Index i = 0; const LogRatio& ratio : ratios) probabilities[i++] = ratio.weight;
    divide(probabilities, compute_sum(probabilities));
    ErrorBound bound{.difference_sd = compute_difference_sd(ratios, probabilities)};
    if (!std::isfinite(bound.difference_sd)) return bound;

    const Vector excess = compute_excess_weights(ratios, probabilities);
    Vector squares = excess;
    multiply(squares, excess);
    bound.weight_sd = std::max(bound.difference_sd, std::sqrt(dot(squares, probabilities)));
    const double effective_count = 1 / squared_norm(probabilities);
    bound.mean_error = bound.weight_sd * (1 + normal_quantile / std::sqrt(2 * effective_count));
    bound.sd_error = sd_factor_ * bound.mean_error;
    if (is_measured && std::ssize(ratios) >= min_direct_comparison_count &&
        bound.weight_sd <= max_direct_weight_sd)
      tighten(bound, ratios, probabilities, excess);
    return bound;
  }

 private:
  static double compute_difference_sd(const std::vector<LogRatio>& ratios,
                                      const Vector& probabilities) {
    double total = 0;
    double mean = 0;
    double squared_deviation_sum = 0;
    double count = 0;
    for (Index i = 0; i < probabilities.size(); ++i) {
      const double deviation = at(ratios, i).difference - mean;
      if (!std::isfinite(deviation)) continue;
      total += probabilities[i];
      mean += deviation * probabilities[i] / total;
      squared_deviation_sum += probabilities[i] * deviation * (at(ratios, i).difference - mean);
      ++count;
    }
    return count > 1 ? std::sqrt(squared_deviation_sum / total * count / (count - 1)) : infinity;
  }

  // The importance weights, normalized to a mean of 1, minus 1.
  static Vector compute_excess_weights(const std::vector<LogRatio>& ratios,
                                       const Vector& probabilities) {
    const double max_difference = std::ranges::max(ratios, {}, &LogRatio::difference).difference;
    Vector weights(probabilities.size());
    for (Index i = 0; const LogRatio& ratio : ratios)
      weights[i++] = std::exp(ratio.difference - max_difference);
    divide(weights, dot(weights, probabilities));
    shift(weights, -1);
    return weights;
  }

  // The change in each standardized mean and second moment, plus two standard errors.
  void tighten(ErrorBound& bound, const std::vector<LogRatio>& ratios, const Vector& probabilities,
               const Vector& excess) const {
    double mean_error = 0;
    double sd_error = 0;
    Vector mean_terms(excess.size());
    Vector sd_terms(excess.size());
    const auto compute_limit = [](const Vector& terms) {
      return std::abs(compute_sum(terms)) + 2 * std::sqrt(squared_norm(terms));
    };
    for (Index j = 0; j < standardizer_.size(); ++j) {
      for (Index i = 0; i < excess.size(); ++i) {
        const double z = standardizer_.apply(j, at(ratios, i).point[j]);
        mean_terms[i] = probabilities[i] * excess[i] * z;
        sd_terms[i] = probabilities[i] * excess[i] * (z * z - 1) / 2;
      }
      mean_error = std::max(mean_error, compute_limit(mean_terms));
      sd_error = std::max(sd_error, compute_limit(sd_terms));
    }
    bound.mean_error = std::min(bound.mean_error, mean_error);
    bound.sd_error = std::min(bound.sd_error, sd_error);
  }

  Standardizer standardizer_;
  double sd_factor_ = 0;
};

}  // namespace artesian::detail
