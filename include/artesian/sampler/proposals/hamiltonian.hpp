#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/numerics/cost_model.hpp>
#include <artesian/sampler/approximation/trainer.hpp>
#include <artesian/sampler/proposals/leapfrog.hpp>
#include <artesian/sampler/proposals/whitened_proposal.hpp>

namespace artesian::detail {

struct HamiltonianOptions {
  double length = 1;  ///< Of a trajectory, in posterior standard deviations.
  /// The sd of further momentum along one random parameter. It carries trajectories into the tails,
  /// so that a network's training set covers them.
  double axis_momentum_sd = 0;
  /// If positive, the proposal is available only while a network is trained, with this minimum
  /// weight.
  double training_time_weight = 0;
};

/// Hamiltonian Monte Carlo on an approximation of the likelihood. Only the end of a trajectory is
/// evaluated exactly.
class HamiltonianProposal final : public WhitenedProposal {
 public:
  HamiltonianProposal(ProposalContext& context, const ApproximationTrainer& trainer,
                      const HamiltonianOptions& options)
      : WhitenedProposal{context}, trainer_{&trainer}, options_{options} {}

  double cost() const override {
    const LikelihoodApproximation* approximation = trainer_->approximation();
    if (approximation == nullptr || (is_for_training() && !trainer_->is_training_network()))
      return infinity;
    constexpr Index fixed_overhead = 5;  // In coordinates.
    const Target& target = *context().target;
    const double step_seconds =
        approximation->cost() +
        estimate_seconds(Operation::leapfrog_coordinate, target.prior.dimension() + fixed_overhead);
    return 1 + static_cast<double>(leapfrog_step_count() + 1) * step_seconds /
                   context().evaluation_seconds;
  }

  double min_time_weight(double mean_squared_jump) const override {
    return is_for_training() ? options_.training_time_weight
                             : Proposal::min_time_weight(mean_squared_jump);
  }

  bool uses_approximation() const override { return true; }

 private:
  static constexpr Index max_leapfrog_step_count = 100;
  // The step size is jittered, against resonance and regions of high curvature.
  static constexpr Interval jitter{0.5, 1.3};

  bool is_for_training() const { return options_.training_time_weight > 0; }

  Index leapfrog_step_count() const {
    return std::clamp<Index>(std::lround(options_.length / context().step_size.step_size()), 1,
                             max_leapfrog_step_count);
  }

  // The ratio is that of the momentum's densities at the end and at the start.
  double displace(const Step& step, const ProposalContext::Coordinates& /*current*/,
                  Vector& whitened) override {
    const double step_size =
        context().step_size.step_size() * step.random.uniform(jitter.lower, jitter.upper);
    const double axis_sd = options_.axis_momentum_sd;
    Vector momentum(whitened.size());
    for (double& p : momentum) p = step.random.normal();
    Vector axis = Vector::Zero(whitened.size());
    if (axis_sd > 0) {
      axis[step.random.index(axis.size())] = 1;
      axis = context().preconditioner.to_whitened_gradient(axis);
      scale(axis, axis_sd / std::sqrt(squared_norm(axis)));
      add_scaled(momentum, step.random.normal(), axis);
    }
    // The momentum has covariance I + axis axisᵀ, whose inverse follows from Sherman and Morrison.
    const auto momentum_density_correction = [&] {
      return std::pow(dot(axis, momentum), 2) / (2 + 2 * axis_sd * axis_sd);
    };
    const double initial_kinetic_energy = squared_norm(momentum) / 2;
    const double initial_correction = momentum_density_correction();
    Leapfrog leapfrog{context().target->prior, context().preconditioner, *trainer_->approximation(),
                      step.inverse_temperature};
    const auto log_density =
        leapfrog.integrate(whitened, momentum, step_size, leapfrog_step_count());
    const double kinetic_gain = std::isfinite(log_density.final)
                                    ? squared_norm(momentum) / 2 - initial_kinetic_energy
                                    : infinity;
    if (axis_sd == 0)
      context().step_size.record(step.chain_index,
                                 kinetic_gain + log_density.initial - log_density.final);
    return -(kinetic_gain + initial_correction - momentum_density_correction());
  }

  const ApproximationTrainer* trainer_;
  HamiltonianOptions options_;
};

}  // namespace artesian::detail
