#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <artesian/core/concepts/likelihood.hpp>
#include <artesian/error_model/noise_weights.hpp>
#include <artesian/error_model/solvers/gp_solver.hpp>
#include <artesian/numerics/linalg/low_rank.hpp>
#include <artesian/numerics/statistics/normal.hpp>

namespace artesian::detail {

/// The joint Gaussian of fitted residuals: noise on the diagonal, a GP on some groups, and the
/// error of an approximate model across all of them.
class GaussianResiduals {
 public:
  /// One GP, with the whitened columns of the low-rank term on its rows.
  struct Block {
    GpSolver solver;
    Index first = 0;  ///< In `rows()`.
    Matrix whitened_factor = {};

    Index size() const { return std::ssize(solver.rows()); }
  };

  /// `rows` include all the fitted rows of the GPs' groups.
  GaussianResiduals(const Observations& table, const std::vector<GpTerm>& terms,
                    std::vector<Index> rows)
      : rows_{std::move(rows)} {
    std::vector<int> has_gp(table.groups().size());
    for (const GpTerm& term : terms) at(has_gp, term.group) = 1;
    std::erase_if(rows_, [&](Index i) { return at(has_gp, table.get_group_index(i)) == 1; });
    independent_count_ = std::ssize(rows_);
    for (const GpTerm& term : terms) {
      const Block& block = blocks_.emplace_back(Block{GpSolver{term, table}, std::ssize(rows_)});
      rows_.insert(rows_.end(), block.solver.rows().begin(), block.solver.rows().end());
    }
  }

  /// In the order in which `condition` takes their residuals and variances.
  const std::vector<Index>& rows() const { return rows_; }

  /// Returns the log-likelihood (equation 4 of Xu et al. 2017), or NaN if the covariance is not
  /// positive definite. `outputs` and `error` cover the whole table.
  double condition(const Vector& values, const Vector& outputs, const Vector& residuals,
                   const Vector& noise_variances, const OutputError& error) {
    if (error.variance.size() > 0) {
      total_variances_ = noise_variances;
      for (Index i = 0; i < total_variances_.size(); ++i)
        total_variances_[i] += error.variance[at(rows_, i)];
    }
    noise_.update(error.variance.size() > 0 ? total_variances_ : noise_variances);
    // Minus twice the log-likelihood.
    double deviance = noise_.log_determinant() + static_cast<double>(residuals.size()) * log_two_pi;
    residuals_ = weights().cwiseProduct(residuals);
    deviance += squared_norm(residuals_.head(independent_count_));
    for (Block& block : blocks_) {
      if (!block.solver.condition(values, outputs, weights().segment(block.first, block.size()),
                                  residuals_.segment(block.first, block.size()))) {
        return not_a_number;
      }
      deviance += block.solver.log_determinant() + squared_norm(block.solver.whitened());
    }
    whitened_weight_mean_.resize(error.factor.cols());
    if (error.factor.cols() > 0) deviance += apply_low_rank_update(error.factor);
    return -deviance / 2;
  }

  const std::vector<Block>& blocks() const { return blocks_; }

  /// Given the data, the weights w of the low-rank term's columns have precision L Lᵀ, and
  /// Lᵀw has the mean `whitened_weight_mean()`.
  const Cholesky& low_rank_precision() const { return low_rank_.cholesky(); }
  const Vector& whitened_weight_mean() const { return whitened_weight_mean_; }

  /// The weighted residuals minus the GPs' prior means, and their weights.
  const Vector& residuals() const { return residuals_; }
  const Vector& weights() const { return noise_.weights(); }

  /// A block's weighted residuals, beside the first `count` weighted columns of the low-rank term.
  Matrix get_weighted_columns(const Block& block, Index count) const {
    const Matrix column = residuals_.segment(block.first, block.size());
    return count == 0
               ? column
               : join_columns(column, weighted_factor_.block(block.first, 0, block.size(), count));
  }

  /// Replaces weighted residuals by the inverse covariance, without its low-rank term, times them.
  void solve(Eigen::Ref<Vector> weighted) const {
    for (const Block& block : blocks_)
      block.solver.solve(weighted.segment(block.first, block.size()));
  }

  /// The matrix W for which the low-rank term subtracts W Wᵀ from the inverse covariance.
  Matrix compute_woodbury_factor() const {
    if (whitened_weight_mean_.size() == 0) return {};
    Matrix solved = weighted_factor_;
    for (Index k = 0; k < solved.cols(); ++k) solve(solved.col(k));
    return low_rank_.compute_woodbury_factor(solved);
  }

  /// The distribution of each residual given all the others.
  struct Conditionals {
    Vector z;  ///< The residual, standardized by that distribution.
    Vector sds;

    double compute_log_density(Index i) const {
      return -std::log(sds[i]) - (z[i] * z[i] + log_two_pi) / 2;
    }
  };

  /// Rasmussen and Williams (2006), section 5.4.2.
  Conditionals leave_one_out() const {
    Vector solved = residuals_;
    solve(solved);
    Vector precisions = Vector::Ones(solved.size());
    for (const Block& block : blocks_)
      assign(precisions.segment(block.first, block.size()),
             block.solver.compute_inverse_diagonal());
    const Matrix woodbury_factor = compute_woodbury_factor();
    for (Index k = 0; k < woodbury_factor.cols(); ++k) {
      add_scaled(solved, -dot(woodbury_factor.col(k), residuals_), woodbury_factor.col(k));
      for (Index i = 0; i < woodbury_factor.rows(); ++i)
        precisions[i] -= woodbury_factor(i, k) * woodbury_factor(i, k);
    }
    Conditionals result{Vector(solved.size()), Vector(solved.size())};
    for (Index i = 0; i < solved.size(); ++i) {
      const double sqrt_precision = std::sqrt(precisions[i]);
      result.z[i] = solved[i] / sqrt_precision;
      result.sds[i] = 1 / (sqrt_precision * weights()[i]);
    }
    return result;
  }

 private:
  // Returns the change in the deviance.
  double apply_low_rank_update(const Matrix& factor) {
    // Without a GP and under known noise, the covariance is the same from call to call.
    const bool is_cached =
        blocks_.empty() && equal(factor, cached_factor_) && equal(weights(), cached_weights_);
    if (!is_cached && !factor_low_rank(factor)) return not_a_number;
    for (Index k = 0; k < factor.cols(); ++k) {
      whitened_weight_mean_[k] =
          dot(as_vector(as_span(weighted_factor_.col(k)).first(to_size(independent_count_))),
              residuals_.head(independent_count_));
      for (const Block& block : blocks_)
        whitened_weight_mean_[k] += dot(block.whitened_factor.col(k), block.solver.whitened());
    }
    return low_rank_.compute_deviance_change(whitened_weight_mean_);
  }

  bool factor_low_rank(const Matrix& factor) {
    const Index rank = factor.cols();
    weighted_factor_.resize(weights().size(), rank);
    for (Index k = 0; k < rank; ++k) {
      for (Index i = 0; i < weights().size(); ++i)
        weighted_factor_(i, k) = weights()[i] * factor(at(rows_, i), k);
    }
    Matrix capacitance = Matrix::Identity(rank, rank);
    // Up to rank 10, dot products are faster than Eigen's `rankUpdate` and than a tiled product.
    const auto add_gram = [&](const Eigen::Ref<const Matrix>& columns) {
      for (Index j = 0; j < rank; ++j) {
        for (Index i = j; i < rank; ++i) capacitance(i, j) += dot(columns.col(i), columns.col(j));
      }
    };
    add_gram(weighted_factor_.topRows(independent_count_));
    for (Block& block : blocks_) {
      block.whitened_factor =
          block.solver.whiten(weighted_factor_.middleRows(block.first, block.size()));
      add_gram(block.whitened_factor);
    }
    const bool factored = low_rank_.factor(capacitance);
    cached_factor_ = factored && blocks_.empty() ? factor : Matrix{};
    cached_weights_ = weights();
    return factored;
  }

  std::vector<Index> rows_;
  Index independent_count_ = 0;  // The rows without a GP come first.
  std::vector<Block> blocks_;
  Vector total_variances_;  // With those of an approximate model.
  NoiseWeights noise_;
  Vector residuals_;
  Matrix weighted_factor_;
  Matrix cached_factor_;
  Vector cached_weights_;
  LowRankUpdate low_rank_;
  Vector whitened_weight_mean_;
};

}  // namespace artesian::detail
