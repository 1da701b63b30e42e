#pragma once

#include <cmath>

#include <artesian/sampler/proposals/whitened_proposal.hpp>

namespace artesian::detail {

/// Preconditioned Crank-Nicolson (Cotter et al. 2013): w′ = √(1 − β²) w + β ξ, with ξ standard
/// normal.
class PcnProposal final : public WhitenedProposal {
 public:
  PcnProposal(ProposalContext& context, double beta) : WhitenedProposal{context}, beta_{beta} {}

  /// It does well on average, but sticks in tails that are heavier than the preconditioner's.
  double efficiency_factor() const override {
    return 1 / context().preconditioner.relative_kurtosis();
  }

 private:
  double displace(const Step& step, const ProposalContext::Coordinates& current,
                  Vector& whitened) override {
    const double correlation = std::sqrt(1 - beta_ * beta_);
    for (double& x : whitened) x = correlation * x + beta_ * step.random.normal();
    return (squared_norm(whitened) - squared_norm(current.whitened)) / 2;
  }

  double beta_;
};

}  // namespace artesian::detail
