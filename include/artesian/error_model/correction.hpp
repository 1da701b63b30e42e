#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <artesian/error_model/gaussian_residuals.hpp>
#include <artesian/error_model/solvers/approximate_prediction.hpp>

namespace artesian::detail {

/// Predicts the model's errors at other rows from the fitted residuals: equations 5 to 7 of Xu et
/// al. (2017), extended by the error of an approximate model.
class Correction {
 public:
  /// For each of the rows. They exclude the noise.
  struct Moments {
    Vector mean;       ///< The model's output and its expected error.
    Vector structure;  ///< The GP's variance.
    Vector surrogate;  ///< The variance that the approximate model adds.
  };

  /// `groups` holds each row's group index in the fitted table.
  Correction(const GaussianResiduals& residuals, const Observations& table, std::vector<Index> rows,
             const std::vector<Index>& groups)
      : rows_{std::move(rows)} {
    for (const auto& block : residuals.blocks()) {
      std::vector<Index> indices;
      std::vector<Index> table_rows;
      for (Index i = 0; i < std::ssize(rows_); ++i) {
        if (at(groups, i) != block.solver.term().group) continue;
        indices.push_back(i);
        table_rows.push_back(at(rows_, i));
      }
      // A table with no row of this group need not have the GP's columns.
      group_rows_.push_back(
          {indices, {table_rows.empty() ? GpTerm{} : block.solver.term(), table, table_rows}});
      const std::optional<StateSpaceSolver>& state_space = block.solver.state_space();
      if (!state_space || table_rows.empty()) continue;
      group_rows_.back().predictor.emplace(
          *state_space,
          get_row(group_rows_.back().inputs.points(), state_space->kernel()->input_index()));
    }
  }

  /// `residuals` must be conditioned on the same `values` and `error`.
  Moments moments(const GaussianResiduals& residuals, const Vector& values, const Vector& outputs,
                  const OutputError& error) {
    const Index count = std::ssize(rows_);
    Moments result{Vector(count), Vector::Zero(count), Vector::Zero(count)};
    loadings_.resize(error.factor.cols(), count);
    for (Index i = 0; i < count; ++i) {
      const Index row = at(rows_, i);
      result.mean[i] = outputs[row];
      if (error.variance.size() > 0) result.surrogate[i] = error.variance[row];
      for (Index k = 0; k < loadings_.rows(); ++k) loadings_(k, i) = error.factor(row, k);
    }
    for (std::size_t b = 0; b < group_rows_.size(); ++b) {
      group_rows_[b].inputs.update(outputs);
      add_gp(residuals, residuals.blocks()[b], group_rows_[b], values, result);
    }
    if (loadings_.rows() > 0) {
      residuals.low_rank_precision().solve(loadings_);
      for (Index i = 0; i < count; ++i) {
        result.mean[i] += dot(loadings_.col(i), residuals.whitened_weight_mean());
        result.surrogate[i] += squared_norm(loadings_.col(i));
      }
    }
    return result;
  }

  /// After `moments`: one joint draw of all the rows' deviations from their means, with
  /// independent noise of the given variances.
  Vector deviations(const GaussianResiduals& residuals, const Vector& values,
                    const Vector& noise_variances, Random& random) {
    Vector result = draw_standard_normal(noise_variances.size(), random);
    for (Index i = 0; i < result.size(); ++i) result[i] *= std::sqrt(noise_variances[i]);
    for (std::size_t b = 0; b < group_rows_.size(); ++b) {
      draw_gp(residuals.blocks()[b].solver, group_rows_[b], values, noise_variances, random,
              result);
    }
    const Vector low_rank_weights = draw_standard_normal(loadings_.rows(), random);
    for (Index i = 0; i < result.size(); ++i) result[i] += dot(loadings_.col(i), low_rank_weights);
    return result;
  }

 private:
  // The rows of one GP's group.
  struct GroupRows {
    std::vector<Index> indices;
    InputPoints inputs;
    Vector prior_variances = {};
    std::optional<StateSpacePredictor> predictor = {};
    ApproximatePredictor approximate_predictor = {};
  };

  static Vector draw_standard_normal(Index count, Random& random) {
    Vector result(count);
    for (double& z : result) z = random.normal();
    return result;
  }

  void add_gp(const GaussianResiduals& residuals, const GaussianResiduals::Block& block,
              GroupRows& group, const Vector& values, Moments& result) {
    if (group.indices.empty()) return;
    const GpSolver& solver = block.solver;
    const Matrix& points = group.inputs.points();
    Matrix whitened(solver.whitened().size(), 1 + loadings_.rows());
    assign(whitened.col(0), solver.whitened());
    for (Index k = 0; k < loadings_.rows(); ++k)
      assign(whitened.col(1 + k), block.whitened_factor.col(k));
    const std::optional<StateSpaceSolver>& state_space = solver.state_space();
    const GpPrediction prediction = [&] {
      if (state_space && group.predictor)
        return group.predictor->predict(*state_space, values, whitened);
      if (solver.approximate() == nullptr)
        return dense_predictor_.predict(solver, values, points, whitened);
      return group.approximate_predictor.predict(
          solver, values, points, residuals.weights().segment(block.first, block.size()),
          residuals.get_weighted_columns(block, loadings_.rows()), whitened);
    }();
    group.prior_variances = prediction.prior_variances;
    for (Index i = 0; const Index index : group.indices) {
      const auto& prior_mean = solver.term().mean;
      result.mean[index] +=
          prediction.means(i, 0) + (prior_mean ? prior_mean(values, as_span(points.col(i))) : 0);
      result.structure[index] = prediction.variances[i];
      for (Index k = 0; k < loadings_.rows(); ++k)
        loadings_(k, index) -= prediction.means(i, 1 + k);
      ++i;
    }
  }

  void draw_gp(const GpSolver& solver, GroupRows& group, const Vector& values,
               const Vector& noise_variances, Random& random, Vector& result) {
    if (group.indices.empty()) return;
    Vector weights(std::ssize(group.indices));
    for (Index i = 0; i < weights.size(); ++i) {
      const double min_variance = std::max(1e-10 * group.prior_variances[i], 1e-200);
      weights[i] = 1 / std::sqrt(std::max(noise_variances[at(group.indices, i)], min_variance));
    }
    const std::optional<StateSpaceSolver>& state_space = solver.state_space();
    const std::optional<Vector> draw = [&] {
      if (state_space && group.predictor)
        return group.predictor->draw(*state_space, values, weights, random);
      if (solver.approximate() != nullptr)
        return group.approximate_predictor.draw(solver, values, weights, random);
      return dense_predictor_.draw(solver, values, group.inputs.points(), weights, random);
    }();
    if (!draw) fail("the covariance of the forecast rows is not positive definite");
    for (Index i = 0; const Index index : group.indices) result[index] = (*draw)[i++];
  }

  std::vector<Index> rows_;
  std::vector<GroupRows> group_rows_;
  Matrix loadings_;  // Of each row on the low-rank term's whitened weights.
  DensePredictor dense_predictor_;
};

}  // namespace artesian::detail
