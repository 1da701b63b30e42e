#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <artesian/sampler/approximation/fixed_covariance.hpp>
#include <artesian/sampler/approximation/selector.hpp>
#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/mcmc/thinned_window.hpp>

namespace artesian::detail {

/// Collects exact evaluations of the finest level, and keeps two approximations of its likelihood
/// up to date: one for screening, and a differentiable one for Hamiltonian proposals.
class ApproximationTrainer {
 public:
  ApproximationTrainer(const Target& target, const McmcOptions& options)
      : target_{&target},
        screening_{target.gaussian && target.gp_factor_seconds > 0 ? options.screening
                                                                   : Screening::never},
        has_gradients_{options.moves == Moves::automatic && target.gaussian &&
                       target.model_dimension > 0 && !options.is_multilevel},
        is_collecting_{options.approximates_likelihood &&
                       (may_screen() || benefits_from_approximation(target))},
        samples_(to_size(options.chain_count), ThinnedWindow{0}) {
    set_capacity();
  }

  bool may_screen() const { return screening_ != Screening::never; }
  bool is_screening() const { return is_screening_; }
  const FixedCovarianceApproximation& screen() const { return screen_; }

  /// Whether there can be an `approximation`.
  bool has_gradients() const { return has_gradients_; }
  const LikelihoodApproximation* approximation() const { return selector_.approximation(); }
  bool has_network() const { return selector_.has_network(); }
  bool is_training_network() const { return selector_.is_training_network(); }

  /// Adds `proposal` to the training set unless its log-likelihood is far below that of `current`.
  /// Rejected proposals locate regions where an approximation overestimates the likelihood. A
  /// network takes only distant ones, by `compute_squared_jump()`, but also worse ones.
  template <std::invocable SquaredJump>
  void add(Index chain_index, const Evaluation& proposal, const Evaluation& current,
           SquaredJump compute_squared_jump) {
    if (!is_collecting_) return;
    const double drop = current.log_likelihood - proposal.log_likelihood;
    if (!(is_training_network()
              ? drop < max_network_drop && compute_squared_jump() > min_network_jump
              : drop < max_drop))
      return;
    at(samples_, chain_index).add([&] {
      const double weight = std::pow(max_drop / std::max(drop, max_drop), 2);
      return Draw{proposal.point, proposal.log_likelihood, weight, proposal.outputs};
    });
  }

  /// Requests the covariance at the mean of the samples. One chain yields `get_pending_request()`
  /// in the next round, and `update` then uses it.
  void request_linearization() {
    const std::vector<const Draw*> samples = pool_draws(samples_);
    if (std::ssize(samples) < min_sample_count) return;
    Evaluation mean{.point = Vector::Zero(samples.front()->point.size()),
                    .kind = Evaluation::Kind::linearize_likelihood,
                    .outputs = Vector::Zero(samples.front()->outputs.size())};
    for (const Draw* sample : samples) {
      add_scaled(mean.point, 1 / static_cast<double>(samples.size()), sample->point);
      add_scaled(mean.outputs, 1 / static_cast<double>(samples.size()), sample->outputs);
    }
    request_ = std::move(mean);
  }

  std::span<Evaluation> get_pending_request() {
    return request_ ? std::span{&*request_, 1} : std::span<Evaluation>{};
  }

  /// Refits, after `run_count` runs in all. No fit takes longer than the runs since the last one.
  void update(Index run_count, const MixingStatistics& mixing) {
    const std::optional<Evaluation> request = std::exchange(request_, std::nullopt);
    if (!is_collecting_ || !request || !request->linearized) return;
    const std::vector<const Draw*> samples = pool_draws(samples_);
    const LevelInfo& level = target_->levels.back();
    const double run_seconds = level.assumed_run_seconds + target_->gp_factor_seconds;
    const double seconds_since_fit =
        static_cast<double>(run_count - run_count_at_fit_) * run_seconds;
    const double training_seconds =
        selector_.is_fitting_quadratics()
            ? static_cast<double>(run_count) * run_seconds * first_training_fraction
            : seconds_since_fit * training_fraction;
    if (has_gradients_ && selector_.train_network(*request->linearized, samples, *target_, mixing,
                                                  training_seconds)) {
      run_count_at_fit_ = run_count;
    } else if (selector_.is_fitting_quadratics()) {
      const double fit_seconds = QuadraticApproximation::estimate_fit_seconds(
          std::ssize(samples), target_->prior.dimension(), level.output_count);
      if (seconds_since_fit < fit_seconds && screening_ != Screening::always) return;
      run_count_at_fit_ = run_count;
      if (has_gradients_) selector_.fit_quadratic(*request->linearized, samples, *target_, mixing);
    }
    set_capacity();
    update_screen(*request, samples);
  }

  void serialize(StateArchive& archive) {
    archive("is_screening", is_screening_);
    archive("run_count_at_fit", run_count_at_fit_);
    archive("samples", samples_);
    archive("request", request_);
    archive("screen", screen_);
    archive("selector", selector_);
    set_capacity();
  }

 private:
  // In log-likelihood. Beyond the first, a proposal is accepted less than once in 100,000 times.
  static constexpr double max_drop = 12;
  static constexpr double max_network_drop = 40;
  static constexpr double min_network_jump = 0.2;  // Nearer states are redundant training samples.
  static constexpr Index min_sample_count = 32;
  // Of the time of all runs so far, and of those since the last training: a third of the total.
  static constexpr double first_training_fraction = 0.25;
  static constexpr double training_fraction = 0.5;

  // Many rows make the posterior of a few parameters nearly Gaussian, and pCN then mixes as well.
  static bool benefits_from_approximation(const Target& target) {
    constexpr Index few_dimensions = 8;
    constexpr Index outputs_per_matrix_entry = 4096;
    const Index dimension = target.prior.dimension();
    return dimension >= few_dimensions ||
           target.levels.back().output_count <= outputs_per_matrix_entry * dimension * dimension;
  }

  void set_capacity() {
    // The samples that fit in 128 MB, and that are plenty for the terms of a sparse quadratic.
    const Index max_sample_count = std::max<Index>(
        128, (Index{1} << 24) / std::max<Index>(target_->levels.back().output_count, 1));
    const Index target_sample_count =
        std::clamp<Index>(160 * target_->prior.dimension(), 1024, 8192);
    // A network gains from many more.
    const Index total = is_training_network()
                            ? std::min(4 * max_sample_count, 12 * target_sample_count)
                            : std::min(max_sample_count, target_sample_count);
    for (ThinnedWindow& window : samples_) window.set_capacity(total / std::ssize(samples_) + 2);
  }

  void update_screen(const Evaluation& centre, const std::vector<const Draw*>& samples) {
    // The screen needs a solve, and samples that are distributed like the chains' proposals.
    const bool may_be_faster = selector_.is_fitting_quadratics() &&
                               2 * target_->gp_solve_seconds < target_->gp_factor_seconds;
    is_screening_ =
        screening_ == Screening::always || (screening_ == Screening::automatic && may_be_faster);
    if (!is_screening_) return;
    screen_ = {centre, samples};
    is_screening_ = std::isfinite(screen_.error()) &&
                    (screening_ == Screening::always || is_screening_faster());
  }

  // The screen's error rejects some good proposals, and it saves the GP for the two in three that
  // are bad. If the model's cost is undeclared, the loss must be under a tenth whatever is saved.
  bool is_screening_faster() const {
    // The error changes less within a step than over the posterior.
    constexpr double error_to_z = 0.4;
    const double pass_rate = 2 * normal_cdf(-error_to_z * screen_.error());
    const double model_seconds = target_->levels.back().cost;
    const double gp_seconds = target_->gp_factor_seconds;
    return pass_rate > 0.9 ||
           pass_rate * (model_seconds + gp_seconds) > model_seconds + gp_seconds / 3;
  }

  const Target* target_;
  Screening screening_;
  bool has_gradients_;
  bool is_collecting_;
  bool is_screening_ = false;
  std::vector<ThinnedWindow> samples_;  // One for each chain.
  std::optional<Evaluation> request_;
  Index run_count_at_fit_ = 0;
  FixedCovarianceApproximation screen_;
  ApproximationSelector selector_;
};

}  // namespace artesian::detail
