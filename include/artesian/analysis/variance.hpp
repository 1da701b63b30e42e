#pragma once

#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/random.hpp>

namespace artesian {

/// The sources of a forecast's variance, as fractions that sum to one.
struct VarianceShares {
  double parameters = 0;    ///< The variance of the corrected mean between draws.
  double structure = 0;     ///< The GP's conditional variance of the correction.
  double surrogate = 0;     ///< The surrogate's error variance.
  double unresolvable = 0;  ///< The nugget.
  double measurement = 0;   ///< The measurement error.
  double variance = 0;      ///< The total, in the observation's units squared.
  double models = 0;        ///< The variance between the means of averaged models.
};

namespace detail {

/// Divides the variances by their total. If that is zero, the fraction `parameters` is 1.
ARTESIAN_DECL VarianceShares to_variance_fractions(VarianceShares variances);

/// The bin index of each column of `points`, by k-means on standardized coordinates.
ARTESIAN_DECL std::vector<Index> assign_bins(const Matrix& points, Index bin_count, Random random);

struct BinnedVariance {
  double between = 0;
  double within = 0;
};

/// Algorithm A1 of Xu et al. (2017), with bins weighted by size so that the two parts add up.
ARTESIAN_DECL BinnedVariance compute_binned_variance(const Vector& values,
                                                     const std::vector<Index>& bin_indices,
                                                     Index bin_count);

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/variance.ipp>
#endif
