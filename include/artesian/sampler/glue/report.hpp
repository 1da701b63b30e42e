#pragma once

#include <string>
#include <vector>

#include <artesian/core/distributions.hpp>
#include <artesian/support/arrays.hpp>

namespace artesian {

/// The convergence of one parameter's unweighted mean over the behavioural samples.
struct MeanConvergence {
  std::string name = {};  ///< Of the parameter.
  /// Entry j is the mean of the first j + 1 behavioural samples divided by the mean of all,
  /// minus 1.
  std::vector<double> deviations = {};
  Index converged_after = 0;  ///< From this many samples on, the deviation stays within tolerance.
  Interval bootstrap = {};    ///< The 95 % interval of the resampled means, as deviations.
  /// The mean is within 3 standard errors of 0, so ratios are meaningless.
  bool near_zero = false;
};

/// What `posterior.details<GlueReport>()` gives after `Glue`.
struct GlueReport {
  /// The indices of the behavioural samples, in draw order.
  std::vector<Index> sample_indices = {};
  /// As given or tuned, or else the minimum behavioural log-likelihood.
  double threshold = not_a_number;
  /// For each of the options' quantiles and each output: over all behavioural runs, without noise.
  std::vector<std::vector<double>> bounds = {};
  std::vector<MeanConvergence> convergence = {};  ///< For each parameter that is not fixed.
};

/// One level of a hierarchy. The statistics are of the tuning samples' log-likelihoods, after bias
/// correction. A difference or a correlation is with the level below, so level 0 has none.
struct GlueLevel {
  Index runs = 0;      ///< The model runs on this level.
  Index failures = 0;  ///< The runs that failed.
  /// The minimum log-likelihood that was promoted, or behavioural.
  double threshold = not_a_number;
  std::vector<double> bias = {};              ///< What was added to the outputs; empty if nothing.
  double mean = not_a_number;                 ///< Of the log-likelihoods.
  double variance = not_a_number;             ///< Of the log-likelihoods.
  double difference_mean = not_a_number;      ///< Of their differences from the level below.
  double difference_variance = not_a_number;  ///< Of those differences.
  double correlation = not_a_number;          ///< Pearson's, with the level below.
  double rank_correlation = not_a_number;     ///< Spearman's, and with the finest level.
};

/// How well the levels' log-likelihoods agree on the tuning samples.
enum class HierarchyVerdict {
  untested,    ///< There is one level, or no tuning, or too few tuning samples ran on all levels.
  healthy,     ///< Agreement is good, and does not fall towards the finest level.
  disordered,  ///< Agreement falls towards the finest level, as it does in a wrong order.
  weak,        ///< A level's rank correlation with the finest is below 0.5.
};

/// What `posterior.details<MlGlueReport>()` gives after `MlGlue`.
struct MlGlueReport : GlueReport {
  std::vector<GlueLevel> levels = {};                     ///< The cheapest first.
  HierarchyVerdict verdict = HierarchyVerdict::untested;  ///< How well the levels agree.
  Index rejects = 0;  ///< The samples that a coarse level rejected.
  Index audited = 0;  ///< The rejects that ran on the finest level anyway.
  /// The audited rejects that were behavioural, and are not among the draws.
  Index false_rejects = 0;
  /// The fraction of GLUE's behavioural set that is missing.
  double estimated_loss = not_a_number;
  double cost_fraction = not_a_number;  ///< Of GLUE's cost, by the levels' declared costs.
};

}  // namespace artesian
