#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/numerics/linalg/pivoted_cholesky.hpp>
#include <artesian/numerics/regression/ridge.hpp>
#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/mcmc/thinned_window.hpp>

namespace artesian::detail {

/// The adaptive error model: learns the differences between neighbouring levels at the chains'
/// states, and corrects each level by the sum of those above it.
class LevelErrors {
 public:
  LevelErrors(LevelError kind, const Target& target, Index chain_count)
      : kind_{kind}, dimension_{target.model_dimension}, corrections_(target.levels.size()) {
    const Index capacity = std::min(std::max(min_capacity, samples_per_slope * dimension_),
                                    max_draws_with_outputs(target.levels.back().output_count));
    for (Index level = 0; level < target.finest(); ++level)
      differences_.emplace_back(to_size(chain_count), ThinnedWindow{capacity / chain_count + 2});
  }

  /// Null while there is nothing to correct.
  const BiasCorrection* get_correction(Index level) const {
    const BiasCorrection& correction = at(corrections_, level);
    return correction.offset.size() > 0 ? &correction : nullptr;
  }

  /// Takes runs of two levels at one point.
  void add(Index chain_index, const Evaluation& coarse, const Evaluation& fine) {
    if (kind_ == LevelError::none || fine.level != coarse.level + 1 || !fine.failure.empty() ||
        !coarse.failure.empty() || fine.outputs.size() != coarse.outputs.size()) {
      return;
    }
    at(at(differences_, coarse.level), chain_index).add([&] {
      return Draw{.point = fine.point, .outputs = fine.outputs - coarse.outputs};
    });
  }

  void fit() {
    BiasCorrection sum;
    Matrix residuals;  // Scaled so that their cross products are the covariance.
    for (Index level = std::ssize(differences_) - 1; level >= 0; --level) {
      const std::vector<const Draw*> samples = pool_draws(at(differences_, level));
      if (std::ssize(samples) < samples_per_rank) {
        sum = {};
        continue;
      }
      const Index output_count = samples.front()->outputs.size();
      if (sum.offset.size() == 0) {
        sum = {Vector::Zero(output_count),
               Matrix::Zero(output_count, kind_ == LevelError::affine ? dimension_ : 0)};
        residuals.resize(0, output_count);
      }
      const Matrix level_residuals = add_regression(samples, sum);
      residuals.conservativeResize(residuals.rows() + level_residuals.rows(), Eigen::NoChange);
      residuals.bottomRows(level_residuals.rows()) = level_residuals;
      auto [factor, variance] =
          factor_gram_matrix(residuals, std::min(max_rank, residuals.rows() / samples_per_rank));
      sum.error = {std::move(factor), std::move(variance)};
      at(corrections_, level) = sum;
    }
  }

  void serialize(StateArchive& archive) {
    archive("corrections", corrections_);
    for (std::vector<ThinnedWindow>& windows : differences_) archive("differences", windows);
  }

 private:
  static constexpr Index min_capacity = 400;  // Estimates a variance within 10 %.
  static constexpr Index samples_per_slope = 20;
  static constexpr Index samples_per_rank = 4;
  static constexpr Index max_rank = 24;  // Each evaluation of a coarse likelihood costs its square.

  // Adds one level's regression to `sum`, and returns its residuals.
  Matrix add_regression(const std::vector<const Draw*>& samples, BiasCorrection& sum) const {
    constexpr double penalty = 1e-6;  // Only against repeated points.
    const Index count = std::ssize(samples);
    const Index slope_count = count >= 2 * dimension_ + 8 ? sum.slope.cols() : 0;
    Matrix points(count, slope_count);
    Matrix residuals(count, sum.offset.size());
    for (Index i = 0; const Draw* sample : samples) {
      for (Index j = 0; j < slope_count; ++j) points(i, j) = sample->point[j];
      set_row(residuals, i++, sample->outputs);
    }
    sum.offset += centre_columns(residuals);
    const Vector means = centre_columns(points);
    const Vector factors = normalise_columns(points);
    const Matrix slopes = transposed(fit_ridge_regression(points, residuals, penalty));
    for (Index j = 0; j < slope_count; ++j) {
      add_scaled(sum.slope.col(j), factors[j], slopes.col(j));
      add_scaled(sum.offset, -means[j] * factors[j], slopes.col(j));
    }
    // Inflated to the error at a new point, as in generalized cross-validation.
    const auto degrees_of_freedom = static_cast<double>(count - slope_count - 1);
    scale(residuals, std::sqrt(static_cast<double>(count)) / degrees_of_freedom);
    return residuals;
  }

  LevelError kind_;
  Index dimension_;
  std::vector<std::vector<ThinnedWindow>> differences_;  // By level and chain.
  std::vector<BiasCorrection> corrections_;
};

}  // namespace artesian::detail
