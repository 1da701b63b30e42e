#pragma once

#include <memory>
#include <span>

#include <artesian/sampler/mcmc/delayed_acceptance.hpp>
#include <artesian/sampler/mcmc/mixture_kernel.hpp>

namespace artesian::detail {

/// The finest level's likelihood. Every evaluation also goes to the trainer of its approximations.
class RecordedDensity final : public Density {
 public:
  explicit RecordedDensity(Adaptation& adaptation) : adaptation_{&adaptation} {}

  SamplerTask evaluate(const Chain& chain, std::span<Evaluation> evaluations) override {
    for (Evaluation& evaluation : evaluations)
      evaluation.kind = Evaluation::Kind::model_and_likelihood;
    co_yield evaluations;
    for (const Evaluation& evaluation : evaluations)
      adaptation_->add_training_sample(chain, evaluation);
  }

  /// The screen has run the model already.
  SamplerTask refine(const Chain& chain, const Evaluation& /*coarse*/,
                     Evaluation& candidate) override {
    candidate.kind = Evaluation::Kind::likelihood_only;
    co_yield candidate;
    adaptation_->add_training_sample(chain, candidate);
  }

  double cost() const override {
    return adaptation_->target().levels.back().cost + adaptation_->target().gp_factor_seconds;
  }

 private:
  Adaptation* adaptation_;
};

/// The finest level's outputs under a fixed covariance, which needs no factorization of a GP.
class ScreenDensity final : public Density {
 public:
  explicit ScreenDensity(const Adaptation& adaptation) : adaptation_{&adaptation} {}

  SamplerTask evaluate(const Chain& /*chain*/, std::span<Evaluation> evaluations) override {
    for (Evaluation& evaluation : evaluations) evaluation.kind = Evaluation::Kind::model_only;
    co_yield evaluations;
    for (Evaluation& evaluation : evaluations) approximate(evaluation);
  }

  SamplerTask coarsen(const Chain& /*chain*/, Evaluation& evaluation) override {
    approximate(evaluation);
    return {};
  }

  double cost() const override {
    return adaptation_->target().levels.back().cost + adaptation_->target().gp_solve_seconds;
  }

 private:
  void approximate(Evaluation& evaluation) const {
    const FixedCovarianceApproximation& screen = adaptation_->trainer().screen();
    evaluation.log_likelihood = evaluation.failure.empty()
                                    ? screen.log_likelihood(evaluation.point, evaluation.outputs)
                                    : -infinity;
  }

  const Adaptation* adaptation_;
};

/// Delayed acceptance with one step on the screen, while the trainer finds that faster; otherwise
/// plain Metropolis-Hastings.
class ScreeningKernel final : public TransitionKernel {
 public:
  ScreeningKernel(Adaptation& adaptation, const std::shared_ptr<Density>& screen,
                  const std::shared_ptr<Density>& exact)
      : trainer_{&adaptation.trainer()},
        direct_{adaptation, exact, 1},
        screened_{std::make_unique<MixtureKernel>(adaptation, screen, 0),
                  screen,
                  exact,
                  adaptation.context(),
                  {.subchain_length = 1,
                   .on_rejection = [mixture = &adaptation.mixture()](Index chain_index) {
                     mixture->retract_last_jump(chain_index);
                   }}} {}

  Index density_index() const override { return 1; }

  SamplerTask transition(Chain& chain, double inverse_temperature, Index step_count,
                         Index& accepted_count) override {
    if (!trainer_->is_screening()) {
      co_yield direct_.transition(chain, inverse_temperature, step_count, accepted_count);
      co_return;
    }
    for (; step_count > 0; --step_count) {
      TransitionKernel* kernel = &screened_;
      if (chain.random.uniform() < bypass_probability) kernel = &direct_;
      co_yield kernel->transition(chain, inverse_temperature, 1, accepted_count);
    }
  }

  StepEfficiency adapt() override { return screened_.adapt(); }
  void begin_window() override { screened_.begin_window(); }
  void serialize(StateArchive& archive) override { screened_.serialize(archive); }

 private:
  // The screen may underestimate a mode that it was not fitted to.
  static constexpr double bypass_probability = 0.05;

  const ApproximationTrainer* trainer_;
  MixtureKernel direct_;
  DelayedAcceptance screened_;
};

/// The kernel of `DreamZs`.
inline std::unique_ptr<TransitionKernel> make_single_level_kernel(Adaptation& adaptation) {
  const ApproximationTrainer& trainer = adaptation.trainer();
  const auto exact = std::make_shared<RecordedDensity>(adaptation);
  if (trainer.may_screen())
    return std::make_unique<ScreeningKernel>(adaptation,
                                             std::make_shared<ScreenDensity>(adaptation), exact);
  return std::make_unique<MixtureKernel>(adaptation, trainer.has_gradients() ? exact : nullptr, 0);
}

}  // namespace artesian::detail
