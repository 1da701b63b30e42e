#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/migration.hpp>
#include <artesian/calibration/surrogate/plan_base.hpp>
#include <artesian/calibration/surrogate/sequential_design.hpp>

namespace artesian::detail {

/// Repeats a sequential design, the sampling and a check against the model, until the check passes
/// or the runs are spent. The runs of a failed check train the next surrogate.
class LiveModelPlan final : public SurrogatePlan {
 public:
  LiveModelPlan(SurrogatePolicies policies, const Problem& problem, std::uint64_t seed)
      : SurrogatePlan{std::move(policies), problem, seed} {
    SurrogateOptions budget = options();
    if (samples_model()) budget.checks = 0;
    check_option(
        budget.total_runs(dimension()) >= budget.min_runs(dimension()), "runs",
        budget.total_runs(dimension()),
        concat("at least ", budget.min_runs(dimension()), " with ", dimension(), " parameters"));
    check_count_ = budget.count_checks(dimension());
  }

  std::optional<Stage> make_next_stage(const PlanContext& context) override {
    switch (previous_stage_) {
      case StageKind::none:
        return begin(context);
      case StageKind::stored_runs:
        record_runs(*batch_);
        return resume_fixed_stages(context);
      case StageKind::design:
        return end_design(context);
      case StageKind::sampling:
        return end_sampling(context);
      case StageKind::check:
        return end_check(context);
    }
    return std::nullopt;
  }

 private:
  enum class StageKind { none, stored_runs, design, sampling, check };

  // A multilevel sampler corrects the surrogate by the model, so it needs no check.
  bool samples_model() const { return policies().is_multilevel; }
  Scheduling get_scheduling() const { return {options().in_flight, options().overdue}; }
  Index count_remaining_runs() const {
    return options().total_runs(dimension()) - history_.run_count;
  }

  Stage begin(const PlanContext& context) {
    migration_.emplace(context.checkpoint,
                       options().refinements.value_or(stored_default_refinements));
    if (is_pretrained()) {
      use_trained_surrogate(policies().surrogate.make_evaluator(), {}, context);
      return begin_sampling(context);
    }
    settings_ = DesignSettings{context.likelihood,
                               &problem(),
                               options(),
                               policies().surrogate.gp_options.value_or(GpOptions{}),
                               seed(),
                               options().total_runs(dimension()) - check_count_};
    return resume_fixed_stages(context);
  }

  Stage resume_fixed_stages(const PlanContext& context) {
    if (const auto points = migration_->take_training_points()) {
      const char* phase = history_.run_count == 0 ? "design" : "refinement";
      if (history_.run_count == 0)
        history_.progress.exploration.add_prior_runs(std::ssize(*points));
      return begin_batch(StageKind::stored_runs, *points, phase);
    }
    const std::filesystem::path path = migration_->find_surrogate();
    if (path.empty()) return begin_design({});
    use_trained_surrogate(
        train_emulator(history_.runs.successes, path.filename().string(), context), history_.runs,
        context);
    return begin_sampling(context);
  }

  Stage begin_batch(StageKind kind, std::span<const Vector> points, std::string_view phase) {
    previous_stage_ = kind;
    Stage stage = make_batch_stage(problem(), points, phase, get_scheduling());
    batch_ = stage.runs;
    return stage;
  }

  void record_runs(const RunList& runs) {
    history_.runs.add_runs(runs, dimension());
    history_.run_count += runs.size();
    count_overdue_runs(runs);
  }

  void count_overdue_runs(const RunList& runs) {
    overdue_count_ += std::ranges::count(runs.evaluations, overdue_failure, &Evaluation::failure);
  }

  Stage begin_design(std::span<const Vector> first_points) {
    previous_stage_ = StageKind::design;
    verification_.reset();
    design_.emplace(*settings_, history_, first_points);
    return {.driver = {*design_, problem().level_count(), true},
            .runs = design_->runs(),
            .scheduling = get_scheduling()};
  }

  Stage end_design(const PlanContext& context) {
    std::shared_ptr<DesignAssessment> assessment = design_->assessment();
    count_overdue_runs(*design_->runs());
    history_ = design_->extend_history();
    design_.reset();
    if (!assessment)
      assessment = settings_->assess(history_.runs, history_.progress, context.executor);
    if (policies().surrogate.gp_options) {
      surrogate() = wrap_focused_fit(assessment->fit(), assessment->probe(),
                                     history_.progress.posterior_points, options().error);
    } else {
      train_other_emulator(assessment->fit()->validation_runs, context);
    }
    return begin_sampling(context);
  }

  // It cannot weight its runs, so it gets the better part of them. `runs` are in that order.
  void train_other_emulator(const TrainingSet& runs, const PlanContext& context) {
    const Index min_count = 2 * get_min_training_run_count(dimension());
    const Index omitted_count =
        options().refinements == 0
            ? 0
            : std::clamp<Index>(runs.inputs.rows() - min_count, 0, runs.inputs.rows() / 3);
    const std::vector<Index> rows = make_index_range(0, runs.inputs.rows() - omitted_count);
    const RunSet selected{select_runs(runs, rows), history_.runs.failures};
    use_trained_surrogate(
        train_emulator(selected.successes, concat("surrogate-of-", history_.run_count), context),
        selected, context);
  }

  Stage begin_sampling(const PlanContext& context) {
    previous_stage_ = StageKind::sampling;
    Stage stage = make_sampling_stage(samples_model(), context.diagnostics);
    report_overdue_runs(context.diagnostics);
    return stage;
  }

  void report_overdue_runs(StageDiagnostics& diagnostics) const {
    diagnostics.surrogate.value().overdue_count = overdue_count_;
    if (overdue_count_ == 0) return;
    diagnostics.surrogate_notes.push_back(
        concat("The calibration went on without ", overdue_count_, " overdue run(s)."));
  }

  std::vector<std::string> list_design_faults() const {
    std::vector<std::string> reasons;
    if (history_.progress.may_hide_mode) reasons.emplace_back("its error could hide another mode");
    if (history_.progress.has_uncertain_failures)
      reasons.emplace_back("the runs do not show where in the posterior the model fails");
    return reasons;
  }

  std::optional<Stage> end_sampling(const PlanContext& context) {
    const std::vector<Draw>& draws = context.previous_draws.draws_with_outputs;
    if (samples_model() || draws.empty()) return std::nullopt;
    if (check_count_ == 0) {
      cross_validate_posterior(history_.runs, list_design_faults(), context);
      report_overdue_runs(context.diagnostics);
      return std::nullopt;
    }
    verification_.emplace(problem(), draws, seed());
    const std::optional<std::vector<Vector>> stored = migration_->take_check_points();
    return begin_batch(StageKind::check,
                       stored ? verification_->select_draws_at(*stored)
                              : verification_->select_check_points(check_count_),
                       "checking the surrogate");
  }

  // Failures that the classifier cannot predict are taken as independent of the parameters.
  double estimate_random_failure_rate() {
    if (!surrogate().fit || surrogate().fit->classifier.has_region() || history_.run_count == 0)
      return 0;
    return static_cast<double>(history_.runs.failures.rows()) /
           static_cast<double>(history_.run_count);
  }

  std::optional<Stage> end_check(const PlanContext& context) {
    Verification& verification = *verification_;
    SurrogateReport& report = context.diagnostics.surrogate.value();
    verification.compare(*batch_, context.likelihood, estimate_random_failure_rate(), report);
    record_runs(*batch_);
    std::vector<std::string> reasons = list_design_faults();
    if (verification.has_too_few_comparisons())
      reasons.emplace_back("too many of the runs were overdue");
    record_verdict(verification, true, reasons,
                   "Allow more runs, or sample with Mlda, which corrects it.", context.diagnostics);
    report_overdue_runs(context.diagnostics);
    if (report.passed) return std::nullopt;

    const std::vector<Vector> points = verification.collect_model_points();
    if (surrogate().fit)
      report.next_points = select_next_points(problem(), *surrogate().fit, history_.runs, points);
    if (is_pretrained()) return std::nullopt;
    const std::vector<Vector> check_points =
        verification.select_check_points(count_further_checks());
    const Index batch_size = count_next_runs();
    if (check_points.empty() && batch_size <= 0) return std::nullopt;
    migration_->skip_parameter_check();
    if (!check_points.empty())
      return begin_batch(StageKind::check, check_points, "checking the surrogate");
    history_.progress.posterior_points.assign(points.begin(),
                                              points.begin() + posterior_point_count);
    return begin_design(select_uncertain_points(points, batch_size, history_.runs.collect_inputs(),
                                                surrogate().fit->error_field));
  }

  // A larger check is worthwhile if it is likely to pass, and cheap beside the runs so far.
  Index count_further_checks() const {
    constexpr double margin = 1.3;
    const auto count = static_cast<double>(verification_->comparison_count());
    const ErrorBound& bound = verification_->bound();
    const double required = std::max(estimate_comparison_count(bound.weight_sd, dimension()),
                                     bound.is_acceptable(margin) ? margin * count : 0);
    const bool is_worthwhile =
        list_design_faults().empty() && required > count &&
        required <= margin * get_affordable_comparison_count(history_.run_count, dimension()) &&
        required - count <= static_cast<double>(count_remaining_runs());
    return is_worthwhile ? static_cast<Index>(std::ceil(required - count)) : 0;
  }

  // The design's own GP may already be accurate, so another emulator's runs grow geometrically.
  Index count_next_runs() const {
    if (!settings_->allows_round(history_.progress)) return 0;
    const Index size = policies().surrogate.gp_options
                           ? settings_->get_batch_size(history_.run_count)
                           : history_.run_count;
    return std::min(size, count_remaining_runs() - check_count_);
  }

  Index check_count_ = 0;
  StageKind previous_stage_ = StageKind::none;
  std::optional<FixedStageMigration> migration_;
  std::optional<DesignSettings> settings_;
  DesignHistory history_;
  std::optional<SequentialDesign> design_;
  std::shared_ptr<const RunList> batch_;
  std::optional<Verification> verification_;
  Index overdue_count_ = 0;
};

}  // namespace artesian::detail
