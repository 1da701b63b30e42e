#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include <artesian/analysis/leave_one_out.hpp>
#include <artesian/core/evidence.hpp>

namespace artesian {

/// One of the models to compare. Each score must be given for all of them or for none.
struct ScoredModel {
  std::string name;                               ///< Labels the model in the comparison.
  std::optional<Evidence> evidence = {};          ///< The marginal likelihood.
  std::optional<LeaveOneOut> leave_one_out = {};  ///< The cross-validation score.
  double prior_weight = 1;  ///< Proportional to the model's prior probability.
};

/// The result of `compare_models`. Each list has an entry for each model, or is empty if the score
/// was not given. Print it with `<<`.
struct ModelComparison {
  std::vector<ScoredModel> models = {};             ///< In the order in which they were given.
  std::vector<double> probabilities = {};           ///< Posterior, from the evidence.
  std::vector<ElpdEstimate> elpd_differences = {};  ///< From the best model.
  /// The weights that maximize the leave-one-out score of the mixture (Yao et al. 2018).
  std::vector<double> stacking_weights = {};
};

/// Compares models that were fitted to the same observations.
ARTESIAN_DECL ModelComparison compare_models(std::vector<ScoredModel> models);

/// Prints a table with a row for each model.
ARTESIAN_DECL std::ostream& operator<<(std::ostream& out, const ModelComparison& comparison);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/model_comparison.ipp>
#endif
