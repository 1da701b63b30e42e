#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/sampler/evidence/bridge_sampling.hpp>
#include <artesian/sampler/optimization/multistart_search.hpp>
#include <artesian/sampler/smc/initial_draws.hpp>
#include <artesian/sampler/smc/particles.hpp>

namespace artesian::detail {

/// The `SamplerRun` of `Smc`. Each stage reweights all states of the last one, resamples them, and
/// moves the particles until they are decorrelated from their ancestors (Dau and Chopin 2022). At
/// the posterior they then go on as Markov chains until the stopping rule holds.
class SmcRun {
 public:
  /// `options.particles` is set. `earlier` may be null.
  SmcRun(const Target& target, const SmcOptions& options, std::uint64_t seed,
         const EarlierDraws* earlier)
      : options_{options},
        seed_{seed},
        particles_{target, options, seed},
        path_{prior(),
              earlier != nullptr ? fit_earlier_draws(*earlier, prior(), seed) : std::nullopt},
        initial_draws_{particles_.size(), path_.starts_from_prior()},
        min_log_likelihood_{earlier != nullptr ? earlier->min_log_likelihood : -infinity},
        run_counts_(to_size(particles_.size())) {}

  Index task_count() const {
    if (phase_ == Phase::mode_search) return MultistartSearch::optimizer_count;
    return phase_ == Phase::evidence ? bridge_->task_count() : particles_.size();
  }

  SamplerTask make_task(Index index) {
    if (phase_ == Phase::mode_search) return search_->make_task(index);
    if (phase_ == Phase::evidence) return bridge_->make_task(index);
    if (phase_ == Phase::initialization)
      return run_on_path(index, initial_draws_.make_task(index, path_, prior(), seed_), true);
    if (phase_ == Phase::rescoring) return rescore(index);
    return run_on_path(index, particles_.make_task(index, path_.inverse_temperature()), false);
  }

  void synchronize(const ExecutorRef& executor) {
    for (Index& count : run_counts_) run_count_ += std::exchange(count, 0);
    switch (phase_) {
      case Phase::initialization:
        if (initial_draws_.synchronize(path_, pool_)) begin_next_stage();
        break;
      case Phase::mode_search:
        run_count_ += search_->synchronize();
        if (search_->finished()) begin_next_stage();
        break;
      case Phase::rescoring:
        std::erase_if(pool_, [](const Draw& draw) { return draw.log_likelihood == -infinity; });
        begin_next_stage();
        break;
      case Phase::moves:
        particles_.synchronize();
        if (particles_.is_decorrelated()) end_stage();
        break;
      case Phase::sampling:
        particles_.synchronize();
        if (particles_.check_convergence(get_modes(), executor)) begin_evidence();
        break;
      case Phase::evidence:
        bridge_->synchronize(executor);
        if (bridge_->finished()) phase_ = Phase::finished;
        break;
      case Phase::finished:
        break;
    }
  }

  bool finished() const { return get_ending() != Ending::stopped; }

  Status status() const {
    const ConvergenceStatistics& convergence = particles_.convergence();
    return {.phase = phase_ == Phase::mode_search ? "mode search"
                     : phase_ == Phase::evidence  ? "bridge sampling"
                     : phase_ >= Phase::sampling  ? "sampling"
                                                  : "tempering",
            .share_done = finished() ? 1 : not_a_number,
            .max_rhat = convergence.rhat,
            .min_ess = convergence.ess,
            .uses_costs = true};
  }

  Draws draws() const {
    const bool has_draws = path_.has_reached_posterior() && phase_ >= Phase::moves;
    Draws result = has_draws ? particles_.get_draws() : Draws{};
    result.ending = get_ending();
    SmcReport report{.inverse_temperatures = path_.inverse_temperatures()};
    if (!has_draws)
      result.notes.emplace_back("Tempering has not reached the posterior, so there are no draws.");
    if (phase_ == Phase::finished && bridge_) {
      report.evidence = bridge_->evidence();
      result.notes.push_back(describe_evidence(report.evidence));
    }
    if (std::string note = search_ ? search_->describe() : ""; !note.empty())
      result.notes.push_back(std::move(note));
    result.details = std::move(report);
    return result;
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the sampler",
                              path_.starts_from_prior() ? "Smc" : "an update by Smc");
    archive.require_unchanged("particles", particles_.size());
    archive.require_unchanged("stop.rhat", options_.stop.rhat);
    archive.require_unchanged("stop.ess", options_.stop.ess);
    archive.require_unchanged("ess_fraction", options_.ess_fraction);
    archive.require_unchanged("find_modes", options_.find_modes);
    archive.require_unchanged("the use of evidence", options_.evidence.has_value());
    Random random{0, "start"};
    archive.require_unchanged("a draw of the start density",
                              concat(std::setprecision(5), squared_norm(path_.draw_start(random))));
    bool has_search = search_ != nullptr;
    archive.section("smc", 1, [&](StateArchive& fields) {
      fields("phase", phase_);
      fields("run_count", run_count_);
      fields("has_search", has_search);
      fields("path", path_);
      fields("initial_draws", initial_draws_);
      fields("pool", pool_);
      fields("particles", particles_);
    });
    if (has_search && !search_) create_search();
    if (search_) search_->serialize(archive);
    if (phase_ >= Phase::evidence && !bridge_) begin_evidence();
    if (!bridge_) return;
    bridge_->serialize(archive);
    phase_ = bridge_->finished() ? Phase::finished : Phase::evidence;
  }

 private:
  enum class Phase { initialization, mode_search, rescoring, moves, sampling, evidence, finished };

  const Target& target() const { return particles_.target(); }
  const Parameters& prior() const { return target().prior; }

  Ending get_ending() const {
    if (phase_ == Phase::finished) return Ending::converged;
    return phase_ < Phase::evidence && run_count_ >= options_.stop.max_evaluations
               ? Ending::budget
               : Ending::stopped;
  }

  std::vector<const LocalOptimizer*> get_modes() const {
    return search_ ? search_->modes().find_distinct_modes() : std::vector<const LocalOptimizer*>{};
  }

  // Counts the runs of `task`, and gives it the log-likelihoods of the path unless it `is_initial`.
  SamplerTask run_on_path(Index index, SamplerTask task, bool is_initial) {
    for (std::span<Evaluation> requests = task.next(); !requests.empty(); requests = task.next()) {
      for (Evaluation& request : requests)
        request.needs_violation = is_initial || path_.is_penalized();
      co_yield requests;
      for (Evaluation& request : requests) {
        at(run_counts_, index) += request.runs_model() ? 1 : 0;
        if (!is_initial) request.log_likelihood = path_.substitute_log_likelihood(request);
      }
    }
  }

  // Sets the true log-likelihoods of the pool from its outputs.
  SamplerTask rescore(Index index) {
    for (; index < std::ssize(pool_); index += particles_.size()) {
      Draw& draw = at(pool_, index);
      Evaluation evaluation{
          .point = draw.point, .kind = Evaluation::Kind::likelihood_only, .outputs = draw.outputs};
      co_yield evaluation;
      draw.log_likelihood = evaluation.log_likelihood;
    }
  }

  void create_search() {
    search_ = std::make_unique<MultistartSearch>(target(), target().finest(), seed_,
                                                 options_.stop.max_evaluations / 4);
  }

  // An update searches only if the new data have moved the posterior far, or fit it badly.
  bool needs_search() const {
    constexpr std::size_t max_local_stage_count = 4;
    if (search_ || !options_.find_modes || initial_draws_.was_penalized()) return false;
    if (path_.starts_from_prior()) return true;
    return path_.inverse_temperatures().size() > max_local_stage_count ||
           (path_.inverse_temperature() == 0 &&
            std::ranges::max(pool_, {}, &Draw::log_likelihood).log_likelihood <
                min_log_likelihood_);
  }

  void begin_next_stage() {
    if (needs_search()) {
      create_search();
      phase_ = Phase::mode_search;
      if (!search_->finished()) return;
    }
    if (path_.is_penalized() && path_.try_end_penalty(pool_)) {
      phase_ = Phase::rescoring;
      return;
    }
    path_.advance(pool_, options_.ess_fraction);
    particles_.resample(std::exchange(pool_, {}), get_modes(),
                        std::min(path_.inverse_temperature(), 1.0));
    phase_ = Phase::moves;
  }

  void end_stage() {
    if (path_.has_reached_posterior()) {
      phase_ = Phase::sampling;
    } else {
      pool_ = pool_chains(particles_.chains());
      begin_next_stage();
    }
  }

  // A surrogate's likelihood includes its error, so its evidence would not be the model's.
  void begin_evidence() {
    phase_ = Phase::finished;
    if (!options_.evidence || !target().training_points.empty()) return;
    std::vector<Draw> draws;
    for (const Chain& chain : particles_.chains())
      draws.insert(draws.end(), chain.history.draws().begin(), chain.history.draws().end());
    bridge_.emplace(prior(), draws, true, *options_.evidence, seed_);
    phase_ = Phase::evidence;
  }

  SmcOptions options_;
  std::uint64_t seed_;
  Particles particles_;
  TemperingPath path_;
  InitialDraws initial_draws_;
  double min_log_likelihood_;
  std::unique_ptr<MultistartSearch> search_;
  std::optional<BridgeSampling> bridge_;
  Phase phase_ = Phase::initialization;
  std::vector<Draw> pool_;  // Between stages, the draws that the next one resamples.
  Index run_count_ = 0;
  std::vector<Index> run_counts_;  // Of each task in this round.
};

}  // namespace artesian::detail
