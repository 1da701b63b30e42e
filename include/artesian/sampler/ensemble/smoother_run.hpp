#pragma once

#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <string>
#include <utility>
#include <vector>

#include <artesian/sampler/ensemble/diagnostics.hpp>
#include <artesian/sampler/ensemble/ensemble_update.hpp>

namespace artesian::detail {

/// Alternates a round that runs every member with a round that updates them. A last round gives the
/// updated members their log-likelihoods.
class SmootherRun {
 public:
  SmootherRun(const Target& target, std::uint64_t seed, const SmootherOptions& options)
      : options_{options},
        problem_{make_problem(target, seed, options)},
        state_{{}, {}, HyperparameterChain{problem_.space.hyperparameter_count()}} {
    const Index count = state_.next_id = problem_.schedule.member_count;
    state_.members = {make_index_range(0, count),
                      {},
                      Matrix::Zero(problem_.space.hyperparameter_count(), count),
                      Matrix::Zero(target.observations->size(), count),
                      Vector::Zero(count)};
    state_.members.scores = problem_.space.draw_prior(state_.members.ids, seed);
    state_.report.fitted_row_count = std::ssize(target.observations->fitted_rows());
    prior_variance_ = compute_total_variance();
    failures_.resize(to_size(count));
  }

  Index task_count() const { return phase_ == Phase::updating ? 1 : state_.members.size(); }

  SamplerTask make_task(Index index) {
    if (phase_ == Phase::updating) return update_members();
    return phase_ == Phase::running ? run_member(index) : score_member(index);
  }

  void synchronize(const ExecutorRef& /*executor*/) {
    if (phase_ == Phase::running) {
      finish_runs();
    } else if (phase_ == Phase::updating) {
      phase_ =
          ++state_.iteration < problem_.schedule.iteration_count ? Phase::running : Phase::scoring;
      if (phase_ == Phase::scoring) state_.history = {};
    } else {
      add_notes();
      run_outputs_ = {};
      phase_ = Phase::finished;
    }
  }

  bool finished() const { return phase_ == Phase::finished; }

  Status status() const {
    const Index done_count = state_.iteration + (phase_ == Phase::updating ? 1 : 0);
    return {.phase = phase_ == Phase::running ? "running the ensemble" : "updating the ensemble",
            .share_done = static_cast<double>(done_count) /
                          static_cast<double>(problem_.schedule.iteration_count)};
  }

  /// Between an update and the next runs, the members have no outputs, and there are no draws.
  Draws draws() const {
    Draws result{.weighted = true,
                 .ending = finished() ? Ending::complete : Ending::stopped,
                 .details = state_.report,
                 .notes = notes_,
                 .reference_runs = reference_runs_};
    std::vector<Draw>& chain = result.chains.emplace_back();
    for (Index j = 0; j < state_.members.size() && (finished() || phase_ == Phase::updating); ++j) {
      const Draw& draw = result.draws_with_outputs.emplace_back(make_draw(j));
      chain.push_back({draw.point, draw.log_likelihood});
    }
    return result;
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the sampler", "EnsembleSmoother");
    archive.require_unchanged("runs", options_.runs);
    archive.require_unchanged("members", problem_.schedule.member_count);
    archive.require_unchanged("method", options_.method);
    archive.require_unchanged("the prior ensemble's variance",
                              concat(std::setprecision(6), prior_variance_));
    archive.section("smoother", 1, [&](StateArchive& fields) {
      fields("phase", phase_);
      fields("iteration", state_.iteration);
      fields("next_id", state_.next_id);
      fields("members", state_.members);
      state_.history.serialize(fields, problem_.space);
      fields("chain", state_.chain);
      fields("report", state_.report);
      fields("mean_phi", state_.mean_phi);
      fields("final_phi", state_.final_phi);
      fields("run_outputs", run_outputs_);
      fields("reference_runs", reference_runs_);
      fields("dropped_count", dropped_count_);
      fields("notes", notes_);
    });
  }

 private:
  enum class Phase { running, updating, scoring, finished };

  static SmootherProblem make_problem(const Target& target, std::uint64_t seed,
                                      const SmootherOptions& options) {
    constexpr Index max_gram_entries = 16'000'000;
    constexpr Index max_group_count = 64;
    constexpr double max_score_count = 2e9;  // Several copies of 16 GB.
    const Index training_count = std::min(options.runs, SmootherSchedule::max_training_count);
    ScoreSpace space{
        target, std::min(max_gram_entries / (training_count * training_count), max_group_count)};
    const SmootherSchedule schedule{options, space.get_available_count()};
    if (static_cast<double>(schedule.member_count) *
            static_cast<double>(space.dimension() + target.observations->size()) >
        max_score_count) {
      fail(schedule.member_count, " members of ", space.dimension(), " parameters and ",
           target.observations->size(), " outputs exceed the limit of ", max_score_count,
           " numbers; set .members");
    }
    return {target, seed, options.method, std::move(space), schedule};
  }

  Vector get_point(Index index) const {
    return problem_.space.to_point(state_.members.scores.col(index),
                                   state_.members.hyperparameters.col(index));
  }

  Draw make_draw(Index index) const {
    return {get_point(index), state_.members.log_likelihoods[index], 1,
            state_.members.outputs.col(index)};
  }

  // Each task writes only its own member.
  SamplerTask run_member(Index index) {
    Evaluation evaluation{.point = get_point(index)};
    co_yield evaluation;
    state_.members.log_likelihoods[index] = evaluation.log_likelihood;
    at(failures_, index) = evaluation.failure;
    if (evaluation.failure.empty()) assign(state_.members.outputs.col(index), evaluation.outputs);
  }

  SamplerTask update_members() {
    state_.history.add_batch(state_.members, problem_.schedule.get_training_count(),
                             problem_.space);
    EnsembleUpdate update{problem_, state_};
    co_yield update.run();
  }

  // An updated output can leave the domain of a transform. The member then keeps its run's outputs.
  SamplerTask score_member(Index index) {
    Evaluation evaluation{.point = get_point(index),
                          .kind = Evaluation::Kind::likelihood_only,
                          .outputs = state_.members.outputs.col(index)};
    co_yield evaluation;
    if (evaluation.log_likelihood == -infinity) {
      evaluation.outputs = run_outputs_.col(index);
      co_yield evaluation;
    }
    assign(state_.members.outputs.col(index), evaluation.outputs);
    state_.members.log_likelihoods[index] = evaluation.log_likelihood;
  }

  void finish_runs() {
    constexpr Index reference_run_count = 2;
    Members& members = state_.members;
    const std::vector<Index> survivors = select_survivors();
    dropped_count_ += members.size() - std::ssize(survivors);
    members.retain(survivors);
    if (state_.iteration == 0) state_.report.prior_outputs = transposed(members.outputs);
    if (is_last_iteration(problem_, state_)) run_outputs_ = members.outputs;
    reference_runs_.clear();
    for (Index j = 0; j < reference_run_count; ++j) reference_runs_.push_back(make_draw(j));
    phase_ = Phase::updating;
  }

  // Excludes failed runs, and outliers such as a dry cell's placeholder head, which would dominate
  // the regression. An outlier's residuals are over 20 times the median member's.
  std::vector<Index> select_survivors() const {
    constexpr double max_deviance_ratio = 400;
    const Vector& log_likelihoods = state_.members.log_likelihoods;
    std::vector<Index> survivors = make_index_range(0, log_likelihoods.size());
    std::erase_if(survivors, [&](Index j) { return log_likelihoods[j] == -infinity; });
    if (!survivors.empty()) {
      const double best = log_likelihoods.maxCoeff();
      const double scale = best - compute_median(take_rows(log_likelihoods, survivors)) +
                           static_cast<double>(state_.report.fitted_row_count);
      std::erase_if(survivors, [&](Index j) {
        return best - log_likelihoods[j] > max_deviance_ratio * scale;
      });
    }
    const Index min_count =
        std::max(SmootherOptions::min_members - 2, problem_.schedule.member_count / 4);
    if (std::ssize(survivors) >= min_count) return survivors;
    const auto failure =
        std::ranges::find_if(failures_, [](const std::string& text) { return !text.empty(); });
    fail("too few members survive iteration ", state_.iteration + 1, ": ", survivors.size(), " of ",
         log_likelihoods.size(), ", and the smoother needs ", min_count, ". The first reason: ",
         failure == failures_.end() ? "the outputs have zero likelihood, or are outliers"
                                    : *failure);
  }

  double compute_total_variance() const {
    constexpr Index max_member_count = 50;
    return problem_.space.compute_whitened_variance(take_first_columns(
        state_.members.scores, std::min(max_member_count, state_.members.size())));
  }

  void add_notes() {
    state_.report.is_exact &=
        dropped_count_ == 0 && problem_.space.get_available_count() > options_.runs;
    const std::string size =
        concat(state_.members.size(), " members after ", state_.iteration, " iterations");
    notes_.push_back(
        state_.report.is_exact
            ? concat("An ensemble smoother's posterior is approximate in general, but this model "
                     "proved linear, so its ",
                     size, " are exact draws.")
            : warning("The posterior is approximate: an ensemble smoother (", size,
                      ") is exact only for a linear model with more runs than parameters."));
    if (dropped_count_ > 0)
      notes_.push_back(
          concat(dropped_count_, " runs were left out of the updates, as failures or outliers."));
    add_fit_notes(problem_, state_, notes_);
    add_collapse_warning(prior_variance_, compute_total_variance(),
                         state_.report.degrees_of_freedom, notes_);
    add_conflict_warning(*problem_.target.observations, state_, notes_);
  }

  SmootherOptions options_;
  SmootherProblem problem_;
  SmootherState state_;
  Phase phase_ = Phase::running;
  double prior_variance_ = 0;
  std::vector<std::string> failures_;  // Of the current round.
  Matrix run_outputs_;                 // Of the last iteration, before its update.
  std::vector<Draw> reference_runs_;
  Index dropped_count_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace artesian::detail
