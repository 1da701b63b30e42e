#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/sampler/mcmc/multilevel_estimator.hpp>
#include <artesian/sampler/mcmc/subchain_length.hpp>
#include <artesian/sampler/mcmc/transition_kernel.hpp>
#include <artesian/sampler/proposals/context.hpp>

namespace artesian::detail {

struct DelayedAcceptanceOptions {
  std::optional<Index> subchain_length = {};  ///< Adapted if absent.
  bool randomise = false;                     ///< Proposes a random state of the subchain.
  MultilevelEstimator* estimator = nullptr;   ///< Implies `randomise`.
  std::function<void(Index chain_index)> on_rejection = {};
};

/// Delayed acceptance (Christen and Fox 2005; Lykkegaard et al. 2023). A subchain of the inner
/// kernel on the coarse density π₀ goes from θ to θ′, which the fine density π₁ accepts with
/// probability min(1, π₁(θ′) π₀(θ) / (π₁(θ) π₀(θ′))). The inner kernel may be another of these.
class DelayedAcceptance final : public TransitionKernel {
 public:
  /// `coarse` is the density of `inner`.
  DelayedAcceptance(std::unique_ptr<TransitionKernel> inner, std::shared_ptr<Density> coarse,
                    std::shared_ptr<Density> fine, const ProposalContext& context,
                    DelayedAcceptanceOptions options)
      : inner_{std::move(inner)},
        coarse_{std::move(coarse)},
        fine_{std::move(fine)},
        context_{&context},
        options_{std::move(options)},
        index_{inner_->density_index() + 1},
        subchain_length_{options_.subchain_length},
        workspaces_(to_size(context.chain_count)) {}

  Index density_index() const override { return index_; }

  SamplerTask transition(Chain& chain, double inverse_temperature, Index step_count,
                         Index& accepted_count) override {
    Workspace& workspace = at(workspaces_, chain.index);
    MultilevelEstimator* const estimator = options_.estimator;
    const auto copy_coarse_states = [&](std::vector<ChainState>& copy) {
      copy.assign(chain.coarse_states.begin(), chain.coarse_states.begin() + index_);
    };
    const ChainState& coarse_state = chain.get_state(index_ - 1);
    for (; step_count > 0; --step_count) {
      if (workspace.is_stale || !equal(coarse_state.point(), chain.get_state(index_).point()))
        co_yield align(chain);
      copy_coarse_states(workspace.initial_states);
      const Index max_length = subchain_length_.length();
      const bool is_random = options_.randomise || estimator != nullptr;
      const Index length = is_random ? 1 + chain.random.index(max_length) : max_length;
      Index coarse_accepted_count = 0;
      co_yield inner_->transition(chain, inverse_temperature, length, coarse_accepted_count);
      double proposed_quantity = 0;
      if (estimator != nullptr) {  // It needs the whole subchain, and a proposal from within it.
        proposed_quantity = estimator->evaluate(coarse_state);
        copy_coarse_states(workspace.proposed_states);
        Index ignored = 0;
        co_yield inner_->transition(chain, inverse_temperature, max_length - length, ignored);
        std::ranges::swap_ranges(workspace.proposed_states, chain.coarse_states);
      }
      workspace.statistics.step_count += 1;
      if (coarse_accepted_count > 0) {
        workspace.candidate = coarse_state;
        co_yield fine_->refine(chain, coarse_state.evaluation, workspace.candidate.evaluation);
        accepted_count += accept_or_reject(chain, inverse_temperature) ? 1 : 0;
      }
      if (estimator != nullptr)
        estimator->add(chain.index, index_,
                       estimator->evaluate(chain.get_state(index_)) - proposed_quantity);
    }
  }

  SamplerTask align(Chain& chain) override {
    co_yield inner_->align(chain);
    ChainState& coarse_state = chain.get_state(index_ - 1) = chain.state;
    co_yield coarse_->coarsen(chain, coarse_state.evaluation);
    at(workspaces_, chain.index).is_stale = false;
  }

  StepEfficiency adapt() override {
    const StepEfficiency inner = inner_->adapt();
    LevelStatistics statistics;
    for (Workspace& workspace : workspaces_) {
      statistics += std::exchange(workspace.statistics, {});
      workspace.is_stale = true;
    }
    window_statistics_ += statistics;
    return subchain_length_.adapt(inner, fine_->cost(), statistics);
  }

  void begin_window() override {
    inner_->begin_window();
    window_statistics_ = {};
  }

  void report(ChainReport& report, std::vector<std::string>& notes) const override {
    inner_->report(report, notes);
    LevelStatistics statistics = window_statistics_;
    for (const Workspace& workspace : workspaces_) statistics += workspace.statistics;
    report.subchains.push_back(subchain_length_.length());
    report.acceptance.push_back(statistics.accepted_count / statistics.proposal_count);
  }

  void serialize(StateArchive& archive) override {
    inner_->serialize(archive);
    Fields fields{this};
    archive(concat("level_", index_), fields);
  }

 private:
  struct alignas(64) Workspace {
    // On all the coarse densities, at the start of the subchain and at the proposal.
    std::vector<ChainState> initial_states;
    std::vector<ChainState> proposed_states;
    ChainState candidate;
    LevelStatistics statistics;  // Since the last adaptation.
    bool is_stale = true;        // The coarse densities have changed since `align`.
  };

  struct Fields {
    DelayedAcceptance* kernel;

    void serialize(StateArchive& archive) const {
      archive("subchain_length", kernel->subchain_length_);
      archive("window_statistics", kernel->window_statistics_);
      for (Workspace& workspace : kernel->workspaces_) {
        archive("statistics", workspace.statistics);
        archive("is_stale", workspace.is_stale);
      }
    }
  };

  bool accept_or_reject(Chain& chain, double inverse_temperature) {
    auto& [initial_states, proposed_states, candidate, statistics, is_stale] =
        at(workspaces_, chain.index);
    ChainState& state = chain.get_state(index_);
    statistics.proposal_count += 1;
    const double coarse_log_ratio = chain.get_state(index_ - 1).evaluation.log_likelihood -
                                    initial_states.back().evaluation.log_likelihood;
    const double fine_log_ratio =
        candidate.evaluation.log_likelihood - state.evaluation.log_likelihood;
    if (!apply_acceptance_rule(chain.random,
                               inverse_temperature * (fine_log_ratio - coarse_log_ratio))) {
      std::ranges::swap_ranges(initial_states, chain.coarse_states);
      if (options_.on_rejection) options_.on_rejection(chain.index);
      return false;
    }
    statistics.accepted_count += 1;
    statistics.add_squared_jumps(context_->compute_squared_jumps(state.point(), candidate.point()));
    std::swap(state, candidate);
    return true;
  }

  std::unique_ptr<TransitionKernel> inner_;
  std::shared_ptr<Density> coarse_;
  std::shared_ptr<Density> fine_;
  const ProposalContext* context_;
  DelayedAcceptanceOptions options_;
  Index index_;
  SubchainLength subchain_length_;
  LevelStatistics window_statistics_;
  std::vector<Workspace> workspaces_;  // One for each chain.
};

}  // namespace artesian::detail
