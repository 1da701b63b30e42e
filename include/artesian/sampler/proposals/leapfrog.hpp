#pragma once

#include <cmath>

#include <artesian/core/parameters.hpp>
#include <artesian/sampler/approximation/likelihood_approximation.hpp>
#include <artesian/sampler/proposals/gaussian_preconditioner.hpp>

namespace artesian::detail {

/// The leapfrog integrator on an approximation of the posterior, in whitened coordinates. It is
/// reversible under any force, so a poor approximation lowers the acceptance rate but adds no bias.
class Leapfrog {
 public:
  Leapfrog(const Parameters& prior, const GaussianPreconditioner& preconditioner,
           const LikelihoodApproximation& approximation, double inverse_temperature)
      : prior_{&prior},
        preconditioner_{&preconditioner},
        approximation_{&approximation},
        inverse_temperature_{inverse_temperature} {}

  /// The approximate log density at the two ends of a trajectory.
  struct LogDensities {
    double initial;
    double final;  ///< Not finite if the trajectory left the prior's support.
  };

  /// Moves `whitened` and `momentum` by `step_count` steps.
  LogDensities integrate(Vector& whitened, Vector& momentum, double step_size, Index step_count) {
    const double initial = compute_log_density(whitened);
    double log_density = initial;
    for (Index s = 0; s < step_count && std::isfinite(log_density); ++s) {
      add_scaled(momentum, step_size / 2, force_);
      add_scaled(whitened, step_size, momentum);
      log_density = compute_log_density(whitened);
      add_scaled(momentum, step_size / 2, force_);
    }
    return {initial, log_density};
  }

 private:
  // Also sets `force_` to its gradient.
  double compute_log_density(const Vector& whitened) {
    const Vector z = preconditioner_->unwhiten(whitened);
    const Vector point = prior_->from_standard_normal(z);
    if (prior_->log_prior(point) == -infinity) return -infinity;
    const double log_likelihood = approximation_->log_likelihood(point, gradient_);
    prior_->to_standard_normal_gradient(z, point, gradient_);
    force_ = preconditioner_->to_whitened_gradient(inverse_temperature_ * gradient_ - z);
    return inverse_temperature_ * log_likelihood - squared_norm(z) / 2;
  }

  const Parameters* prior_;
  const GaussianPreconditioner* preconditioner_;
  const LikelihoodApproximation* approximation_;
  double inverse_temperature_;
  Vector gradient_;
  Vector force_;
};

}  // namespace artesian::detail
