#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/covariance.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

/// A surrogate's error on the runs that it was not trained on, for each output.
struct SurrogateAccuracy {
  /// The accuracy over several outputs together.
  struct Pooled {
    double rmse;       ///< The root of their mean squared error.
    double r_squared;  ///< 1 minus their summed squared error divided by their summed variance.
  };

  Vector rmse = {};       ///< The root mean square error.
  Vector r_squared = {};  ///< The coefficient of determination.
  Vector sd = {};         ///< Of the output itself, over those runs.

  /// Pools some outputs, such as the rows of one group. Throws if an index is out of range.
  Pooled pooled(std::span<const Index> outputs) const {
    const detail::FloatingPointGuard guard;
    double error = 0;
    double variance = 0;
    for (const Index j : outputs) {
      detail::check_option(j >= 0 && j < rmse.size(), "the index of an output", j, "that of a row");
      error += rmse[j] * rmse[j];
      variance += sd[j] * sd[j];
    }
    return {std::sqrt(error / static_cast<double>(outputs.size())),
            error == 0 ? 1 : 1 - error / variance};
  }
};

/// The diagnostics of the surrogate that a posterior was sampled with.
struct SurrogateReport {
  SurrogateAccuracy accuracy = {};  ///< Its error for each output.
  /// The fraction of the draws beyond the region that the runs cover.
  double boundary_fraction = 0;
  double check_sd = not_a_number;  ///< Of the model's log-likelihood minus the surrogate's.
  bool passed = false;  ///< Whether it passed the check, or without a model the cross-validation.
  /// The surrogate's log-likelihoods at the draws of the check.
  std::vector<double> by_surrogate = {};
  std::vector<double> by_model = {};       ///< The model's log-likelihoods at the same draws.
  double mean_error_bound = not_a_number;  ///< Of any parameter, in posterior sds.
  double sd_error_bound = not_a_number;    ///< Of any parameter, relative.
  Index overdue_count = 0;  ///< The runs that were abandoned; see `SurrogateOptions::overdue`.
  /// If it has not passed: parameter values at which to run the model next, a row for each run.
  Matrix next_points = {};
  /// The model's outputs near the posterior, a row for each run that the surrogate was not trained
  /// on.
  Matrix model_outputs = {};
  Matrix surrogate_outputs = {};  ///< The surrogate's predictions of `model_outputs`.
};

/// A trained surrogate, as a calibration uses it. Its functions are called from several threads.
struct SurrogateEvaluator {
  /// Sets `outputs` at `point`. Returns false where the model is expected to fail.
  std::function<bool(std::span<const double> point, Vector& outputs)> predict = {};
  /// Whether a point lies among the training runs.
  std::function<bool(std::span<const double> point)> well_supported = {};
  OutputError error = {};           ///< The covariance of its prediction error.
  SurrogateAccuracy accuracy = {};  ///< Its error for each output.
  std::vector<Vector> runs = {};    ///< Points at which it is accurate, from which samplers start.
  double cost = 0;                  ///< The estimated seconds for a prediction.
  /// The noise plus the squared error at a point, relative to the noise plus `error`. May be empty.
  std::function<double(std::span<const double> point)> estimate_error_ratio = {};
  std::string description = {};  ///< Identifies it in a checkpoint. If empty, `error` does.

  /// A penalty that is added to the log-likelihood: −d ln(r / 4) for d coordinates, where the
  /// `estimate_error_ratio` r exceeds 4, and otherwise 0. It discounts good fits that may be due to
  /// the surrogate's error.
  double compute_log_discount(std::span<const double> point) const {
    constexpr double max_free_ratio = 4;
    if (!estimate_error_ratio) return 0;
    return -static_cast<double>(point.size()) *
           std::log(std::max(estimate_error_ratio(point) / max_free_ratio, 1.0));
  }
};

}  // namespace artesian
