#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/error_model/gaussian_residuals.hpp>
#include <artesian/numerics/linalg/dense.hpp>

namespace artesian::detail {

/// A Gaussian likelihood whose covariance and transform slopes are held at one evaluation.
class LinearizedGaussian final : public LinearizedLikelihood {
 public:
  /// `outputs` are those on which `conditioned` was last conditioned, before any bias correction.
  /// `slopes` are those of the rows' transforms there, or empty. The sorted `inactive_rows` get
  /// no weight.
  LinearizedGaussian(const GaussianResiduals& conditioned, const Vector& outputs,
                     const Vector& slopes, std::span<const Index> inactive_rows,
                     double inverse_temperature)
      : gaussian_{conditioned},
        inverse_temperature_{inverse_temperature},
        weights_{conditioned.weights()},
        target_outputs_(weights_.size()),
        woodbury_factor_{conditioned.compute_woodbury_factor()} {
    if (slopes.size() > 0) multiply(weights_, slopes);
    for (Index i = 0; i < target_outputs_.size(); ++i) {
      target_outputs_[i] = outputs[get_row(i)] + gaussian_.residuals()[i] / weights_[i];
      if (std::ranges::binary_search(inactive_rows, get_row(i))) weights_[i] = 0;
    }
  }

  Vector residuals(const Vector& outputs) const override {
    Vector result = Vector::Zero(outputs.size());
    for (Index i = 0; i < target_outputs_.size(); ++i)
      result[get_row(i)] = target_outputs_[i] - outputs[get_row(i)];
    return result;
  }

  Vector solve(const Vector& residuals) const override {
    Vector weighted(weights_.size());
    for (Index i = 0; i < weights_.size(); ++i) weighted[i] = weights_[i] * residuals[get_row(i)];
    Vector solved = weighted;
    gaussian_.solve(solved);
    for (Index k = 0; k < woodbury_factor_.cols(); ++k)
      add_scaled(solved, -dot(woodbury_factor_.col(k), weighted), woodbury_factor_.col(k));
    Vector result = Vector::Zero(residuals.size());
    for (Index i = 0; i < weights_.size(); ++i)
      result[get_row(i)] = inverse_temperature_ * weights_[i] * solved[i];
    return result;
  }

  Matrix whiten(const Matrix& residuals) const override {
    Matrix weighted(weights_.size(), residuals.cols());
    const double tempering = std::sqrt(inverse_temperature_);
    for (Index j = 0; j < weighted.cols(); ++j) {
      for (Index i = 0; i < weighted.rows(); ++i)
        weighted(i, j) = tempering * weights_[i] * residuals(get_row(i), j);
    }
    if (gaussian_.blocks().empty()) return weighted;
    Matrix result = weighted.topRows(gaussian_.blocks().front().first);
    for (const auto& block : gaussian_.blocks())
      result =
          join_rows(result, block.solver.whiten(weighted.middleRows(block.first, block.size())));
    return result;
  }

 private:
  Index get_row(Index i) const { return at(gaussian_.rows(), i); }

  GaussianResiduals gaussian_;
  double inverse_temperature_;
  Vector weights_;
  Vector target_outputs_;  // The outputs at which the residuals are zero.
  Matrix woodbury_factor_;
};

}  // namespace artesian::detail
