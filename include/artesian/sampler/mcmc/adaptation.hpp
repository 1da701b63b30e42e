#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/sampler/approximation/trainer.hpp>
#include <artesian/sampler/mcmc/proposal_mixture.hpp>
#include <artesian/sampler/optimization/local_optimizer.hpp>
#include <artesian/sampler/proposals/selection.hpp>

namespace artesian::detail {

/// All that the proposals learn from the chains' past. It changes only between rounds, so within a
/// round each chain is a Markov chain. Kernels and proposals point into it.
class Adaptation {
 public:
  Adaptation(Target target, const McmcOptions& options, std::uint64_t seed)
      : target_{std::move(target)},
        fits_preconditioner_{options.moves == Moves::automatic ||
                             options.moves == Moves::adaptive_metropolis},
        fits_transport_{options.moves == Moves::automatic},
        trainer_{target_, options},
        context_{target_, options, seed},
        centred_{fits_transport_ && target_.prior.has_conditionals()
                     ? std::make_unique<CentredContext>(target_, options, seed)
                     : nullptr},
        mixture_{make_proposals(options, context_, centred_.get(), trainer_), options.chain_count} {
  }

  Adaptation(const Adaptation&) = delete;
  Adaptation& operator=(const Adaptation&) = delete;

  const Target& target() const { return target_; }
  ProposalContext& context() { return context_; }
  ProposalMixture& mixture() { return mixture_; }
  ApproximationTrainer& trainer() { return trainer_; }
  const ApproximationTrainer& trainer() const { return trainer_; }

  /// Starts from the Laplace approximations at the modes of a warm start, the highest first.
  void initialize_from_modes(const std::vector<const LocalOptimizer*>& modes, Random random) {
    context_.archive.replace_rows([&](Index row) {
      const LocalOptimizer& mode = *at(modes, row % std::ssize(modes));
      const Vector point = target_.prior.from_standard_normal(mode.draw_z(random));
      return target_.prior.log_prior(point) > -infinity ? point : mode.best().point;
    });
    context_.update_variances();
    context_.modes = ModeSet{modes};
    mixture_.update_weights();
    if (!fits_preconditioner_) return;
    const LocalOptimizer& highest = *modes.front();
    if (highest.has_correlations()) {
      context_.preconditioner.set_laplace_approximation(highest.z(), highest.precision());
    } else {
      context_.fit_preconditioner();
    }
  }

  /// Starts from the chains' draws, after a resume that could not restore this object.
  void initialize_from_draws(const std::vector<Chain>& chains) {
    const Index row_count = std::ssize(context_.archive.rows());
    context_.archive.replace_rows([&](Index row) {
      const std::vector<Draw>& draws = at(chains, row % std::ssize(chains)).history.draws();
      return at(draws, row * std::ssize(draws) / row_count).point;
    });
    adapt(0);
  }

  /// Takes a proposal of `chain` with its exact log-likelihood. Chains call it concurrently.
  void add_training_sample(const Chain& chain, const Evaluation& proposal) {
    trainer_.add(chain.index, proposal, chain.state.evaluation, [&] {
      return compute_mean(context_.compute_squared_jumps(proposal.point, chain.state.point()));
    });
  }

  /// Follows every round.
  void synchronize(const std::vector<Chain>& chains, bool is_warm_up) {
    context_.archive.synchronize(is_warm_up);
    mixture_.for_each_proposal([&](Proposal& proposal) { proposal.adapt(chains, is_warm_up); });
  }

  void begin_warm_up_window() {
    mixture_.for_each_proposal([](Proposal& proposal) { proposal.begin_warm_up_window(); });
  }

  /// The expensive updates, at growing intervals. All chains together have taken `step_count`
  /// steps.
  void adapt(Index step_count) {
    refit(step_count, static_cast<double>(step_count) * context_.evaluation_seconds);
  }

  /// Forgets the chains' past, and fits all proposals to `points`. They come from all chains in
  /// turn, and related chains are adjacent.
  void adapt_to_population(std::deque<Vector> points, Index step_count) {
    context_.archive.assign_rows(std::move(points));
    refit(step_count, std::nullopt);
  }

  void serialize(StateArchive& archive) {
    archive("trainer", trainer_);
    archive("context", context_);
    if (centred_) archive("centred_context", centred_->context);
    archive("mixture", mixture_);
  }

 private:
  // With the assumed `seconds` of all steps, a transport map is refitted only if that takes a small
  // part of the time.
  void refit(Index step_count, std::optional<double> seconds) {
    trainer_.update(step_count, {mixture_.mean_squared_jump(), mixture_.prefers_approximation()});
    context_.step_size.adapt();
    context_.update_variances();
    const std::deque<Vector>& points = context_.archive.rows();
    for (ProposalContext* context : {&context_, centred_ ? &centred_->context : nullptr}) {
      if (context == nullptr) continue;
      const Parameters& prior = context->target->prior;
      context->invalidate_coordinates();
      if (fits_preconditioner_) context->preconditioner.fit(points, context->chain_count, prior);
      if (fits_transport_) context->transport.adapt(points, context->chain_count, prior, seconds);
    }
    mixture_.update_weights();
  }

  Target target_;
  bool fits_preconditioner_;
  bool fits_transport_;
  ApproximationTrainer trainer_;
  ProposalContext context_;
  std::unique_ptr<CentredContext> centred_;  // Only for a hierarchical prior.
  ProposalMixture mixture_;
};

}  // namespace artesian::detail
