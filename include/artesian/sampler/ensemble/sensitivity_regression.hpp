#pragma once

#include <algorithm>
#include <vector>

#include <artesian/numerics/regression/variance_components.hpp>
#include <artesian/sampler/ensemble/output_components.hpp>
#include <artesian/sampler/ensemble/run_history.hpp>

namespace artesian::detail {

/// Estimates the Jacobian G of the output components at the last batch, once for each fold of the
/// members and without that fold's runs. A gain that is independent of a member leaves that
/// member's error distributed like the true parameters' error, however inaccurate G is.
///
/// G = Aᵀ Fᵀ W, where W holds the groups' weights and A is a fold's `coefficients`.
class SensitivityRegression {
 public:
  struct Fold {
    Index index;
    Matrix coefficients;
    Matrix smoothed_coefficients;         ///< Fᵀ W C W F A.
    std::vector<Index> residual_indices;  ///< The members of the last batch in other folds.
    /// The prior covariance of the components: G C Gᵀ plus that of the regression's residuals.
    Matrix covariance;
  };

  /// The arguments must outlive it.
  SensitivityRegression(const RunHistory& history, const OutputComponents& components,
                        Index fold_count)
      : history_{&history},
        components_{&components},
        prior_{history.grams(), history.batch_starts(), components.values,
               compute_target_weights(components)},
        relevance_{prior_.get_relevance_to_last_batch()},
        solved_values_{multiply_nn(prior_.precision(), components.values)},
        fold_runs_(to_size(fold_count)) {
    covariance_gram_.setZero(history.run_count(), history.run_count());
    for (Index g = 0; const Matrix& gram : history.covariance_grams()) {
      add_scaled(covariance_gram_, group_weights()[g] * group_weights()[g], gram);
      ++g;
    }
    for (Index run = 0; const RunHistory::Batch& batch : history.batches()) {
      for (const Index id : batch.ids) at(fold_runs_, get_fold_index(id)).push_back(run++);
    }
    compute_residuals();
  }

  Index fold_count() const { return std::ssize(fold_runs_); }
  Index get_fold_index(Index id) const { return id % fold_count(); }
  const Vector& group_weights() const { return prior_.group_weights(); }

  /// The mean squared error of a held-out run's components, summed over them.
  double held_out_error() const { return held_out_error_; }

  Fold make_fold(Index index) const {
    Fold fold{index, scale_rows(exclude_fold(index, solved_values_), relevance_), {}, {}, {}};
    fold.smoothed_coefficients = multiply_nn(covariance_gram_, fold.coefficients);
    for (Index i = 0; const Index id : history_->batches().back().ids) {
      if (get_fold_index(id) != index) fold.residual_indices.push_back(i);
      ++i;
    }
    const Matrix residuals = take_rows(residuals_, fold.residual_indices);
    fold.covariance = multiply_tn(fold.coefficients, fold.smoothed_coefficients);
    add_product_tn(fold.covariance, get_residual_weight(fold), residuals, residuals);
    add_scaled(fold.covariance, shrinkage, residual_target_);
    return fold;
  }

  /// The weights of the runs' outputs that give the fold's G times x, for any output. `projections`
  /// has the columns Fᵀ W x.
  Matrix compute_prediction_weights(Index fold_index, const Matrix& projections) const {
    return exclude_fold(fold_index,
                        multiply_nn(prior_.precision(), scale_rows(projections, relevance_)));
  }

  /// The weights of the runs' outputs that give the covariance between any output's residual and
  /// the components' residuals, times `columns`.
  Matrix compute_residual_weights(const Fold& fold, const Matrix& columns) const {
    Matrix weights =
        multiply_nn(take_columns(residual_weights_, fold.residual_indices),
                    multiply_nn(take_rows(residuals_, fold.residual_indices), columns));
    scale(weights, get_residual_weight(fold));
    return weights;
  }

 private:
  // Of the residuals' sample covariance, toward its diagonal in the whitened rows.
  static constexpr double shrinkage = 0.4;

  // A component counts by the fraction of its observed variance that is not noise.
  static Vector compute_target_weights(const OutputComponents& components) {
    Vector weights = compute_column_squared_norms(components.values);
    for (double& weight : as_span(weights))
      weight /= weight + static_cast<double>(components.values.rows());
    return weights;
  }

  static double get_residual_weight(const Fold& fold) {
    return (1 - shrinkage) /
           static_cast<double>(std::max<std::size_t>(fold.residual_indices.size(), 1));
  }

  // The residuals of a fold's runs, predicted from all other runs. `solved` is precision × targets.
  Matrix compute_held_out_residuals(Index fold_index, const Matrix& solved) const {
    const std::vector<Index>& runs = at(fold_runs_, fold_index);
    Matrix residuals = take_rows(solved, runs);
    Cholesky block;
    if (runs.empty()) return residuals;
    if (!block.factor(take_rows(take_columns(prior_.precision(), runs), runs)))
      fail("the regression of the outputs on the parameters is singular");
    for (Index c = 0; c < residuals.cols(); ++c) block.solve_system(residuals.col(c));
    return residuals;
  }

  // Converts precision × targets into the same product for the runs outside the fold.
  Matrix exclude_fold(Index fold_index, Matrix solved) const {
    const Matrix residuals = compute_held_out_residuals(fold_index, solved);
    add_product_nn(solved, -1, take_columns(prior_.precision(), at(fold_runs_, fold_index)),
                   residuals);
    return solved;
  }

  void compute_residuals() {
    const Index first = history_->batch_starts().end()[-2];
    const Index count = history_->run_count() - first;
    residual_weights_.resize(history_->run_count(), count);
    for (Index index = 0; index < fold_count(); ++index) {
      held_out_error_ += squared_norm(compute_held_out_residuals(index, solved_values_)) /
                         static_cast<double>(history_->run_count());
      std::vector<Index> runs = at(fold_runs_, index);
      std::erase_if(runs, [first](Index run) { return run < first; });
      Matrix weights =
          compute_prediction_weights(index, take_columns(prior_.weighted_gram(), runs));
      scale(weights, -1);
      for (Index j = 0; const Index run : runs) {
        weights(run, j) += 1;
        assign(residual_weights_.col(run - first), weights.col(j++));
      }
    }
    residuals_ = multiply_tn(residual_weights_, components_->values);
    const Matrix& patterns = components_->whitened_patterns;
    Vector row_variances = compute_row_squared_norms(multiply_nt(patterns, residuals_));
    divide(row_variances, static_cast<double>(count));
    residual_target_ = multiply_tn(patterns, scale_rows(patterns, row_variances));
  }

  const RunHistory* history_;
  const OutputComponents* components_;
  VarianceComponents prior_;
  Vector relevance_;
  Matrix solved_values_;
  std::vector<std::vector<Index>> fold_runs_;
  Matrix covariance_gram_;   // Fᵀ W C W F.
  Matrix residual_weights_;  // A column of run weights for each residual of the last batch.
  Matrix residuals_;         // A row for each of those.
  Matrix residual_target_;
  double held_out_error_ = 0;
};

}  // namespace artesian::detail
