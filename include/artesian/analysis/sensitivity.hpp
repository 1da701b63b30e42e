#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <artesian/core/run_statistics.hpp>

namespace artesian {

/// A measure of each factor (a row) for each output or each observation group (a column), with its
/// standard error.
struct SensitivityMeasure {
  Matrix by_output = {};        ///< Factors by outputs.
  Matrix by_output_error = {};  ///< The standard errors of `by_output`.
  Matrix by_group = {};         ///< Factors by observation groups.
  Matrix by_group_error = {};   ///< The standard errors of `by_group`.
};

/// The members that `SobolIndices` and `MorrisEffects` have in common.
struct SensitivityStudy {
  /// Each parameter that is not fixed, except that a `ParameterGroup` or a set of correlated
  /// parameters is one factor.
  std::vector<std::string> factors = {};
  std::vector<std::string> groups = {};  ///< Of the observations.
  RunStatistics runs = {};               ///< The model runs of the analysis.
  std::vector<std::string> notes = {};   ///< Sentences for the user, such as warnings.
};

/// Fractions of an output's prior variance; NaN for a constant output. Those of a group are of the
/// sum of its outputs' variances. Print it with `<<`.
struct SobolIndices : SensitivityStudy {
  SensitivityMeasure first_order = {};  ///< Of the factor alone.
  SensitivityMeasure total = {};        ///< With all its interactions.
};

/// Statistics of elementary effects: the change in an output when a factor moves by half of its
/// prior's probability, divided by that half. A group has the mean over its outputs. Print it with
/// `<<`.
struct MorrisEffects : SensitivityStudy {
  SensitivityMeasure mean_absolute = {};  ///< μ*, by which to rank the factors.
  SensitivityMeasure mean = {};           ///< μ; near zero for a factor of several parameters.
  SensitivityMeasure sd = {};             ///< σ, from nonlinearity and interactions.
};

/// Prints the indices of the factors for each observation group, and the notes.
ARTESIAN_DECL std::ostream& operator<<(std::ostream& out, const SobolIndices& indices);

/// Prints μ* and σ of the factors for each observation group, and the notes.
ARTESIAN_DECL std::ostream& operator<<(std::ostream& out, const MorrisEffects& effects);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/sensitivity.ipp>
#endif
