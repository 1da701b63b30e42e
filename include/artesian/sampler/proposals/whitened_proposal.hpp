#pragma once

#include <optional>
#include <span>
#include <utility>

#include <artesian/sampler/proposals/context.hpp>
#include <artesian/sampler/proposals/proposal.hpp>

namespace artesian::detail {

/// The base of proposals that act on the preconditioner's whitened coordinates, in which the prior
/// has no bounds and the posterior is roughly standard normal.
class WhitenedProposal : public Proposal {
 public:
  explicit WhitenedProposal(ProposalContext& context) : context_{&context} {}

  std::span<Evaluation> propose(const Step& step) final {
    const Parameters& prior = context_->target->prior;
    auto& [current, proposed, candidate, log_ratio] = at(context_->workspaces, step.chain_index);
    if (!equal(current.point, step.state.point())) {
      current.point = step.state.point();
      current.z = prior.to_standard_normal(current.point);
      current.whitened = context_->preconditioner.whiten(current.z);
    }
    // Only DREAM's jumps enter and leave the far tails, where the transform loses its precision.
    if (!prior.is_invertible_at(current.z)) return {};
    proposed.whitened = current.whitened;
    log_ratio = displace(step, current, proposed.whitened);
    proposed.z = context_->preconditioner.unwhiten(proposed.whitened);
    if (!(log_ratio > -infinity) || !prior.is_invertible_at(proposed.z)) return {};
    candidate.evaluation.point = proposed.point = prior.from_standard_normal(proposed.z);
    candidate.log_prior = prior.log_prior(proposed.point);
    if (candidate.log_prior == -infinity) return {};
    log_ratio += (squared_norm(current.z) - squared_norm(proposed.z)) / 2;
    return {&candidate.evaluation, 1};
  }

  std::optional<double> compute_log_ratio(const Step& step) final {
    const ProposalContext::Workspace& workspace = at(context_->workspaces, step.chain_index);
    return workspace.log_ratio +
           step.inverse_temperature * workspace.candidate.evaluation.log_likelihood -
           step.inverse_temperature * step.state.evaluation.log_likelihood;
  }

  const Vector& accept(const Step& step) final {
    ProposalContext::Workspace& workspace = at(context_->workspaces, step.chain_index);
    std::swap(step.state, workspace.candidate);
    std::swap(workspace.current, workspace.proposed);
    return workspace.candidate.point();
  }

 protected:
  /// Moves `whitened` away from `current`. Returns log q(current | proposed) − log q(proposed |
  /// current).
  virtual double displace(const Step& step, const ProposalContext::Coordinates& current,
                          Vector& whitened) = 0;

  ProposalContext& context() const { return *context_; }

 private:
  ProposalContext* context_;
};

}  // namespace artesian::detail
