#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <artesian/support/arrays.hpp>

// Convergence diagnostics after Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Draws of
// one quantity come as a matrix with one column for each chain.

namespace artesian {

/// The MCMC convergence diagnostics of one quantity (Vehtari et al. 2021). They are NaN for fewer
/// than four draws in a chain, and for a constant quantity.
struct Diagnostics {
  double rhat = not_a_number;  ///< The larger of the rank-normalised and the folded split R-hat.
  double ess_bulk = not_a_number;  ///< The effective sample size of the rank-normalised draws.
  /// The smaller effective sample size of the 5 % and 95 % quantiles.
  double ess_tail = not_a_number;
  double mcse = not_a_number;  ///< The Monte Carlo standard error of the mean.
  /// The shape of a generalized Pareto fit to the heavier tail. Moments of order 1 / k do not
  /// exist.
  double pareto_k = not_a_number;
  /// False if a tail is so heavy that rare draws dominate the mean, and `mcse` may be far too
  /// small.
  bool is_mcse_reliable = true;
};

namespace detail {

/// Splits each chain in half, so that R-hat detects a drift within it.
ARTESIAN_DECL Matrix split_chains(const Matrix& chains);

/// The effective sample size of split chains, by Geyer's (1992) initial monotone sequence.
ARTESIAN_DECL double compute_ess(Matrix halves);

/// The within-chain variance, and the estimate of the posterior variance from all chains.
struct ChainVariances {
  double within = 0;
  double pooled = 0;

  ARTESIAN_DECL explicit ChainVariances(Matrix chains);
  ARTESIAN_DECL ChainVariances(const Matrix& centered_chains, Matrix means);

  double rhat() const { return std::sqrt(pooled / within); }
};

/// The normal scores of all whole and half ranks of split chains, which all quantities share.
class NormalScores {
 public:
  ARTESIAN_DECL NormalScores(Index chain_length, Index chain_count);

  /// `index` is 0 for rank 1, 1 for rank 1.5, and so on.
  double get_score(std::size_t index) const {
    return index < scores_.size() ? scores_[index] : -scores_[2 * scores_.size() - 2 - index];
  }

 private:
  std::vector<double> scores_;  // Up to the middle rank; the others follow by symmetry.
};

/// The split chains after rank normalization, and after folding about the median too.
class RankedChains {
 public:
  ARTESIAN_DECL RankedChains(const Matrix& chains, const NormalScores& scores);

  ARTESIAN_DECL double rhat() const;
  ARTESIAN_DECL double ess() const;

  /// The lesser ESS of the 5 % and 95 % quantiles.
  ARTESIAN_DECL double compute_tail_ess() const;

 private:
  Matrix bulk_;
  Matrix folded_;
};

ARTESIAN_DECL bool can_diagnose(const Matrix& chains);

/// NaN has no rank, and sorting it is undefined.
ARTESIAN_DECL void require_no_nan(const Matrix& chains);

}  // namespace detail

/// Diagnoses the draws of one quantity, given with one column for each chain. Throws if one is NaN.
ARTESIAN_DECL Diagnostics diagnose(const Matrix& chains);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/numerics/statistics/convergence.ipp>
#endif
