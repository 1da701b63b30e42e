#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include <artesian/sampler/proposals/centred.hpp>
#include <artesian/sampler/proposals/dream.hpp>
#include <artesian/sampler/proposals/hamiltonian.hpp>
#include <artesian/sampler/proposals/mode_jump.hpp>
#include <artesian/sampler/proposals/pcn.hpp>
#include <artesian/sampler/proposals/random_walk.hpp>
#include <artesian/sampler/proposals/transport.hpp>

namespace artesian::detail {

/// The proposals that `options.moves` selects. Most come at several scales, each half of the one
/// before; the mixture's weights then replace the tuning of a scale. `centred` may be null.
inline std::vector<std::unique_ptr<Proposal>> make_proposals(const McmcOptions& options,
                                                             ProposalContext& context,
                                                             CentredContext* centred,
                                                             const ApproximationTrainer& trainer) {
  // Around a fitted Gaussian few scales suffice; around the prior, β goes down to 1e-4.
  constexpr int fitted_pcn_scale_count = 4;
  constexpr int prior_pcn_scale_count = 14;
  constexpr int random_walk_scale_count = 8;
  constexpr int trajectory_scale_count = 4;
  constexpr double max_trajectory_length = 3.2;  // Half a period on a standard normal.
  using enum TransportProposal::Kind;
  constexpr std::array transport_kinds{redraw_all, redraw_one, local};

  std::vector<std::unique_ptr<Proposal>> proposals;
  const auto add = [&]<class Kind>(Kind proposal) {
    proposals.push_back(std::make_unique<Kind>(std::move(proposal)));
  };
  const auto for_scales = [](int count, const auto& add_at_scale) {
    for (int i = 0; i < count; ++i) add_at_scale(std::ldexp(1.0, -i));
  };
  const auto add_pcn = [&](double beta) { add(PcnProposal{context, beta}); };
  const auto add_hamiltonian = [&](const HamiltonianOptions& trajectory) {
    add(HamiltonianProposal{context, trainer, trajectory});
  };

  const Moves moves = options.moves;
  if (moves == Moves::automatic || moves == Moves::dream)
    add(DreamProposal{context, options.jumps});
  if (moves == Moves::automatic) for_scales(fitted_pcn_scale_count, add_pcn);
  if (trainer.has_gradients())
    for_scales(trajectory_scale_count,
               [&](double scale) { add_hamiltonian({scale * max_trajectory_length}); });
  if (moves == Moves::adaptive_metropolis)
    for_scales(random_walk_scale_count, [&](double scale) {
      add(RandomWalkProposal{context, scale});
    });
  if (moves == Moves::pcn) for_scales(prior_pcn_scale_count, add_pcn);
  add(ModeJumpProposal{context, ModeJumpProposal::Map::translation});
  add(ModeJumpProposal{context, ModeJumpProposal::Map::affine});
  if (trainer.has_gradients()) {
    // Short trajectories keep the acceptance rate positive where the network's gradient is wrong.
    add_hamiltonian({.length = 0.2, .training_time_weight = 0.3});
    add_hamiltonian({.length = 0.1, .training_time_weight = 0.3});
    add_hamiltonian({.length = 1.6, .axis_momentum_sd = 3, .training_time_weight = 0.7});
  }
  if (moves == Moves::automatic) {
    for (const auto kind : transport_kinds) add(TransportProposal{context, kind});
  }
  if (centred == nullptr) return proposals;
  const auto add_centred = [&]<class Kind>(Kind proposal) {
    add(CentredProposal{std::make_unique<Kind>(std::move(proposal)), context.target->prior,
                        *centred});
  };
  for_scales(fitted_pcn_scale_count, [&](double beta) {
    add_centred(PcnProposal{centred->context, beta});
  });
  for (const auto kind : transport_kinds) add_centred(TransportProposal{centred->context, kind});
  return proposals;
}

}  // namespace artesian::detail
