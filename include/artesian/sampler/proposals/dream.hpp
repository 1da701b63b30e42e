#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <artesian/numerics/statistics/log_sum_exp.hpp>
#include <artesian/sampler/proposals/context.hpp>
#include <artesian/sampler/proposals/crossover.hpp>
#include <artesian/sampler/proposals/dream_jumps.hpp>

namespace artesian::detail {

/// DREAM-ZS with multiple tries (Laloy and Vrugt 2012). With one try it is plain Metropolis.
class DreamProposal final : public Proposal {
 public:
  DreamProposal(const ProposalContext& context, const DreamJumps& options)
      : context_{&context},
        options_{options},
        generator_{context.target->prior, context.archive, options},
        crossover_{options.crossovers},
        workspaces_(to_size(context.chain_count), Workspace{options}) {}

  std::span<Evaluation> propose(const Step& step) override {
    Workspace& workspace = at(workspaces_, step.chain_index);
    const Jump& jump = workspace.jump = choose_jump(step.random);
    if (jump.kind == Jump::Kind::parallel)
      workspace.statistics.proposal_counts[jump.crossover_index] += 1;
    return fill_batch(workspace.forward, jump, step.random, step.state.point());
  }

  /// Selects a candidate in proportion to its weight, and draws the reference points around it.
  std::span<Evaluation> propose_reverse(const Step& step) override {
    Workspace& workspace = at(workspaces_, step.chain_index);
    Batch& forward = workspace.forward;
    forward.add_likelihoods(step.inverse_temperature);
    workspace.forward_log_sum = log_sum_exp(forward.log_weights);
    if (workspace.forward_log_sum == -infinity) return {};
    workspace.selected = forward.select(step.random, workspace.forward_log_sum);
    return fill_batch(workspace.reverse, workspace.jump, step.random,
                      at(forward.evaluations, workspace.selected).point);
  }

  std::optional<double> compute_log_ratio(const Step& step) override {
    Workspace& workspace = at(workspaces_, step.chain_index);
    if (workspace.forward_log_sum == -infinity) return std::nullopt;
    workspace.reverse.add_likelihoods(step.inverse_temperature);
    workspace.reverse.log_weights.push_back(
        step.state.log_prior + step.inverse_temperature * step.state.evaluation.log_likelihood +
        generator_.compute_log_jacobian(workspace.jump, step.state.point()));
    return workspace.forward_log_sum - log_sum_exp(workspace.reverse.log_weights);
  }

  const Vector& accept(const Step& step) override {
    Workspace& workspace = at(workspaces_, step.chain_index);
    Evaluation& previous = at(workspace.forward.evaluations, workspace.selected);
    std::swap(step.state.evaluation, previous);
    step.state.log_prior = workspace.forward.log_priors[workspace.selected];
    if (workspace.jump.kind != Jump::Kind::parallel) return previous.point;
    const Index index = workspace.jump.crossover_index;
    workspace.statistics.accepted_counts[index] += 1;
    if (inverse_variances_.size() > 0)
      workspace.statistics.squared_jump_sums[index] +=
          (step.state.point() - previous.point).cwiseAbs2().dot(inverse_variances_);
    return previous.point;
  }

  double cost() const override { return static_cast<double>(options_.evaluations_per_step()); }

  /// High, since these jumps assume the least about the posterior.
  double min_time_weight(double /*mean_squared_jump*/) const override { return 0.15; }

  void adapt(const std::vector<Chain>& chains, bool is_warm_up) override {
    JumpStatistics round{crossover_.value_count()};
    for (Workspace& workspace : workspaces_)
      round += std::exchange(workspace.statistics, JumpStatistics{crossover_.value_count()});
    inverse_variances_.resize(0);
    if (!is_warm_up) return;
    crossover_.adapt(round);
    Matrix points(std::ssize(chains), context_->target->prior.dimension());
    for (const Chain& chain : chains) set_row(points, chain.index, chain.state.point());
    inverse_variances_ = compute_inverse_variances(std::move(points));
  }

  void begin_warm_up_window() override { crossover_.begin_window(); }

  void serialize(StateArchive& archive) override {
    archive("crossover", crossover_);
    archive("inverse_variances", inverse_variances_);
  }

 private:
  // The tries of one direction. Those inside the prior come first, and only they have weights.
  struct Batch {
    std::vector<Evaluation> evaluations;
    Vector log_priors;
    std::vector<double> log_weights;

    explicit Batch(Index try_count) : evaluations(to_size(try_count)), log_priors(try_count) {}

    void add_likelihoods(double inverse_temperature) {
      for (std::size_t i = 0; i < log_weights.size(); ++i)
        log_weights[i] += inverse_temperature * evaluations[i].log_likelihood;
    }

    Index select(Random& random, double log_sum) const {
      if (log_weights.size() == 1) return 0;
      Index selected = 0;
      double remainder = random.uniform();
      for (Index i = 0; i < std::ssize(log_weights) && remainder > 0; ++i) {
        if (at(log_weights, i) > -infinity) selected = i;
        remainder -= std::exp(at(log_weights, i) - log_sum);
      }
      return selected;
    }
  };

  struct alignas(64) Workspace {
    Batch forward;
    Batch reverse;
    JumpStatistics statistics;  // Of this round.
    Jump jump;
    double forward_log_sum = 0;
    Index selected = 0;

    explicit Workspace(const DreamJumps& options)
        : forward{options.tries}, reverse{options.tries - 1}, statistics{options.crossovers} {}
  };

  Jump choose_jump(Random& random) const {
    if (random.uniform() < options_.snooker) {
      Jump jump{.kind = Jump::Kind::snooker};
      context_->archive.choose(random, {&jump.anchor, 1});
      return jump;
    }
    if (random.uniform() < options_.unit_jump) return {.kind = Jump::Kind::unit};
    const Index index = crossover_.choose(random);
    return {.crossover_index = index,
            .crossover = crossover_.get_value(index),
            .scale = crossover_.get_scale(index)};
  }

  std::span<Evaluation> fill_batch(Batch& batch, const Jump& jump, Random& random,
                                   const Vector& from) const {
    batch.log_weights.clear();
    for (std::size_t i = 0; i < batch.evaluations.size(); ++i) {
      Vector& point = batch.evaluations[batch.log_weights.size()].point;
      generator_.generate(jump, random, from, point);
      const double log_prior = context_->target->prior.log_prior(point);
      if (log_prior == -infinity) continue;
      batch.log_priors[std::ssize(batch.log_weights)] = log_prior;
      batch.log_weights.push_back(log_prior + generator_.compute_log_jacobian(jump, point));
    }
    return std::span{batch.evaluations}.first(batch.log_weights.size());
  }

  const ProposalContext* context_;
  DreamJumps options_;
  JumpGenerator generator_;
  Crossover crossover_;
  Vector inverse_variances_;           // Across the chains' current states; empty after warm-up.
  std::vector<Workspace> workspaces_;  // One for each chain.
};

}  // namespace artesian::detail
