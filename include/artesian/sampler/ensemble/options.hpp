#pragma once

#include <optional>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// The update rule of `EnsembleSmoother`.
enum class SmootherMethod {
  /// Cross-validated regression with the prior's own covariance; see docs/ensemble_smoother.md.
  regression,
  /// The ensemble smoother with multiple data assimilation (Emerick and Reynolds 2013), with equal
  /// inflation factors and no localization.
  es_mda,
};

/// The options of `EnsembleSmoother`.
struct SmootherOptions {
  static constexpr Index min_runs = 30;         ///< The lower limit of `runs`.
  static constexpr Index max_runs = 1'000'000;  ///< The upper limit of `runs`.
  static constexpr Index min_members = 10;      ///< The lower limit of `members`.

  Index runs = 200;  ///< The maximum number of model runs.
  /// The runs of one iteration, and the number of posterior draws. By default about 40, and more
  /// from 200 runs upward.
  std::optional<Index> members = {};
  SmootherMethod method = SmootherMethod::regression;  ///< The update rule.
};

/// The details of a posterior from `EnsembleSmoother`.
struct SmootherReport {
  /// For each iteration, the chi-square of its runs under the last estimate of the noise.
  std::vector<Vector> phi = {};
  Index fitted_row_count = 0;  ///< The expected phi of a posterior draw.
  /// The number of parameter combinations that the data determine.
  double degrees_of_freedom = not_a_number;
  /// Whether the outputs proved linear in a Gaussian problem, so that the draws are exact.
  bool is_exact = false;
  /// A row for each run of the first iteration, for `compute_data_worth`.
  Matrix prior_outputs = {};

  /// Saves or restores all fields.
  template <class Archive>
  void serialize(Archive& archive) {
    archive("phi", phi);
    archive("fitted_row_count", fitted_row_count);
    archive("degrees_of_freedom", degrees_of_freedom);
    archive("is_exact", is_exact);
    archive("prior_outputs", prior_outputs);
  }
};

}  // namespace artesian
