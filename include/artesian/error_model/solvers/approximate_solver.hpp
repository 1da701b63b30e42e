#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <artesian/error_model/kernels/algebra.hpp>
#include <artesian/error_model/solvers/block_vecchia.hpp>
#include <artesian/error_model/solvers/kernel_factor.hpp>
#include <artesian/error_model/solvers/state_space_solver.hpp>
#include <artesian/numerics/linalg/low_rank.hpp>

namespace artesian::detail {

/// Approximates I + W K W for any kernel, in time linear in the rows, as A + U Uᵀ. U holds low-rank
/// factors of the kernel's smooth summands. The base A has the noise and all that remains: exactly
/// if that has a state-space form, and otherwise as a block Vecchia approximation.
class ApproximateSolver {
 public:
  /// `points` fix the neighbours; they have the observed values for `simulated`. With a state-space
  /// form, they are in order of time.
  ApproximateSolver(const GpTerm& term, Matrix points)
      : summands_{term.other_summands},
        reference_points_{std::move(points)},
        block_cache_{{.max_size = 96, .max_neighbour_count = 384, .min_neighbour_count = 0}} {
    if (term.markov) {
      state_space_.emplace(term.markov, get_row(reference_points_, term.markov->input_index()));
      markov_summands_ = term.markov_summands;
    } else {
      summands_.insert(summands_.end(), term.markov_summands.begin(), term.markov_summands.end());
    }
    if (summands_.empty() && !term.markov) summands_ = {term.covariance};
  }

  /// Returns false if the covariance is not positive definite.
  bool factor(const Vector& values, const Matrix& points, const Vector& weights) {
    // A remainder matters in proportion to each row's precision under the base.
    Vector precisions = weights;
    multiply(precisions, weights);
    if (state_space_) {
      Vector zeros = Vector::Zero(weights.size());
      if (!state_space_->factor(values, weights, zeros)) return false;
      multiply(precisions, state_space_->compute_diagonals().inverse);
    }
    factor_summands(values, points, precisions);
    if (!uses_state_space() && local_covariance_) {
      const BoundKernel kernel{local_covariance_, values};
      if (!vecchia_.factor(block_cache_.get_blocks(kernel, reference_points_),
                           {kernel, points, select_local_features(features_), weights}))
        return false;
    }
    weighted_features_ = scale_rows(features_, weights);
    whitened_features_ = whiten_base(weighted_features_);
    Matrix capacitance = Matrix::Identity(rank(), rank());
    add_product_tn(capacitance, 1, whitened_features_, whitened_features_);
    return low_rank_.factor(capacitance);
  }

  Index rank() const { return features_.cols(); }

  double log_determinant() const {
    const double base = uses_state_space()  ? state_space_.value().log_determinant()
                        : local_covariance_ ? vecchia_.log_determinant()
                                            : 0;
    return base + low_rank_.cholesky().log_determinant();
  }

  /// The base's whitened residuals of each column, above the posterior mean of the weights of U.
  Matrix whiten(const Matrix& columns) const {
    Matrix whitened = whiten_base(columns);
    Matrix weights = multiply_tn(whitened_features_, whitened);
    for (Index j = 0; j < weights.cols() && rank() > 0; ++j)
      low_rank_.cholesky().solve_system(weights.col(j));
    add_product_nn(whitened, -1, whitened_features_, weights);
    return join_rows(whitened, weights);
  }

  /// Replaces `column` by the inverse covariance times it.
  void solve(Eigen::Ref<Vector> column) const {
    const Vector weights = whiten(column).bottomRows(rank());
    for (Index k = 0; k < rank(); ++k) add_scaled(column, -weights[k], weighted_features_.col(k));
    solve_base(column);
  }

  Vector compute_inverse_diagonal() const {
    const Index size = features_.rows();
    Vector result = uses_state_space()  ? state_space_.value().compute_diagonals().inverse
                    : local_covariance_ ? vecchia_.compute_inverse_diagonal(size)
                                        : Vector::Ones(size);
    Matrix solved = weighted_features_;
    for (Index k = 0; k < rank(); ++k) solve_base(solved.col(k));
    if (rank() > 0)
      add_scaled(result, -1, compute_row_squared_norms(low_rank_.compute_woodbury_factor(solved)));
    return result;
  }

  /// The remaining members serve predictions.
  bool uses_state_space() const { return state_space_ && is_low_rank_complete_; }
  const std::optional<StateSpaceSolver>& state_space() const { return state_space_; }

  /// The sum of the summands that U does not represent completely. Empty if there are none.
  const Covariance& local_covariance() const { return local_covariance_; }

  /// U without the weights W, then with them, and then whitened by the base.
  const Matrix& features() const { return features_; }
  const Matrix& weighted_features() const { return weighted_features_; }
  const Matrix& whitened_features() const { return whitened_features_; }

  /// Of the posterior precision of the weights of U.
  const Cholesky& weight_precision() const { return low_rank_.cholesky(); }

  /// The rows of `features()` for other points.
  Matrix compute_features(const Vector& values, const Matrix& points) const {
    Matrix result(points.cols(), 0);
    for (std::size_t s = 0; s < factors_.size(); ++s)
      result = join_columns(result, factors_[s].compute_features({summands_[s], values}, points));
    return result;
  }

  /// The columns that are subtracted from the local covariance, transposed.
  Matrix select_local_features(const Matrix& features) const {
    return transposed(take_columns(features, local_columns_));
  }

 private:
  void factor_summands(const Vector& values, const Matrix& points, const Vector& precisions) {
    factors_.clear();
    local_columns_.clear();
    features_.resize(points.cols(), 0);
    std::vector<Covariance> local_summands = markov_summands_;
    for (const Covariance& summand : summands_) {
      KernelFactor& factor =
          factors_.emplace_back(BoundKernel{summand, values}, points, precisions);
      if (!factor.is_complete()) {
        local_summands.push_back(summand);
        for (Index k = 0; k < factor.rank(); ++k) local_columns_.push_back(rank() + k);
      }
      if (factor.rank() == 0) continue;
      features_ =
          rank() == 0 ? factor.take_features() : join_columns(features_, factor.take_features());
    }
    is_low_rank_complete_ = local_summands.size() == markov_summands_.size();
    local_covariance_ = {};
    for (const Covariance& summand : local_summands)
      local_covariance_ = local_covariance_
                              ? combine_covariances(Combination::sum, local_covariance_, summand)
                              : summand;
  }

  Matrix whiten_base(Matrix columns) const {
    if (!uses_state_space()) return local_covariance_ ? vecchia_.whiten(columns) : columns;
    state_space_.value().whiten(columns);
    return columns;
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): a Ref is written through.
  void solve_base(Eigen::Ref<Vector> column) const {
    if (uses_state_space()) return state_space_.value().solve(column);
    if (local_covariance_) vecchia_.solve(column);
  }

  std::vector<Covariance> summands_;  // Without those of the state-space form.
  std::vector<Covariance> markov_summands_;
  Matrix reference_points_;
  NeighbourBlockCache block_cache_;
  std::optional<StateSpaceSolver> state_space_;

  std::vector<KernelFactor> factors_;  // One for each of `summands_`.
  std::vector<Index> local_columns_;
  bool is_low_rank_complete_ = false;
  Covariance local_covariance_;
  BlockVecchia vecchia_;
  Matrix features_;
  Matrix weighted_features_;
  Matrix whitened_features_;
  LowRankUpdate low_rank_;
};

}  // namespace artesian::detail
