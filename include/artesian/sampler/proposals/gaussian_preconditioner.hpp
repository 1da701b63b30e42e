#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>

#include <artesian/core/parameters.hpp>
#include <artesian/numerics/linalg/matrices.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// A Gaussian approximation of the posterior in the priors' standard normal space. It starts as the
/// prior.
class GaussianPreconditioner {
 public:
  explicit GaussianPreconditioner(Index dimension) {
    set_moments(Vector::Zero(dimension), Matrix::Identity(dimension, dimension));
  }

  Vector whiten(const Vector& z) const {
    Vector whitened = z - mean_;
    factor_.solve(whitened);
    return whitened;
  }

  Vector unwhiten(const Vector& whitened) const { return mean_ + factor_.multiply(whitened); }

  /// From a gradient with respect to z.
  Vector to_whitened_gradient(const Vector& gradient) const {
    return factor_.multiply_transposed(gradient);
  }

  /// Later fits are shrunk toward it.
  void set_laplace_approximation(const Vector& mode, const Matrix& precision) {
    const std::optional<Matrix> covariance = invert_positive_definite(precision);
    if (covariance && set_moments(mode, *covariance)) {
      laplace_mean_ = mode;
      laplace_covariance_ = *covariance;
    }
  }

  /// Fits `points`, which come from `chain_count` chains in turn.
  void fit(const std::deque<Vector>& points, Index chain_count, const Parameters& prior) {
    constexpr double jitter = 1e-10;
    Matrix samples(std::ssize(points), mean_.size());
    for (Index i = 0; const Vector& point : points)
      set_row(samples, i++, prior.to_standard_normal(point));
    const Vector sample_mean = centre_columns(samples);
    Vector mean = sample_mean;
    Matrix covariance = laplace_covariance_.size() > 0 ? shrink(samples, chain_count, mean)
                                                       : multiply_transposed(samples, samples);
    scale(covariance, 1 / static_cast<double>(samples.rows()));
    for (Index j = 0; j < covariance.cols(); ++j) covariance(j, j) *= 1 + jitter;
    set_moments(mean, covariance);

    Matrix squared_radii(samples.rows(), 1);
    for (Index i = 0; i < samples.rows(); ++i)
      squared_radii(i) = squared_norm(whiten(sample_mean + get_row(samples, i)));
    const double mean_square = centre_columns(squared_radii)[0];
    relative_kurtosis_ = std::max(
        1.0, squared_norm(squared_radii) / (2 * mean_square * mean_square) *
                 static_cast<double>(samples.cols()) / static_cast<double>(samples.rows()));
  }

  /// The variance of the fitted points' squared distances from the mean, divided by a Gaussian's.
  double relative_kurtosis() const { return relative_kurtosis_; }

  void serialize(StateArchive& archive) {
    archive("mean", mean_);
    archive("covariance", covariance_);
    archive("laplace_mean", laplace_mean_);
    archive("laplace_covariance", laplace_covariance_);
    archive("relative_kurtosis", relative_kurtosis_);
    if (archive.is_restoring()) factor_.factor(covariance_);
  }

 private:
  // Returns false, and changes nothing, if `covariance` is singular.
  bool set_moments(const Vector& mean, const Matrix& covariance) {
    Cholesky factor;
    if (!factor.factor(covariance)) return false;
    mean_ = mean;
    covariance_ = covariance;
    factor_ = std::move(factor);
    return true;
  }

  // The James-Stein factor of an estimate with this sum of squares, of which `noise` is expected
  // from sampling error.
  static double compute_shrinkage(double sum_of_squares, double noise) {
    return sum_of_squares > noise ? 1 - noise / sum_of_squares : 0;
  }

  // Whitened by the Laplace approximation, the mean, the log variances and the correlations are at
  // first mostly noise, which the difference between two halves of the chains estimates. Shrinks
  // `mean`, and returns the shrunk sums of squares and products of the centred `samples`.
  Matrix shrink(const Matrix& samples, Index chain_count, Vector& mean) const {
    Cholesky laplace;
    laplace.factor(laplace_covariance_);
    Matrix whitened = transposed(samples);
    laplace.solve(whitened);
    whitened = transposed(whitened);
    const auto count = static_cast<double>(whitened.rows());
    Vector contrast(whitened.rows());
    for (Index i = 0; i < contrast.size(); ++i)
      contrast[i] = (i % chain_count < chain_count / 2 ? 1 : -1) / count;

    Vector offset = mean - laplace_mean_;
    laplace.solve(offset);
    const double mean_weight = compute_shrinkage(
        squared_norm(offset), squared_norm(multiply_transposed(whitened, contrast)));
    scale(mean, mean_weight);
    add_scaled(mean, 1 - mean_weight, laplace_mean_);

    Vector log_sds = normalise_columns(whitened);
    for (double& x : log_sds) x = -std::log(x);
    Matrix contrasted = whitened;
    for (Index j = 0; j < whitened.cols(); ++j) multiply(contrasted.col(j), contrast);
    Matrix sums = multiply_transposed(whitened, whitened);
    const Matrix half_differences = multiply_transposed(contrasted, whitened);
    double correlation_squares = 0;
    double correlation_noise = 0;
    double log_sd_noise = 0;
    for (Index j = 0; j < sums.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        correlation_squares += std::pow(sums(i, j) / count, 2);
        correlation_noise += std::pow(half_differences(i, j), 2);
      }
      log_sd_noise += half_differences(j, j) * half_differences(j, j) / 4;
    }
    scale(log_sds, compute_shrinkage(squared_norm(log_sds), log_sd_noise));
    const double correlation_weight = compute_shrinkage(correlation_squares, correlation_noise);
    for (Index j = 0; j < sums.cols(); ++j) {
      for (Index i = 0; i < sums.rows(); ++i)
        sums(i, j) *= (i == j ? 1 : correlation_weight) * std::exp(log_sds[i] + log_sds[j]);
    }
    for (int side = 0; side < 2; ++side) {  // L S Lᵀ.
      for (Index j = 0; j < sums.cols(); ++j) assign(sums.col(j), laplace.multiply(sums.col(j)));
      sums = transposed(sums);
    }
    return sums;
  }

  Vector mean_;
  Matrix covariance_;
  Cholesky factor_;
  Vector laplace_mean_;  // With the next, empty if there is no Laplace approximation.
  Matrix laplace_covariance_;
  double relative_kurtosis_ = 1;
};

}  // namespace artesian::detail
