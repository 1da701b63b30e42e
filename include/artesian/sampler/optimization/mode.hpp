#pragma once

#include <string>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// The posterior's highest mode in the priors' standard normal space, and its Laplace
/// approximation.
struct Mode {
  std::vector<std::string> names = {};  ///< Of the parameters and the hyperparameters.
  Vector values = {};                   ///< At the mode, in their own units.
  /// The linearised covariance of `values`. Under Gaussian noise the hyperparameters have only
  /// their variances, with the others held fixed.
  Matrix covariance = {};
  double log_likelihood = 0;  ///< At the mode.
};

}  // namespace artesian
