#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/sampler/mcmc/advance_chain.hpp>
#include <artesian/sampler/mcmc/initial_states.hpp>
#include <artesian/sampler/mcmc/outlier_chains.hpp>
#include <artesian/sampler/mcmc/schedule.hpp>
#include <artesian/sampler/optimization/multistart_search.hpp>

namespace artesian::detail {

/// Runs Markov chains of any transition kernel, from the warm start to convergence. It is the
/// `SamplerRun` of `DreamZs` and `Mlda`, with one task for each chain.
class ChainDriver {
 public:
  /// `kernel` points into `adaptation`.
  ChainDriver(McmcOptions options, std::uint64_t seed, std::unique_ptr<Adaptation> adaptation,
              std::unique_ptr<TransitionKernel> kernel)
      : options_{std::move(options)},
        seed_{seed},
        adaptation_{std::move(adaptation)},
        kernel_{std::move(kernel)},
        schedule_{options_.stop, options_.max_runs_per_step(), options_.is_multilevel ? 2 : 10,
                  static_cast<double>(options_.chain_count) *
                      estimate_evaluation_seconds(target(), target().finest())},
        output_storage_{plan_output_storage(target())} {
    const Index budget = options_.stop.max_evaluations;
    const Index min_budget = min_steps_per_chain * schedule_.runs_per_step;
    check_option(budget >= min_budget, "stop.max_evaluations", budget,
                 concat("at least ", min_budget, " for these chains"));
    check_option(target().inverse_temperature > 0 && target().inverse_temperature <= 1,
                 "inverse_temperature", target().inverse_temperature, "above 0 and at most 1");
    for (Index index = 0; index < options_.chain_count; ++index) {
      chains_.push_back({index, Random{seed, "chain", index}, make_history()});
      chains_.back().coarse_states.resize(to_size(kernel_->density_index()));
    }
    if (!options_.warm_start) return;
    // On the finest level it may take a quarter of the budget, which does not count coarse runs.
    search_.emplace(target(), options_.get_proposal_level(target().finest()), seed,
                    options_.is_multilevel ? budget : budget / 4);
    if (!search_->finished()) schedule_.phase = Phase::mode_search;
  }

  Index task_count() const {
    return schedule_.phase == Phase::mode_search ? MultistartSearch::optimizer_count
                                                 : options_.chain_count;
  }

  SamplerTask make_task(Index index) {
    if (schedule_.phase == Phase::mode_search) return search_->make_task(index);
    Chain& chain = at(chains_, index);
    if (schedule_.phase != Phase::initialization)
      return advance_chain(chain, *kernel_, *adaptation_, target().inverse_temperature,
                           schedule_.round_length());
    const LocalOptimizer* mode = modes_.empty() ? nullptr : at(modes_, index % std::ssize(modes_));
    return find_initial_state(chain, target(), mode, !options_.is_multilevel);
  }

  void synchronize(const ExecutorRef& executor) {
    if (schedule_.phase == Phase::mode_search) return end_search_round();
    if (schedule_.phase == Phase::initialization) {
      share_initial_states(chains_);
      if (search_) search_->discard_outputs();
      return begin_window(Phase::warm_up);
    }
    schedule_.step += schedule_.round_length();
    adaptation_->synchronize(chains_, schedule_.phase == Phase::warm_up);
    adapt();
    if (schedule_.step < schedule_.next_check) return;
    if (schedule_.phase == Phase::warm_up) return end_warm_up_window();
    check_convergence(executor);
  }

  bool finished() const { return schedule_.ending != Ending::stopped; }

  Status status() const {
    if (schedule_.phase == Phase::mode_search)
      return {.phase = "warm start", .share_done = 0, .uses_costs = true};
    const double total_steps =
        std::min(schedule_.expected_steps, static_cast<double>(schedule_.max_steps));
    return {.phase = schedule_.phase == Phase::sampling ? "sampling" : "warm-up",
            .share_done = finished() ? 1 : static_cast<double>(schedule_.step) / total_steps,
            .max_rhat = schedule_.convergence.rhat,
            .min_ess = schedule_.convergence.ess,
            .uses_costs = true};
  }

  Draws take_draws() {
    Draws moved;
    for (Chain& chain : chains_) chain.history.move_outputs_to(moved);
    Draws result = draws();
    result.draws_with_outputs = std::move(moved.draws_with_outputs);
    result.forecast_draws = std::move(moved.forecast_draws);
    return result;
  }

  Draws draws() const {
    Draws result = collect_window_draws(chains_, schedule_.window_length());
    result.ending = schedule_.ending;
    if (schedule_.phase != Phase::sampling)
      result.notes.emplace_back("These draws are from warm-up.");
    if (schedule_.reset_count > 0) {
      result.notes.push_back(
          concat("During warm-up, ", schedule_.reset_count,
                 " chain(s) stuck far below the others were moved to the best one."));
    }
    if (std::string note = search_ ? search_->describe() : ""; !note.empty())
      result.notes.push_back(std::move(note));
    ChainReport report{.mode = search_ ? search_->modes().get_mode(target().prior) : std::nullopt,
                       .screened = adaptation_->trainer().is_screening(),
                       .learnt = adaptation_->trainer().has_network()};
    kernel_->report(report, result.notes);
    result.details = std::move(report);
    return result;
  }

  /// Raise the version of a section when its fields change. Without a readable `adaptation`, the
  /// chains keep their draws and adapt anew.
  void serialize(StateArchive& archive) {
    serialize_options(archive);
    archive.section("schedule", 1, [&](StateArchive& fields) { schedule_.serialize(fields); });
    archive.section("chain_states", 1,
                    [&](StateArchive& fields) { fields.borrow("chains", chains_); });
    if (search_) search_->serialize(archive);
    const bool has_adaptation =
        archive.optional_section("adaptation", 1, [&](StateArchive& fields) {
          adaptation_->serialize(fields);
          fields("kernel", *kernel_);
        });
    if (!archive.is_restoring()) return;
    if (search_ && schedule_.phase == Phase::initialization)
      modes_ = search_->modes().find_distinct_modes();
    if (has_adaptation || schedule_.phase == Phase::mode_search) return;
    if (search_) initialize_from_modes();
    if (schedule_.phase != Phase::initialization) adaptation_->initialize_from_draws(chains_);
  }

 private:
  using Phase = Schedule::Phase;

  const Target& target() const { return adaptation_->target(); }

  History make_history() const {
    // Enough that thinning costs little ESS, and few enough to diagnose quickly.
    constexpr Index min_draw_count = 2048;
    constexpr double draws_per_effective_draw = 8;
    const auto total = static_cast<Index>(draws_per_effective_draw * options_.stop.ess);
    return {std::max(min_draw_count, total / options_.chain_count), output_storage_,
            options_.chain_count};
  }

  void serialize_options(StateArchive& archive) const {
    archive.require_unchanged("the sampler", options_.is_multilevel ? "Mlda" : "DreamZs");
    archive.require_unchanged("chains", options_.chain_count);
    archive.require_unchanged("warm_start", options_.warm_start);
    archive.require_unchanged("moves", options_.moves);
    archive.require_unchanged("screening", options_.screening);
    archive.require_unchanged("level_error", options_.level_error);
    archive.require_unchanged("randomise", options_.randomise);
    archive.require_unchanged("the use of a quantity", static_cast<bool>(options_.quantity));
    archive.require_unchanged("jumps.tries", options_.jumps.tries);
    archive.require_unchanged("jumps.pairs", options_.jumps.pairs);
    archive.require_unchanged("jumps.crossovers", options_.jumps.crossovers);
    archive.require_unchanged("jumps.snooker", options_.jumps.snooker);
    archive.require_unchanged("jumps.unit_jump", options_.jumps.unit_jump);
    archive.require_unchanged("jumps.bounds", options_.jumps.bounds);
  }

  void end_search_round() {
    const Index run_count = search_->synchronize();
    if (!options_.is_multilevel)
      schedule_.max_steps -= (run_count + schedule_.runs_per_step - 1) / schedule_.runs_per_step;
    if (!search_->finished()) return;
    schedule_.phase = Phase::initialization;
    initialize_from_modes();
  }

  void initialize_from_modes() {
    modes_ = search_->modes().find_distinct_modes();
    if (!modes_.empty()) adaptation_->initialize_from_modes(modes_, {seed_, "seeds"});
  }

  // An adaptation follows its request by one round, in which the request is evaluated.
  void adapt() {
    if (std::exchange(schedule_.is_adaptation_due, false)) {
      adaptation_->adapt(schedule_.step * options_.chain_count);
      kernel_->adapt();
      schedule_.schedule_adaptation();
    }
    if (schedule_.step < schedule_.next_adaptation) return;
    adaptation_->trainer().request_linearization();
    schedule_.is_adaptation_due = true;
  }

  void begin_window(Phase phase) {
    schedule_.begin_window(phase);
    if (phase == Phase::warm_up) adaptation_->begin_warm_up_window();
    discard_draws();
  }

  void discard_draws() {
    kernel_->begin_window();
    for (Chain& chain : chains_) chain.begin_window(make_history());
  }

  void end_warm_up_window() {
    schedule_.convergence = {
        .rhat = compute_split_rhats(chains_, target().prior.dimension()).maxCoeff()};
    const bool chains_agree = schedule_.convergence.rhat < Schedule::warm_up_rhat_threshold;
    // In the first three windows a chain that lags may be on its way to another mode.
    if (!chains_agree && schedule_.step > 4 * schedule_.first_window_length())
      schedule_.reset_count += reset_outlier_chains(chains_, target());
    const bool ends_warm_up = chains_agree || schedule_.step >= schedule_.max_warm_up_steps();
    begin_window(ends_warm_up ? Phase::sampling : Phase::warm_up);
  }

  void check_convergence(const ExecutorRef& executor) {
    const Vector rhats = compute_split_rhats(chains_, target().prior.dimension());
    if (rhats.maxCoeff() > Schedule::warm_up_rhat_threshold && schedule_.may_restart_warm_up())
      return end_warm_up_window();
    schedule_.convergence =
        compute_convergence(chains_, target().prior, rhats, options_.stop, executor);
    if (schedule_.apply_stopping_rule()) discard_draws();
  }

  McmcOptions options_;
  std::uint64_t seed_;
  std::unique_ptr<Adaptation> adaptation_;
  std::unique_ptr<TransitionKernel> kernel_;
  Schedule schedule_;
  OutputStorage output_storage_;
  std::optional<MultistartSearch> search_;
  std::vector<const LocalOptimizer*> modes_;  // Into the search, for the initial states.
  std::vector<Chain> chains_;
};

}  // namespace artesian::detail
