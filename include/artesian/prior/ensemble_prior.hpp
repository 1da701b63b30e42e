#pragma once

#include <memory>
#include <string>
#include <vector>

#include <artesian/core/parameters.hpp>

namespace artesian {

/// A prior given by draws from it, such as realizations from a geostatistical program: the Gaussian
/// with their mean and covariance. `EnsembleSmoother` starts from the members themselves.
struct EnsemblePrior {
  std::string name = "ensemble";        ///< Of the group.
  Matrix members = {};                  ///< A row for each member, and a column for each parameter.
  std::vector<std::string> names = {};  ///< By default NAME_1, NAME_2 and so on.
  bool logarithmic = false;             ///< The natural logarithms are Gaussian.
  Matrix points = {};                   ///< A row of coordinates for each parameter, for maps.

  /// Appends a parameter for each column of `members`, and their group; see `JointPrior`.
  ARTESIAN_DECL void add_to(Parameters& parameters) const;
};

namespace detail {

inline constexpr Index min_prior_member_count = 5;

/// The factor of the sample correlations of `normal_scores`, which has a column for each member and
/// rows of mean 0 and variance 1. A nugget of 1e-4 gives a rank-deficient ensemble a density.
ARTESIAN_DECL std::shared_ptr<const CovarianceFactor> factor_ensemble_correlations(
    Matrix normal_scores);

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/prior/ensemble_prior.ipp>
#endif
