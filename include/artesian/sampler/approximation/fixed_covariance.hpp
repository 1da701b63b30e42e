#pragma once

#include <utility>
#include <vector>

#include <artesian/numerics/regression/quadratic.hpp>
#include <artesian/sampler/approximation/likelihood_approximation.hpp>

namespace artesian::detail {

/// An approximation of a Gaussian log-likelihood that needs a model run but factors no covariance:
/// the likelihood under a fixed covariance, plus a quadratic in the point fitted to the remainder.
class FixedCovarianceApproximation {
 public:
  FixedCovarianceApproximation() = default;

  /// `centre` holds a linearized likelihood. `samples` have outputs, and come chain after chain.
  FixedCovarianceApproximation(Evaluation centre, const std::vector<const Draw*>& samples)
      : centre_{std::move(centre)} {
    Matrix remainders(std::ssize(samples), 1);
    for (Index i = 0; const Draw* sample : samples)
      remainders(i++) = sample->log_likelihood - compute_fixed_part(sample->outputs);
    remainder_ = Quadratic{stack_points(samples), remainders};
  }

  /// The standard deviation of its error over the posterior.
  double error() const { return remainder_.error(); }

  double log_likelihood(const Vector& point, const Vector& outputs) const {
    return compute_fixed_part(outputs) + remainder_(point)[0];
  }

  void serialize(StateArchive& archive) {
    archive("centre", centre_);
    archive("remainder", remainder_);
  }

 private:
  double compute_fixed_part(const Vector& outputs) const {
    const Vector residuals = centre_.linearized->residuals(outputs);
    return -dot(residuals, centre_.linearized->solve(residuals)) / 2;
  }

  Evaluation centre_;
  Quadratic remainder_;
};

}  // namespace artesian::detail
