#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/migration.hpp>
#include <artesian/calibration/surrogate/plan_base.hpp>

namespace artesian::detail {

/// Samples a surrogate of finished runs, and cross-validates it near the posterior.
class EnsemblePlan final : public SurrogatePlan {
 public:
  EnsemblePlan(SurrogatePolicies policies, const Problem& problem, std::uint64_t seed)
      : SurrogatePlan{std::move(policies), problem, seed} {
    if (ensemble().outputs().cols() != problem.table().size()) {
      fail("the ensemble has ", ensemble().outputs().cols(), " outputs, but the observations have ",
           problem.table().size(), " rows");
    }
  }

  std::optional<Stage> make_next_stage(const PlanContext& context) override {
    if (!std::exchange(has_started_, true)) {
      prepare_surrogate(context);
      return make_sampling_stage(false, context.diagnostics);
    }
    if (!context.previous_draws.draws_with_outputs.empty())
      cross_validate_posterior(runs_, {}, context);
    return std::nullopt;
  }

 private:
  const Ensemble& ensemble() const { return policies().ensemble.value(); }

  // A run outside the prior may have failed for that reason, and says nothing about it.
  Matrix collect_failed_inputs() const {
    const Parameters& parameters = problem().model_parameters;
    std::vector<Vector> points;
    for (Index i = 0; i < ensemble().failed_values().rows(); ++i) {
      Vector point(dimension());
      for (Index axis = 0; axis < dimension(); ++axis) {
        const Index index = parameters.parameter_index(axis);
        point[axis] = parameters.prior(index).coordinate(ensemble().failed_values()(i, index));
      }
      if (parameters.log_prior(point) > -infinity) points.push_back(std::move(point));
    }
    return stack_rows(points, dimension());
  }

  void prepare_surrogate(const PlanContext& context) {
    const Parameters& parameters = problem().model_parameters;
    const AnySurrogate& policy = policies().surrogate;
    runs_ = {to_training_set(ensemble(), parameters), collect_failed_inputs()};
    if (is_pretrained()) {
      use_trained_surrogate(policy.make_evaluator(), runs_, context);
    } else if (policy.gp_options && !FixedStageMigration{context.checkpoint, 0}.is_needed()) {
      check_run_coverage(parameters, runs_.successes.inputs);
      LikelihoodProbe probe{problem(), context.likelihood, runs_.successes.outputs, seed()};
      auto fit = std::make_shared<const SurrogateFit>(
          fit_focused_gp(parameters, runs_, probe, *policy.gp_options, seed(), context.executor));
      surrogate() = wrap_focused_fit(std::move(fit), std::move(probe), {}, options().error);
    } else {
      use_trained_surrogate(train_emulator(runs_.successes, "surrogate-1", context), runs_,
                            context);
    }
    runs_.successes.outputs = {};  // The fit holds those that are still needed.
    if (const RunStatistics& statistics = ensemble().run_statistics(); statistics.failures > 0) {
      context.diagnostics.notes.push_back(
          concat(statistics.failures, " of the ensemble's ", statistics.runs,
                 " runs had failed. The first reason: ", statistics.first_failure, '.'));
    }
  }

  RunSet runs_;
  bool has_started_ = false;
};

}  // namespace artesian::detail
