#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/sampler/mcmc/delayed_acceptance.hpp>
#include <artesian/sampler/mcmc/mixture_kernel.hpp>
#include <artesian/sampler/multilevel/level_errors.hpp>

namespace artesian::detail {

/// One level of the model, with its bias correction.
class LevelDensity final : public Density {
 public:
  LevelDensity(const Target& target, LevelErrors& errors, Index level)
      : target_{&target}, errors_{&errors}, level_{level} {}

  /// Where this level has no likelihood, the next one substitutes, or no chain could go there.
  SamplerTask evaluate(const Chain& /*chain*/, std::span<Evaluation> evaluations) override {
    for (Evaluation& evaluation : evaluations) set_level(evaluation, level_);
    co_yield evaluations;
    for (Evaluation& evaluation : evaluations) {
      while (evaluation.log_likelihood == -infinity && evaluation.level < target_->finest()) {
        set_level(evaluation, evaluation.level + 1);
        co_yield evaluation;
      }
    }
  }

  SamplerTask refine(const Chain& chain, const Evaluation& coarse, Evaluation& candidate) override {
    if (candidate.level >= level_) co_return;
    co_yield evaluate(chain, {&candidate, 1});
    errors_->add(chain.index, coarse, candidate);
  }

  double cost() const override { return target_->level(level_).cost + target_->gp_factor_seconds; }

 private:
  void set_level(Evaluation& evaluation, Index level) const {
    evaluation.level = level;
    evaluation.kind = Evaluation::Kind::model_and_likelihood;
    evaluation.bias_correction = errors_->get_correction(level);
  }

  const Target* target_;
  LevelErrors* errors_;
  Index level_;
};

/// The coarsest level's kernel, which also adds the state after each step to the estimator.
class EstimatingKernel final : public MixtureKernel {
 public:
  EstimatingKernel(Adaptation& adaptation, std::shared_ptr<Density> density,
                   MultilevelEstimator& estimator)
      : MixtureKernel{adaptation, std::move(density), 0}, estimator_{&estimator} {}

  SamplerTask transition(Chain& chain, double inverse_temperature, Index step_count,
                         Index& accepted_count) override {
    for (; step_count > 0; --step_count) {
      co_yield MixtureKernel::transition(chain, inverse_temperature, 1, accepted_count);
      estimator_->add(chain.index, 0, estimator_->evaluate(chain.get_state(0)));
    }
  }

 private:
  MultilevelEstimator* estimator_;
};

/// The kernel of `Mlda`: delayed acceptance, nested over all the levels of the model.
class MultilevelKernel final : public TransitionKernel {
 public:
  MultilevelKernel(Adaptation& adaptation, const McmcOptions& options)
      : errors_{options.level_error, adaptation.target(), options.chain_count},
        estimator_{options.quantity, adaptation.target().prior, options.chain_count,
                   adaptation.target().finest() + 1} {
    const Target& target = adaptation.target();
    const std::vector<Index>& lengths = options.subchain_lengths;
    if (!lengths.empty() && std::ssize(lengths) != target.finest()) {
      fail("subchains has ", lengths.size(), " lengths, but there are ", target.finest(),
           " coarse levels");
    }
    MultilevelEstimator* const estimator = options.quantity ? &estimator_ : nullptr;
    auto density = std::make_shared<LevelDensity>(target, errors_, 0);
    if (estimator != nullptr) {
      finest_ = std::make_unique<EstimatingKernel>(adaptation, density, estimator_);
    } else {
      finest_ = std::make_unique<MixtureKernel>(adaptation, density, 0);
    }
    for (Index level = 1; level <= target.finest(); ++level) {
      const auto coarse =
          std::exchange(density, std::make_shared<LevelDensity>(target, errors_, level));
      DelayedAcceptanceOptions level_options{.randomise = options.randomise,
                                             .estimator = estimator};
      if (!lengths.empty()) level_options.subchain_length = at(lengths, level - 1);
      finest_ = std::make_unique<DelayedAcceptance>(std::move(finest_), coarse, density,
                                                    adaptation.context(), level_options);
    }
    direct_ = std::make_unique<MixtureKernel>(adaptation, density, finest_->density_index());
    has_quantity_ = estimator != nullptr;
  }

  Index density_index() const override { return finest_->density_index(); }

  SamplerTask transition(Chain& chain, double inverse_temperature, Index step_count,
                         Index& accepted_count) override {
    for (; step_count > 0; --step_count) {
      const bool is_direct = chain.random.uniform() < bypass_probability_;
      TransitionKernel& kernel = is_direct ? *direct_ : *finest_;
      co_yield kernel.transition(chain, inverse_temperature, 1, accepted_count);
      if (is_direct && has_quantity_)
        estimator_.add(chain.index, density_index(), estimator_.evaluate(chain.state));
    }
  }

  StepEfficiency adapt() override {
    errors_.fit();
    const StepEfficiency delayed = finest_->adapt();
    const StepEfficiency direct = direct_->adapt();
    const double ratio =
        direct.mean_squared_jump * delayed.cost / (delayed.mean_squared_jump * direct.cost);
    if (ratio >= 0)
      bypass_probability_ = std::clamp(bypass_range.upper * std::pow(ratio, 3), bypass_range.lower,
                                       bypass_range.upper);
    return delayed;
  }

  void begin_window() override {
    finest_->begin_window();
    estimator_.reset();
  }

  void report(ChainReport& report, std::vector<std::string>& notes) const override {
    constexpr double min_useful_acceptance_rate = 0.1;
    finest_->report(report, notes);
    estimator_.report(report);
    for (std::size_t level = 0; level < report.subchains.size(); ++level) {
      if (std::isnan(report.acceptance[level])) continue;  // No proposal in this window.
      const bool is_poor = report.acceptance[level] < min_useful_acceptance_rate;
      notes.push_back(
          concat(is_poor ? warning_prefix : "", "Level ", level, " made subchains of ",
                 report.subchains[level], " steps, of which level ", level + 1, " accepted ",
                 std::round(100 * report.acceptance[level]), " %.",
                 is_poor ? " The two disagree so much that the coarser one hardly helps." : ""));
    }
  }

  void serialize(StateArchive& archive) override {
    archive("level_errors", errors_);
    archive("estimator", estimator_);
    archive("bypass_probability", bypass_probability_);
    finest_->serialize(archive);
  }

 private:
  // Chains stick where a coarse density underestimates a tail. Some steps therefore bypass the
  // coarse levels, and more of them if that is nearly as efficient.
  static constexpr Interval bypass_range{0.03, 0.5};

  LevelErrors errors_;
  MultilevelEstimator estimator_;
  std::unique_ptr<TransitionKernel> finest_;
  std::unique_ptr<TransitionKernel> direct_;
  bool has_quantity_ = false;
  double bypass_probability_ = bypass_range.lower;
};

}  // namespace artesian::detail
