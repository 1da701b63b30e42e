#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <artesian/sampler/proposals/context.hpp>
#include <artesian/sampler/proposals/proposal.hpp>

namespace artesian::detail {

/// The context of proposals in the centred parameterization of a hierarchical prior. There the
/// posterior is nearly Gaussian if the data fix each group's parameters. If they do not, the other
/// proposals suit it, which are non-centred (Papaspiliopoulos et al. 2007).
struct CentredContext {
  Target reference;
  ProposalContext context;

  CentredContext(const Target& target, const McmcOptions& options, std::uint64_t seed)
      : reference{make_reference(target)}, context{reference, options, seed} {}
  CentredContext(const CentredContext&) = delete;
  CentredContext& operator=(const CentredContext&) = delete;
  ~CentredContext() = default;

 private:
  static Target make_reference(Target target) {
    target.prior = target.prior.make_centred_reference();
    return target;
  }
};

/// Corrects a proposal that is reversible for the reference prior to the target's prior.
class CentredProposal final : public Proposal {
 public:
  CentredProposal(std::unique_ptr<Proposal> inner, const Parameters& prior, CentredContext& centred)
      : inner_{std::move(inner)}, prior_{&prior}, centred_{&centred} {}

  std::span<Evaluation> propose(const Step& step) override {
    const std::span<Evaluation> candidates = inner_->propose(step);
    if (candidates.empty()) return {};
    ProposalContext::Workspace& workspace = at(centred_->context.workspaces, step.chain_index);
    ChainState& candidate = workspace.candidate;
    const double log_reference =
        std::exchange(candidate.log_prior, prior_->log_prior(candidate.point()));
    workspace.log_ratio += candidate.log_prior - log_reference - step.state.log_prior +
                           centred_->reference.prior.log_prior(step.state.point());
    return candidate.log_prior > -infinity ? candidates : std::span<Evaluation>{};
  }

  std::optional<double> compute_log_ratio(const Step& step) override {
    return inner_->compute_log_ratio(step);
  }
  const Vector& accept(const Step& step) override { return inner_->accept(step); }
  double cost() const override { return inner_->cost(); }
  double efficiency_factor() const override { return inner_->efficiency_factor(); }
  double min_time_weight(double mean_squared_jump) const override {
    return inner_->min_time_weight(mean_squared_jump);
  }

 private:
  std::unique_ptr<Proposal> inner_;
  const Parameters* prior_;
  CentredContext* centred_;
};

}  // namespace artesian::detail
