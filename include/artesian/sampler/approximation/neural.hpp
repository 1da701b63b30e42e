#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/numerics/cost_model.hpp>
#include <artesian/numerics/regression/network_training.hpp>
#include <artesian/numerics/regression/ridge.hpp>
#include <artesian/sampler/approximation/likelihood_approximation.hpp>

namespace artesian::detail {

/// g(x) − (1 + a·x) ‖c(x)‖² / 2 at the standardized point x, for posteriors that quadratics cannot
/// follow. A neural network gives the whitened outputs c and the remainder g. The precision slope a
/// accounts for hyperparameters that change the noise level.
class NeuralApproximation final : public LikelihoodApproximation {
 public:
  NeuralApproximation() = default;

  /// `samples` have weights and outputs.
  NeuralApproximation(const LinearizedLikelihood& linearized,
                      const std::vector<const Draw*>& samples, Index step_count) {
    // Of the outputs' variance; the network's own error is larger.
    constexpr double tolerance = 0.3;
    Matrix points = stack_points(samples);
    mean_ = centre_columns(points);
    scale_ = normalise_columns(points);
    Matrix targets =
        compute_whitened_outputs(linearized, samples, get_max_rank(points.cols()), tolerance);
    const Index rank = targets.cols();
    Vector weights(points.rows());
    Vector half_squared_norms(points.rows());
    for (Index i = 0; i < points.rows(); ++i) {
      weights[i] = at(samples, i)->weight;
      half_squared_norms[i] = squared_norm(get_row(targets, i)) / 2;
    }
    fit_precision_slope(points, half_squared_norms, samples);
    const Vector slopes = multiply_vector(points, precision_slope_);
    targets.conservativeResize(Eigen::NoChange, rank + 1);
    for (Index i = 0; i < points.rows(); ++i) {
      targets(i, rank) = (at(samples, i)->log_likelihood - samples.front()->log_likelihood +
                          (1 + slopes[i] + precision_slope_[points.cols()]) *
                              (half_squared_norms[i] - mean_half_squared_norm_)) /
                         remainder_scale;
    }
    network_ = NetworkTraining{points, std::move(targets), std::move(weights)}.run(step_count);
  }

  /// The estimated seconds of each of the constructor's steps.
  static double estimate_step_seconds(Index dimension, Index output_count) {
    const Index weight_count =
        Network::count_weights(dimension, std::min(get_max_rank(dimension), output_count));
    return estimate_seconds(Operation::network_fit_weight,
                            NetworkTraining::batch_size * weight_count);
  }

  double log_likelihood(const Vector& point, Vector& gradient) const override {
    Vector x = point - mean_;
    multiply(x, scale_);
    Network::Pass pass;
    Vector outputs = network_.predict(x, pass);
    const double remainder = remainder_scale * std::exchange(outputs[outputs.size() - 1], 0);
    const double excess = squared_norm(outputs) / 2 - mean_half_squared_norm_;
    const double precision =
        1 + dot(x, precision_slope_.head(x.size())) + precision_slope_[x.size()];
    scale(outputs, -precision);
    outputs[outputs.size() - 1] = remainder_scale;
    gradient = network_.compute_gradient(outputs, pass);
    for (Index j = 0; j < x.size(); ++j)
      gradient[j] = (gradient[j] - excess * precision_slope_[j]) * scale_[j];
    return remainder - precision * excess;
  }

  double cost() const override {
    return estimate_seconds(Operation::network_weight, network_.weight_count());
  }

  void serialize(StateArchive& archive) {
    archive("mean", mean_);
    archive("scale", scale_);
    archive("precision_slope", precision_slope_);
    archive("mean_half_squared_norm", mean_half_squared_norm_);
    archive("network", network_);
  }

 private:
  // The remainder varies more than a whitened output, and would otherwise dominate the loss.
  static constexpr double remainder_scale = 5;

  // Curvature adds directions to the `dimension` of a linear model.
  static Index get_max_rank(Index dimension) { return dimension + dimension / 4 + 8; }

  // A weighted regression of the log-likelihood plus ‖c‖² / 2 on the point, ‖c‖² and their
  // products.
  void fit_precision_slope(const Matrix& points, const Vector& half_squared_norms,
                           const std::vector<const Draw*>& samples) {
    const Index dimension = points.cols();
    mean_half_squared_norm_ = compute_mean(half_squared_norms);
    Matrix features(points.rows(), 2 * dimension + 2);
    Matrix remainder(points.rows(), 1);
    for (Index i = 0; i < points.rows(); ++i) {
      const double root_weight = std::sqrt(at(samples, i)->weight);
      remainder(i) = root_weight * (at(samples, i)->log_likelihood -
                                    samples.front()->log_likelihood + half_squared_norms[i]);
      for (Index j = 0; j <= dimension; ++j) {
        const double x = root_weight * (j < dimension ? points(i, j) : 1);
        features(i, j) = x * (mean_half_squared_norm_ - half_squared_norms[i]);
        features(i, dimension + 1 + j) = x;
      }
    }
    precision_slope_ = fit_ridge_regression(features, remainder, 1).col(0);
    precision_slope_.conservativeResize(dimension + 1);
  }

  Vector mean_;
  Vector scale_;
  Vector precision_slope_;  // And last, an intercept.
  double mean_half_squared_norm_ = 0;
  Network network_;
};

}  // namespace artesian::detail
