#pragma once

#include <algorithm>
#include <vector>

#include <artesian/analysis/tensor.hpp>
#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/support/arrays.hpp>

namespace artesian {

/// The options of `BayesianCalibrator::pointwise`.
struct PointwiseOptions {
  Index draws = 1000;  ///< The maximum number of posterior draws to use.
};

/// The pointwise log-likelihood of the fitted values, from `BayesianCalibrator::pointwise`.
///
/// Under a GP or a surrogate's error, a row's distribution is that given all the other rows.
/// Densities are of the original values, whatever transform the likelihood has.
struct Pointwise {
  std::vector<Index> rows = {};   ///< The fitted rows of the table, in its order.
  std::vector<Index> draws = {};  ///< Indices into `Posterior::draws_with_outputs()`.
  Tensor<2> log_likelihood = {};  ///< Indexed by draw and row.

  /// For each row the probability of a lower value, averaged over the draws. These are uniform
  /// under a correct error model.
  std::vector<double> pit = {};

  /// The noise is autocorrelated, and each row is conditioned on the earlier rows only.
  bool one_step_ahead = false;

  /// The standard normal quantiles of `pit`, clamped to ±8.
  std::vector<double> standardised() const {
    std::vector<double> z_values = pit;
    for (double& z : z_values) z = std::clamp(detail::normal_quantile(z), -8.0, 8.0);
    return z_values;
  }
};

}  // namespace artesian
