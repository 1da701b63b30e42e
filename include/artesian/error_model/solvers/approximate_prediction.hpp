#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include <artesian/error_model/solvers/prediction.hpp>

namespace artesian::detail {

/// Predicts with an `ApproximateSolver`. Its base predicts each residual and each column of U at
/// the new points, and what the base misses of U is multiplied by the posterior of U's weights.
class ApproximatePredictor {
 public:
  /// `weighted` has columns of weighted values at the fitted rows, and `whitened` the same columns
  /// after `solver.whiten`. The fitted rows have the `weights`.
  GpPrediction predict(const GpSolver& solver, const Vector& values, const Matrix& points,
                       const Vector& weights, const Matrix& weighted, const Matrix& whitened) {
    const ApproximateSolver& approximate = *solver.approximate();
    const Index count = weighted.cols();
    const Matrix features = approximate.compute_features(values, points);
    const Matrix weight_means = take_last_rows(whitened, approximate.rank());
    Vector base_variances = Vector::Zero(points.cols());  // A priori.
    GpPrediction result{Matrix::Zero(points.cols(), count + approximate.rank()), base_variances,
                        base_variances};
    if (approximate.uses_state_space()) {
      Matrix base_whitened = whitened.topRows(weighted.rows());
      add_product_nn(base_whitened, 1, approximate.whitened_features(), weight_means);
      const StateSpaceSolver& fitted = approximate.state_space().value();
      if (!state_space_)
        state_space_.emplace(fitted, get_row(points, fitted.kernel()->input_index()));
      result = state_space_->predict(fitted, values,
                                     join_columns(base_whitened, approximate.whitened_features()));
    } else if (approximate.local_covariance()) {
      points_ = join_columns(solver.points(), points);
      local_features_ =
          approximate.select_local_features(join_rows(approximate.features(), features));
      weights_ = join_rows(weights, Vector::Ones(points.cols()));
      result = predict_locally(approximate, values,
                               join_columns(weighted, approximate.weighted_features()));
    }
    loadings_ = features;
    add_scaled(loadings_, -1, Matrix{result.means.rightCols(approximate.rank())});
    result.means = take_first_columns(result.means, count);
    add_product_nn(result.means, 1, loadings_, weight_means);
    loadings_ = transposed(loadings_);
    if (approximate.rank() > 0) approximate.weight_precision().solve(loadings_);

    // Beyond the fitted points, U can lack variance that was negligible at them.
    const Vector prior_variances =
        BoundKernel{solver.term().covariance, values}.compute_variances(view_points(points));
    omitted_variances_ =
        prior_variances - result.prior_variances - compute_row_squared_norms(features);
    for (double& variance : as_span(omitted_variances_)) variance = std::max(variance, 0.0);
    result.variances += omitted_variances_ + compute_column_squared_norms(loadings_);
    result.prior_variances = prior_variances;
    return result;
  }

  /// After `predict`: the deviations of the GP plus noise of the `new_weights` from their means.
  std::optional<Vector> draw(const GpSolver& solver, const Vector& values,
                             const Vector& new_weights, Random& random) {
    const ApproximateSolver& approximate = *solver.approximate();
    Vector weights = new_weights;
    for (Index i = 0; i < weights.size(); ++i)
      weights[i] /= std::sqrt(1 + weights[i] * weights[i] * omitted_variances_[i]);
    std::optional<Vector> result = Vector(weights.size());
    if (approximate.uses_state_space()) {
      result =
          state_space_.value().draw(approximate.state_space().value(), values, weights, random);
    } else if (approximate.local_covariance()) {
      result = draw_locally(approximate, values, weights, random);
    } else {
      for (Index i = 0; i < weights.size(); ++i) (*result)[i] = random.normal() / weights[i];
    }
    Vector z(loadings_.rows());
    for (double& entry : as_span(z)) entry = random.normal();
    if (result) add_scaled(*result, 1, multiply_vector_t(loadings_, z));
    return result;
  }

 private:
  // The blocks are cached while the points stay the same, which they do not with `simulated`.
  NeighbourBlocks get_blocks(const BoundKernel& kernel, Index fitted_count, bool is_sequential) {
    if (!equal(points_, cached_points_)) block_caches_ = {};
    cached_points_ = points_;
    std::optional<NeighbourBlockCache>& cache = block_caches_.at(is_sequential ? 1 : 0);
    if (!cache)
      cache.emplace(BlockOptions{.max_size = 96,
                                 .max_neighbour_count = 384,
                                 .min_neighbour_count = 96,
                                 .known_count = fitted_count,
                                 .is_sequential = is_sequential});
    return cache->get_blocks(kernel, points_);
  }

  GpPrediction predict_locally(const ApproximateSolver& solver, const Vector& values,
                               const Matrix& weighted) {
    const RemainderKernel kernel{
        {solver.local_covariance(), values}, points_, local_features_, weights_};
    const Index fitted_count = weighted.rows();
    const Index new_count = points_.cols() - fitted_count;
    GpPrediction result{
        Matrix(new_count, weighted.cols()), Vector(new_count),
        kernel.kernel.compute_variances(view_points(points_, fitted_count, new_count))};
    add_scaled(result.prior_variances, -1,
               compute_column_squared_norms(local_features_).tail(new_count));
    // With the weight 1 / sd, the noise that a new point gets here loses no precision.
    for (Index i = 0; i < new_count; ++i)
      weights_[fitted_count + i] =
          1 / std::sqrt(std::max(result.prior_variances[i], 1e-12 / std::pow(weights_[0], 2)));
    const NeighbourBlocks blocks = get_blocks(kernel.kernel, fitted_count, false);
    for (const NeighbourBlock& block : *blocks) {
      if (!kernel.factor(block, block_solver_))
        fail("the covariance of the forecast rows is not positive definite");
      const Index count = block.neighbour_count;
      const Matrix gains =
          block_solver_.cholesky().lower().bottomLeftCorner(block.size() - count, count);
      Matrix columns =
          join_rows(take_rows(weighted, std::span{block.indices}.first(to_size(count))),
                    Matrix::Zero(gains.rows(), weighted.cols()));
      block_solver_.cholesky().solve(columns);
      const Matrix means = multiply_nn(gains, columns.topRows(count));
      const Vector explained = compute_row_squared_norms(gains);
      for (Index k = 0; const Index index : block.members()) {
        const Index i = index - fitted_count;
        const double weight = weights_[index];
        for (Index j = 0; j < means.cols(); ++j) result.means(i, j) = means(k, j) / weight;
        result.variances[i] =
            std::max(result.prior_variances[i] - explained[k++] / (weight * weight), 0.0);
      }
    }
    return result;
  }

  // Each block is drawn given its neighbours, whose deviations are zero if they are fitted.
  std::optional<Vector> draw_locally(const ApproximateSolver& solver, const Vector& values,
                                     const Vector& new_weights, Random& random) {
    assign(weights_.tail(new_weights.size()), new_weights);
    const RemainderKernel kernel{
        {solver.local_covariance(), values}, points_, local_features_, weights_};
    Vector deviations = Vector::Zero(points_.cols());  // Weighted.
    const NeighbourBlocks blocks =
        get_blocks(kernel.kernel, points_.cols() - new_weights.size(), true);
    for (const NeighbourBlock& block : *blocks) {
      if (!kernel.factor(block, block_solver_)) return std::nullopt;
      Vector local(block.size());
      for (Index i = 0; i < block.size(); ++i) local[i] = deviations[at(block.indices, i)];
      block_solver_.cholesky().solve(local);
      for (Index i = block.neighbour_count; i < block.size(); ++i) local[i] = random.normal();
      local = block_solver_.cholesky().multiply(local);
      for (Index i = block.neighbour_count; i < block.size(); ++i)
        deviations[at(block.indices, i)] = local[i];
    }
    return deviations.tail(new_weights.size()).cwiseQuotient(new_weights);
  }

  std::optional<StateSpacePredictor> state_space_;
  std::array<std::optional<NeighbourBlockCache>, 2>
      block_caches_;  // For predictions and for draws.
  Matrix cached_points_;
  DenseSolver block_solver_;

  // Of the fitted points and then the new ones.
  Matrix points_;
  Matrix local_features_;
  Vector weights_;

  Matrix loadings_;  // Of each new point on the whitened weights of U.
  Vector omitted_variances_;
};

}  // namespace artesian::detail
