#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <artesian/sampler/mcmc/advance_chain.hpp>
#include <artesian/sampler/mcmc/screening_kernel.hpp>
#include <artesian/sampler/smc/options.hpp>
#include <artesian/sampler/smc/stopping_rule.hpp>

namespace artesian::detail {

/// The particles of `Smc`, each a Markov chain with the kernel of `DreamZs`. Resampling keeps the
/// descendants of an ancestor adjacent. The chains are reported end to end, so their
/// autocorrelation, and with it the ESS, includes the dependence that resampling causes.
class Particles {
 public:
  using Modes = std::vector<const LocalOptimizer*>;

  Particles(const Target& target, const SmcOptions& options, std::uint64_t seed)
      : target_ess_{options.stop.ess},
        stopping_rule_{options.stop},
        size_{options.particles.value()},
        random_{seed, "resampling"},
        adaptation_{std::make_unique<Adaptation>(
            target, McmcOptions{.chain_count = size_, .approximates_likelihood = false}, seed)},
        kernel_{make_single_level_kernel(*adaptation_)} {
    for (Index index = 0; index < size_; ++index)
      chains_.push_back({index, Random{seed, "particle", index}, make_history()});
  }

  const Target& target() const { return adaptation_->target(); }
  Index size() const { return size_; }
  const ConvergenceStatistics& convergence() const { return stopping_rule_.convergence(); }
  const std::vector<Chain>& chains() const { return chains_; }

  /// Starts a stage from weighted `draws`.
  void resample(const std::vector<Draw>& draws, const Modes& modes, double inverse_temperature) {
    const std::vector<std::size_t> ancestors =
        resample_indices(get_weights(draws), size_, random_.uniform(0.001, 0.999));
    for (Chain& chain : chains_) {
      chain.state = make_state(draws[at(ancestors, chain.index)]);
    }
    adapt(draws, modes, inverse_temperature);
    if (inverse_temperature == 1) seed_empty_modes(modes);
    stage_step_count_ = 0;
    begin_window(2);
  }

  SamplerTask make_task(Index index, double inverse_temperature) {
    return advance_chain(at(chains_, index), *kernel_, *adaptation_, inverse_temperature,
                         round_length_);
  }

  void synchronize() {
    window_length_ += round_length_;
    step_count_ += round_length_ * size_;
    stage_step_count_ += round_length_ * size_;
    round_length_ = std::clamp<Index>(window_length_ / 6, 1, max_round_length);
    adaptation_->synchronize(chains_, true);
    adaptation_->context().step_size.adapt();
    adaptation_->mixture().update_weights();
  }

  /// Whether a stage may end. A direction in which the kernel hardly moves is left to the final
  /// stopping rule.
  bool is_decorrelated() const {
    constexpr double max_mean_correlation = 0.45;
    constexpr double max_correlation = 0.7;
    const Vector correlations = compute_start_correlations(chains_);
    return (compute_mean(correlations) < max_mean_correlation &&
            correlations.maxCoeff() < max_correlation) ||
           window_length_ >= 20 + 2 * correlations.size();
  }

  /// Follows each round at the posterior, and returns whether the particles have converged.
  bool check_convergence(const Modes& modes, const ExecutorRef& executor) {
    using enum PopulationStoppingRule::Decision;
    constexpr Index adaptation_divisor = 6;  // The intervals grow, so adaptation diminishes.
    const auto decision = stopping_rule_.apply(chains_, window_length_, target().prior,
                                               adaptation_->context().modes, executor);
    if (decision == stop) return true;
    const Index length = stage_step_count_ / size_;
    if (length >= next_adaptation_) {
      adapt(pool_early_draws(chains_), modes, 1);
      next_adaptation_ = length + length / adaptation_divisor + 1;
    }
    if (decision == discard_window)
      begin_window(std::min(window_length_ / 2 + 2, max_round_length));
    return false;
  }

  Draws get_draws() const {
    return collect_window_draws(chains_, window_length_,
                                size_ / PopulationStoppingRule::reported_chain_count);
  }

  void serialize(StateArchive& archive) {
    archive("random", random_);
    archive.borrow("chains", chains_);
    archive("adaptation", *adaptation_);
    archive("round_length", round_length_);
    archive("window_length", window_length_);
    archive("next_adaptation", next_adaptation_);
    archive("step_count", step_count_);
    archive("stage_step_count", stage_step_count_);
    archive("stopping_rule", stopping_rule_);
  }

 private:
  static constexpr Index max_round_length = 200;

  ChainState make_state(const Draw& draw) const {
    return {{.point = draw.point, .log_likelihood = draw.log_likelihood, .outputs = draw.outputs},
            target().prior.log_prior(draw.point)};
  }

  History make_history() const {
    constexpr Index min_draw_count = 16;
    constexpr double draws_per_effective_draw = 16;
    // Resampling needs all outputs.
    const OutputStorage storage{max_draws_with_outputs(target().levels.back().output_count)};
    return {std::max(min_draw_count,
                     static_cast<Index>(draws_per_effective_draw * target_ess_) / size_),
            storage, size_};
  }

  void adapt(const std::vector<Draw>& draws, const Modes& modes, double inverse_temperature) {
    const Index count = std::max<Index>(std::ssize(draws) / size_, 2) * size_;
    const std::vector<Vector> points = get_points(resample_systematic(draws, count));
    adaptation_->context().modes =
        collect_modes(target().prior, points, modes, inverse_temperature);
    adaptation_->adapt_to_population(interleave_points(points, size_), step_count_);
  }

  // Tempering may have lost a mode. If no jump enters it, a particle placed there cannot leave
  // either, and the stopping rule sees that.
  void seed_empty_modes(const Modes& modes) {
    if (modes.empty()) return;
    const ModeSet& all_modes = adaptation_->context().modes;  // It starts with `modes`.
    std::vector<bool> is_occupied(to_size(all_modes.size()));
    for (const Chain& chain : chains_)
      at(is_occupied,
         all_modes.find_nearest(target().prior.to_standard_normal(chain.state.point()))) = true;
    for (Index k = 0; k < std::ssize(modes); ++k) {
      if (at(is_occupied, k)) continue;
      const Evaluation& best = at(modes, k)->best();
      at(chains_, k * size_ / std::ssize(modes)).state =
          make_state({best.point, best.log_likelihood, 1, best.outputs});
    }
  }

  void begin_window(Index round_length) {
    window_length_ = 0;
    round_length_ = round_length;
    for (Chain& chain : chains_) chain.begin_window(make_history());
  }

  double target_ess_;
  PopulationStoppingRule stopping_rule_;
  Index size_;
  Random random_;
  std::unique_ptr<Adaptation> adaptation_;
  std::unique_ptr<TransitionKernel> kernel_;
  std::vector<Chain> chains_;
  Index round_length_ = 0;  // In steps of each chain, as are the next two.
  Index window_length_ = 0;
  Index next_adaptation_ = 0;
  Index step_count_ = 0;  // Of all chains and stages.
  Index stage_step_count_ = 0;
};

}  // namespace artesian::detail
