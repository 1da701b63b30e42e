#pragma once

#include <optional>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// The sampling design over the prior.
enum class GlueDesign {
  random,           ///< Independent draws.
  latin_hypercube,  ///< One sample in each stratum of each parameter.
  sobol             ///< A scrambled Sobol sequence.
};

/// The samples, and which of them are behavioural. `Glue` and `MlGlue` share these options.
struct GlueOptions {
  Index samples = 10'000;                 ///< The number of prior samples, from 1 to 1e12.
  GlueDesign design = GlueDesign::sobol;  ///< How they are drawn.
  /// The fraction of the samples to keep, plus any that tie. By default 0.01.
  std::optional<double> best_share = {};
  /// Instead of a fraction: the minimum log-likelihood, or logarithm of an informal weight, to
  /// keep.
  std::optional<double> threshold = {};
  std::vector<double> quantiles = {0.01, 0.5, 0.99};  ///< Of the reported bounds.
  double tolerance = 0.05;                            ///< Of the convergence statistic.

  /// `best_share`, or its default.
  double get_best_fraction() const { return best_share.value_or(0.01); }

  /// Throws if an option is out of range, or both `best_share` and `threshold` are set.
  ARTESIAN_DECL void check() const;
};

/// How coarse levels decide which samples reach the finest.
enum class ScreeningRule {
  /// Samples are promoted in order of log-likelihood, until many in a row are not among the best on
  /// a finer level.
  ranked,
  published,  ///< A sample is rejected at the first level where it is below the threshold.
};

/// How `MlGlue` screens samples on its coarse levels.
struct ScreeningOptions {
  ScreeningRule rule = ScreeningRule::ranked;  ///< Which samples are promoted to the next level.
  /// The first samples, which run on every level. By default 1 % of all, from 100 to 2,000.
  std::optional<Index> tuning = {};
  bool correct_bias = true;  ///< On the levels that have as many outputs as the finest.
  double audit = 0.01;       ///< The fraction of the samples that run on every level regardless.
  /// For the ranked rule: a level ends after `patience` × r consecutive samples that are not among
  /// the best on a finer level, where r is the rank of the last sample that was.
  double patience = 1;
  /// For the published rule: one for each level. They replace tuning and the behavioural rule.
  std::vector<double> thresholds = {};

  /// Throws if an option is out of range, or `thresholds` conflicts with `rule` or `tuning`.
  ARTESIAN_DECL void check() const;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/glue/options.ipp>
#endif
