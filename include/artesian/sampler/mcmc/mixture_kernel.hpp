#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <artesian/sampler/mcmc/adaptation.hpp>
#include <artesian/sampler/mcmc/transition_kernel.hpp>

namespace artesian::detail {

/// Metropolis-Hastings steps on one density, each with a proposal drawn from the mixture.
class MixtureKernel : public TransitionKernel {
 public:
  /// A null `density` is the finest level's likelihood, with no work around it.
  MixtureKernel(Adaptation& adaptation, std::shared_ptr<Density> density, Index density_index)
      : adaptation_{&adaptation}, density_{std::move(density)}, density_index_{density_index} {}

  Index density_index() const override { return density_index_; }

  SamplerTask transition(Chain& chain, double inverse_temperature, Index step_count,
                         Index& accepted_count) override {
    ProposalMixture& mixture = adaptation_->mixture();
    const Step step{chain.index, chain.get_state(density_index_), chain.random,
                    inverse_temperature};
    for (; step_count > 0; --step_count) {
      const Index proposal_index = mixture.choose(chain.random);
      Proposal& proposal = mixture.get_proposal(proposal_index);
      // Multiple-try proposals need a second batch, around the selected candidate.
      auto evaluations = proposal.propose(step);
      const bool has_candidate = !evaluations.empty();
      for (int batch = 0; !evaluations.empty(); ++batch) {
        if (density_) {
          co_yield density_->evaluate(chain, evaluations);
        } else {
          co_yield evaluations;
        }
        evaluations = batch == 0 ? proposal.propose_reverse(step) : std::span<Evaluation>{};
      }
      const auto log_ratio = has_candidate ? proposal.compute_log_ratio(step) : std::nullopt;
      double squared_jump = 0;
      if (log_ratio && apply_acceptance_rule(chain.random, *log_ratio)) {
        const Vector& previous = proposal.accept(step);
        squared_jump = compute_mean(
            adaptation_->context().compute_squared_jumps(step.state.point(), previous));
        ++accepted_count;
      }
      mixture.record(chain.index, proposal_index, squared_jump);
      adaptation_->context().archive.record(chain.index, step.state.point());
    }
  }

  StepEfficiency adapt() override {
    const ProposalMixture& mixture = adaptation_->mixture();
    return {mixture.mean_squared_jump(), mixture.mean_cost() * (density_ ? density_->cost() : 1)};
  }

 private:
  Adaptation* adaptation_;
  std::shared_ptr<Density> density_;
  Index density_index_;
};

}  // namespace artesian::detail
