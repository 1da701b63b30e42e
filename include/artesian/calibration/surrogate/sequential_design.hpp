#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/design_round.hpp>
#include <artesian/surrogate/options.hpp>

namespace artesian::detail {

/// The constant inputs of a calibration's designs.
struct DesignSettings {
  LikelihoodEvaluator likelihood;
  const Problem* problem;
  SurrogateOptions options;
  GpOptions gp_options;
  std::uint64_t seed;
  Index budget;  ///< Of all runs before the last check.

  Index dimension() const { return problem->model_parameters.dimension(); }

  /// It grows with the runs so far, so that training costs a bounded time for each run.
  Index get_batch_size(Index run_count) const {
    constexpr Index min_batch_size = 10;
    if (options.refinements) return budget * 3 / (5 * std::max<Index>(*options.refinements, 1));
    return std::max({min_batch_size, 2 * dimension() - 4, run_count / 10, run_count / 5 - 50,
                     options.in_flight.value_or(0) / 2});
  }

  /// The planned runs that a round does not wait for. They keep the workers busy while one slow run
  /// is awaited, so fewer are needed if overdue runs are dropped.
  Index get_lag() const {
    return options.refinements ? 0 : (options.overdue ? 2 : 3) * options.in_flight.value_or(0);
  }

  Index count_initial_runs() const {
    const Index count = options.refinements ? budget - *options.refinements * get_batch_size(0) : 0;
    return std::min(std::max(count, get_min_training_run_count(dimension())) + get_lag(), budget);
  }

  bool allows_round(const DesignProgress& progress) const {
    return !options.refinements || progress.round_count <= *options.refinements;
  }

  std::shared_ptr<DesignAssessment> assess(const RunSet& runs, const DesignProgress& progress,
                                           const ExecutorRef& executor) const {
    return std::make_shared<DesignAssessment>(*problem, likelihood, runs, gp_options,
                                              Random{seed, "design round", progress.round_count}(),
                                              executor);
  }
};

/// What a calibration knows after its designs and checks so far.
struct DesignHistory {
  RunSet runs = {};
  Index run_count = 0;  ///< With the overdue ones.
  DesignProgress progress = {};
};

/// A `SamplerRun` that adds model runs until the emulator is ready to be checked, or the budget is
/// spent. Each round trains on all finished runs, and plans a batch of new ones.
///
/// With `in_flight`, a round leaves the last planned runs unfinished. Which runs it sees thus
/// depends on that option alone. Copies share their state.
class SequentialDesign {
 public:
  /// `history` is that before this design; it and `settings` must outlive it. The design starts
  /// with `first_points`, or else over the prior.
  SequentialDesign(const DesignSettings& settings, const DesignHistory& history,
                   std::span<const Vector> first_points)
      : settings_{&settings}, history_{&history} {
    state_->progress = history.progress;
    for (const Vector& point : first_points) add_run({point});
    if (history.run_count == 0) add_prior_runs(settings.count_initial_runs());
    await_runs(get_min_training_run_count(dimension()));
  }

  std::shared_ptr<const RunList> runs() const { return {state_, &state_->list}; }

  /// The history after this design has finished.
  DesignHistory extend_history() const {
    return {collect_runs(), count_planned_runs(), state_->progress};
  }

  /// Of the last round, unless that was restored from a checkpoint.
  std::shared_ptr<DesignAssessment> assessment() const { return state_->assessment; }

  Index task_count() const { return state_->awaited_count; }
  SamplerTask make_task(Index task_index) { return state_->list.make_task(task_index); }
  bool finished() const { return state_->is_finished; }
  Draws draws() const { return list().to_draws(); }

  Status status() const {
    const auto done_count = static_cast<double>(history_->run_count + list().done_count);
    return {.phase = state_->progress.round_count == 0 ? "design" : "refinement",
            .share_done = finished() ? 1 : done_count / static_cast<double>(settings_->budget)};
  }

  void synchronize(const ExecutorRef& executor) {
    state_->list.done_count += task_count();
    const RunSet runs = collect_runs();
    if (runs.successes.inputs.rows() < dimension() + 4) return extend_prior_design(runs);
    if (count_remaining_runs() == 0 && list().pending_count() > 0)
      return await_runs(list().pending_count());
    ++state_->progress.round_count;
    state_->assessment = settings_->assess(runs, state_->progress, executor);
    for (Index i = 0; i < list().done_count; ++i) {
      const Vector prediction = std::exchange(at(state_->predictions, i), {});
      if (prediction.size() == 0) continue;
      state_->progress.exploration.add_run(at(list().evaluations, i), prediction,
                                           *state_->assessment);
    }
    plan_round(runs);
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the sampler", "a sequential design");
    archive.require_unchanged("refinements", settings_->options.refinements);
    archive.section("design", 1, [&](StateArchive& fields) {
      state_->list.serialize(fields);
      fields("predictions", state_->predictions);
      fields("awaited_count", state_->awaited_count);
      fields("is_finished", state_->is_finished);
      fields("progress", state_->progress);
    });
  }

 private:
  struct State {
    RunList list;
    // For each run; empty unless it is exploratory and unfinished.
    std::vector<Vector> predictions;
    Index awaited_count = 0;
    bool is_finished = false;
    DesignProgress progress;
    std::shared_ptr<DesignAssessment> assessment;
  };

  const RunList& list() const { return state_->list; }
  Index dimension() const { return settings_->dimension(); }
  Index count_planned_runs() const { return history_->run_count + list().size(); }

  Index count_remaining_runs() const {
    if (!settings_->allows_round(state_->progress)) return 0;
    return std::max<Index>(settings_->budget - count_planned_runs(), 0);
  }

  // The next round waits for all but the lag, and at least for `min_count`.
  void await_runs(Index min_count) {
    const Index pending_count = list().pending_count();
    state_->awaited_count =
        std::min(pending_count, std::max(pending_count - settings_->get_lag(), min_count));
  }

  RunSet collect_runs() const {
    RunSet runs = history_->runs;
    runs.add_runs(list(), dimension());
    return runs;
  }

  // The coordinates of the hyperparameters only need to be valid.
  void add_run(PlannedRun run) {
    Vector point = get_median_point(settings_->problem->parameters);
    std::copy_n(run.point.data(), dimension(), point.data());
    state_->list.add_run(point);
    state_->predictions.push_back(std::move(run.prediction));
  }

  // In random order, so that any leading part covers the prior and the narrow ranges.
  void add_prior_runs(Index count) {
    Random random{settings_->seed, "prior design", count_planned_runs()};
    std::vector<Vector> points =
        settings_->options.design.points(settings_->problem->model_parameters, count, random());
    random.shuffle(std::span{points});
    for (const Vector& point : points) add_run({point});
    state_->progress.exploration.add_prior_runs(count);
  }

  void extend_prior_design(const RunSet& runs) {
    constexpr Index max_futile_designs = 4;
    const Index design_size = get_min_training_run_count(dimension());
    const Index success_count = runs.successes.inputs.rows();
    if ((success_count == 0 && list().done_count >= max_futile_designs * design_size) ||
        count_remaining_runs() + list().pending_count() == 0) {
      const std::vector<std::string> reasons = draws().notes;
      fail("only ", success_count, " of ", history_->run_count + list().done_count,
           " runs for the surrogate succeeded, too few to train it",
           reasons.empty() ? "" : ". The first reason: " + reasons.front());
    }
    if (count_remaining_runs() > 0) add_prior_runs(std::min(design_size, count_remaining_runs()));
    await_runs(design_size);
  }

  void plan_round(const RunSet& runs) {
    std::vector<Vector> pending;
    for (const Evaluation& run : std::span{list().evaluations}.subspan(to_size(list().done_count)))
      pending.push_back(run.point);
    const Index batch_size =
        std::min(settings_->get_batch_size(count_planned_runs()), count_remaining_runs());
    DesignRound round{*state_->assessment, state_->progress,
                      join_rows(runs.collect_inputs(), stack_rows(pending, dimension())),
                      batch_size};
    if (batch_size == 0 || round.is_final()) {
      state_->is_finished = pending.empty();
      return await_runs(list().pending_count());
    }
    std::vector<PlannedRun> batch = round.select_runs(settings_->get_lag() > 0);
    if (batch.empty()) add_prior_runs(batch_size);
    for (PlannedRun& run : batch) add_run(std::move(run));
    await_runs(1);
  }

  const DesignSettings* settings_;
  const DesignHistory* history_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace artesian::detail
