#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <artesian/sampler/evaluation_cost.hpp>
#include <artesian/sampler/mcmc/chain.hpp>
#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/proposals/archive.hpp>
#include <artesian/sampler/proposals/gaussian_preconditioner.hpp>
#include <artesian/sampler/proposals/mode_set.hpp>
#include <artesian/sampler/proposals/step_size.hpp>
#include <artesian/sampler/proposals/transport_adaptation.hpp>

namespace artesian::detail {

/// What the proposals share.
struct ProposalContext {
  /// A point in all three coordinate systems, which are too expensive to convert in every step.
  struct Coordinates {
    Vector point;
    Vector z;  ///< In the priors' standard normal space.
    Vector whitened;

    void serialize(StateArchive& fields) {
      fields("point", point);
      fields("z", z);
      fields("whitened", whitened);
    }
  };

  /// Of one chain, for the proposals in whitened coordinates.
  struct alignas(64) Workspace {
    Coordinates current;
    Coordinates proposed;
    ChainState candidate;
    double log_ratio = 0;  ///< The Hastings ratio without the likelihoods.
  };

  const Target* target;
  Index chain_count;
  double evaluation_seconds;  ///< Assumed, on the level that the proposals are made for.
  Archive archive;
  GaussianPreconditioner preconditioner;
  TransportAdaptation transport;
  ModeSet modes;
  StepSizeAdaptation step_size;
  Vector inverse_variances;  ///< Of the archive's coordinates.
  std::vector<Workspace> workspaces;

  ProposalContext(const Target& sampled, const McmcOptions& options, std::uint64_t seed)
      : target{&sampled},
        chain_count{options.chain_count},
        evaluation_seconds{
            estimate_evaluation_seconds(sampled, options.get_proposal_level(sampled.finest()))},
        archive{sampled, Random{seed, "archive"}, chain_count, options.jumps.pairs},
        preconditioner{sampled.prior.dimension()},
        step_size{chain_count},
        workspaces(to_size(chain_count)) {
    update_variances();
  }

  /// Along each coordinate, in posterior standard deviations.
  Vector compute_squared_jumps(const Vector& a, const Vector& b) const {
    return (a - b).cwiseAbs2().cwiseProduct(inverse_variances);
  }

  void update_variances() {
    Matrix samples(std::ssize(archive.rows()), target->prior.dimension());
    for (Index i = 0; const Vector& row : archive.rows()) set_row(samples, i++, row);
    inverse_variances = compute_inverse_variances(std::move(samples));
  }

  void fit_preconditioner() { preconditioner.fit(archive.rows(), chain_count, target->prior); }

  /// Must accompany a change of the preconditioner.
  void invalidate_coordinates() {
    for (Workspace& workspace : workspaces) workspace.current.point.resize(0);
  }

  void serialize(StateArchive& fields) {
    fields("archive", archive);
    fields("preconditioner", preconditioner);
    fields("transport", transport);
    fields("modes", modes);
    fields("step_size", step_size);
    fields("inverse_variances", inverse_variances);
    for (Workspace& workspace : workspaces) fields("current", workspace.current);
  }
};

}  // namespace artesian::detail
