#pragma once

#include <algorithm>

#include <artesian/sampler/proposals/whitened_proposal.hpp>

namespace artesian::detail {

/// Jumps from the nearest mode of the warm start to the corresponding point of another. Chains can
/// thus return to a mode that all of them have left, and that DREAM's archive has forgotten.
class ModeJumpProposal final : public WhitenedProposal {
 public:
  enum class Map {
    translation,
    affine,  ///< Also maps one mode's covariance to the other's.
  };

  ModeJumpProposal(ProposalContext& context, Map map) : WhitenedProposal{context}, map_{map} {}

  double cost() const override { return context().modes.size() > 1 ? 1 : infinity; }
  bool explores() const override { return false; }

  /// More while it succeeds, up to the minimum of DREAM's jumps.
  double min_time_weight(double mean_squared_jump) const override {
    return std::clamp(mean_squared_jump, 0.02, 0.15);
  }

 private:
  // The ratio is the map's Jacobian, or zero if the reverse jump would start from another mode.
  double displace(const Step& step, const ProposalContext::Coordinates& current,
                  Vector& whitened) override {
    const ModeSet& modes = context().modes;
    const Index from = modes.find_nearest(current.z);
    const Index to = (from + 1 + step.random.index(modes.size() - 1)) % modes.size();
    Vector offset = current.z - modes[from].z;
    if (map_ == Map::affine) {
      offset = modes[from].factor.multiply_transposed(offset);
      modes[to].factor.solve_transposed(offset);
    }
    const Vector z = modes[to].z + offset;
    whitened = context().preconditioner.whiten(z);
    if (modes.find_nearest(z) != to) return -infinity;
    if (map_ == Map::translation) return 0;
    return (modes[from].factor.log_determinant() - modes[to].factor.log_determinant()) / 2;
  }

  Map map_;
};

}  // namespace artesian::detail
