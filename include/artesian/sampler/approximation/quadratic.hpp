#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/numerics/cost_model.hpp>
#include <artesian/numerics/regression/quadratic.hpp>
#include <artesian/sampler/approximation/likelihood_approximation.hpp>

namespace artesian::detail {

/// g(θ) − ‖c(θ)‖² / 2, where the whitened outputs c and the remainder g are sparse quadratics. It
/// needs few draws and little time.
class QuadraticApproximation final : public LikelihoodApproximation {
 public:
  QuadraticApproximation() = default;

  /// `samples` have outputs, and come chain after chain.
  QuadraticApproximation(const LinearizedLikelihood& linearized,
                         const std::vector<const Draw*>& samples, Index model_dimension) {
    constexpr double tolerance = 0.03;  // Of the outputs' variance, in units of the noise.
    const Matrix points = stack_points(samples);
    const Matrix whitened =
        compute_whitened_outputs(linearized, samples, 2 * model_dimension + 4, tolerance);
    Matrix residuals = whitened;
    deviations_ = Quadratic{points.leftCols(model_dimension), residuals};
    Matrix remainder(points.rows(), 1);
    for (Index i = 0; i < remainder.rows(); ++i) {
      remainder(i) = at(samples, i)->log_likelihood;
      for (Index k = 0; k < residuals.cols(); ++k)
        remainder(i) += std::pow(whitened(i, k) - residuals(i, k), 2) / 2;
    }
    remainder_ = Quadratic{points, remainder};
  }

  /// The estimated seconds of the constructor.
  static double estimate_fit_seconds(Index sample_count, Index dimension, Index output_count) {
    constexpr Index gram_matrix_terms = 60;  // For each sample and pair of coordinates.
    const Index rank = std::min(2 * dimension, output_count);
    return estimate_seconds(
        Operation::quadratic_fit_term,
        sample_count * (dimension * dimension * (rank + gram_matrix_terms) + output_count * rank));
  }

  /// The standard deviation of its error; infinite until it has been fitted.
  double error() const { return remainder_.error(); }

  double log_likelihood(const Vector& point, Vector& gradient) const override {
    const Vector deviations = deviations_(point);
    gradient.setZero(point.size());
    deviations_.add_gradient(point, -deviations, gradient);
    remainder_.add_gradient(point, Vector::Ones(1), gradient);
    return remainder_(point)[0] - squared_norm(deviations) / 2;
  }

  double cost() const override {
    constexpr Index scalar_slowdown = 20;  // The remainder has one target, so nothing vectorizes.
    return estimate_seconds(
        Operation::quadratic_term,
        deviations_.coefficient_count() + scalar_slowdown * remainder_.coefficient_count());
  }

  void serialize(StateArchive& archive) {
    archive("deviations", deviations_);
    archive("remainder", remainder_);
  }

 private:
  Quadratic deviations_;
  Quadratic remainder_;
};

}  // namespace artesian::detail
