#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/plan.hpp>
#include <artesian/calibration/surrogate/verdict.hpp>

namespace artesian::detail {

/// What the plans for finished runs and for a live model share.
class SurrogatePlan : public Plan {
 public:
  // A pretrained surrogate is identified by `StageConfig::describe_surrogate` instead.
  void describe(Manifest& manifest) const override {
    const AnySurrogate& surrogate = policies_.surrogate;
    manifest.add_entry("the surrogate", surrogate.options ? "to be trained" : "given");
    if (surrogate.options) {
      manifest.add_entry("the surrogate's options", "runs ", options_.runs.value_or(0),
                         ", refinements ",
                         options_.refinements.value_or(stored_default_refinements), ", checks ",
                         options_.checks, ", holdout ", options_.holdout,
                         options_.error == SurrogateError::diagonal ? ", diagonal" : "",
                         options_.in_flight ? concat(", in_flight ", *options_.in_flight) : "",
                         options_.overdue ? concat(", overdue ", *options_.overdue) : "");
    }
    if (surrogate.description) manifest.add_entry("the emulator", *surrogate.description);
    if (const std::optional<Ensemble>& ensemble = policies_.ensemble) {
      manifest.add_entry("the ensemble", ensemble->size(), " runs with squares that sum to ",
                         ensemble->values().squaredNorm(), " and ",
                         ensemble->outputs().squaredNorm());
    }
  }

 protected:
  /// How manifests record `refinements` if it is not set.
  static constexpr Index stored_default_refinements = 3;

  SurrogatePlan(SurrogatePolicies policies, const Problem& problem, std::uint64_t seed)
      : policies_{std::move(policies)},
        options_{policies_.surrogate.options.value_or(SurrogateOptions{})},
        problem_{&problem},
        seed_{seed} {
    if (dimension() == 0) fail("a surrogate needs a model parameter that is not fixed");
    if (is_pretrained())
      policies_.surrogate.check(problem.model_parameters, problem.table().size());
  }

  const SurrogatePolicies& policies() const { return policies_; }
  const SurrogateOptions& options() const { return options_; }
  const Problem& problem() const { return *problem_; }
  std::uint64_t seed() const { return seed_; }
  Index dimension() const { return problem_->model_parameters.dimension(); }
  bool is_pretrained() const { return !policies_.surrogate.train; }
  FittedSurrogate& surrogate() { return surrogate_; }

  void use_trained_surrogate(SurrogateEvaluator trained, const RunSet& runs,
                             const PlanContext& context) {
    surrogate_ = wrap_trained_surrogate(std::move(trained), runs, problem(), context.likelihood,
                                        seed_, context.executor);
  }

  /// Trains the policy's emulator with a holdout, or loads it from `file_name` in the checkpoint.
  SurrogateEvaluator train_emulator(TrainingSet runs, const std::string& file_name,
                                    const PlanContext& context) const {
    return policies_.surrogate.train(
        {problem_->model_parameters, split_runs(std::move(runs), options_.holdout, {.seed = seed_}),
         seed_, context.executor,
         context.checkpoint ? context.checkpoint->directory() / file_name
                            : std::filesystem::path{}});
  }

  Stage make_sampling_stage(bool uses_model, StageDiagnostics& diagnostics) const {
    diagnostics.surrogate = SurrogateReport{.accuracy = surrogate_.evaluator->accuracy};
    diagnostics.surrogate_notes.clear();
    if (!uses_model)
      diagnostics.surrogate_notes.push_back(warning("The surrogate has not been checked yet."));
    const StageConfig config{.surrogate = surrogate_.evaluator, .uses_model = uses_model};
    const Target target = config.make_target(problem());
    return {.driver = {policies_.start_sampler(target, seed_), std::ssize(target.levels)},
            .config = config,
            .is_result = true};
  }

  /// Verifies the posterior without a further run of the model.
  void cross_validate_posterior(const RunSet& runs, std::vector<std::string> reasons,
                                const PlanContext& context) {
    Verification verification{problem(), context.previous_draws.draws_with_outputs, seed_};
    if (surrogate_.has_validation_runs)
      verification.cross_validate(*surrogate_.fit, surrogate_.probe.value());
    const std::vector<Vector> points = verification.collect_model_points();
    SurrogateReport& report = context.diagnostics.surrogate.value();
    for (std::string& reason : find_coverage_faults(problem(), surrogate_, runs, points, report))
      reasons.push_back(std::move(reason));
    record_verdict(verification, surrogate_.has_validation_runs, reasons,
                   policies_.ensemble ? "Run the model at surrogate().next_points, and add those "
                                        "runs to the ensemble."
                                      : "Allow more runs.",
                   context.diagnostics);
    if (!report.passed && surrogate_.fit)
      report.next_points = select_next_points(problem(), *surrogate_.fit, runs, points);
  }

 private:
  SurrogatePolicies policies_;
  SurrogateOptions options_;
  const Problem* problem_;
  std::uint64_t seed_;
  FittedSurrogate surrogate_ = {};
};

}  // namespace artesian::detail
