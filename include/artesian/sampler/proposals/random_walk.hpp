#pragma once

#include <cmath>

#include <artesian/sampler/proposals/whitened_proposal.hpp>

namespace artesian::detail {

/// Adaptive Metropolis (Haario et al. 2001): a random walk with the preconditioner's covariance.
class RandomWalkProposal final : public WhitenedProposal {
 public:
  /// `scale` multiplies the step that is optimal for a Gaussian.
  RandomWalkProposal(ProposalContext& context, double scale)
      : WhitenedProposal{context}, scale_{scale} {}

 private:
  double displace(const Step& step, const ProposalContext::Coordinates& /*current*/,
                  Vector& whitened) override {
    const double sd = optimal_random_walk_scale * scale_ / std::sqrt(whitened.size());
    for (double& x : whitened) x += sd * step.random.normal();
    return 0;
  }

  double scale_;
};

}  // namespace artesian::detail
