#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/core/concepts/sampler_task.hpp>
#include <artesian/core/draws.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/core/progress.hpp>

// The contract of samplers. See docs/writing_samplers.md.

namespace artesian {

/// The cost and the size of one level of a `Target`.
struct LevelInfo {
  double cost = 1;  ///< Seconds for a run, as declared, or else relative to the finest level.
  Index output_count = 0;  ///< The length of an evaluation's outputs; zero for a plain density.
  double assumed_run_seconds = 0;  ///< As declared, or else that of a very fast model.
};

/// The density to sample: prior × likelihood^`inverse_temperature`. A sampler obtains the
/// untempered log-likelihood through evaluations.
struct Target {
  Parameters prior = {};  ///< Of the model's parameters, and then of the hyperparameters.
  std::vector<LevelInfo> levels = std::vector<LevelInfo>(1);  ///< The cheapest first.
  Index model_dimension = 0;  ///< The leading coordinates, on which alone the outputs depend.
  bool gaussian = false;  ///< Whether the likelihood can be linearized and take an output error.
  double gp_factor_seconds = 0;  ///< The estimated time that GPs add to a likelihood.
  double gp_solve_seconds = 0;   ///< The same for a solve with a linearized likelihood.
  /// If not empty, the cheapest level is a surrogate, valid only near these leading coordinates.
  std::vector<Vector> training_points = {};
  /// A calibration passes 1. A sampler that tempers sets it in a copy, for the runs that it starts.
  double inverse_temperature = 1;
  /// The table that the finest level fills, which outlives the run. Null for a plain density.
  const Observations* observations = nullptr;
  /// Whether a forecast needs a draw's outputs at the fitted rows too, to condition its errors.
  bool forecasts_need_residuals = true;

  /// The tempered log density of a completed evaluation, up to a constant.
  double log_density(const Evaluation& evaluation) const {
    return prior.log_prior(evaluation.point) + inverse_temperature * evaluation.log_likelihood;
  }

  /// An initial point: a draw from the prior, or one of the training points.
  Vector draw_initial_point(Random& random) const {
    constexpr int max_attempts = 100;  // Training points may lie outside this prior.
    Vector point = prior.draw(random);
    for (int attempt = 0; attempt < max_attempts && !training_points.empty(); ++attempt) {
      Vector candidate = point;
      candidate.head(model_dimension) =
          detail::at(training_points, random.index(std::ssize(training_points)));
      if (prior.log_prior(candidate) > -infinity) return candidate;
    }
    return point;
  }

  /// The index of the finest level.
  Index finest() const { return std::ssize(levels) - 1; }

  /// The level at `index`, from 0 for the cheapest.
  const LevelInfo& level(Index index) const { return detail::at(levels, index); }
};

/// The mutable state of a sampler. Each round runs `task_count()` independent coroutines, possibly
/// concurrently, and then calls `synchronize()`. Only `synchronize()` may modify shared state.
/// If it is `Serializable` it resumes from saved states, and otherwise by replaying stored runs.
template <class R>
concept SamplerRun = std::movable<R> && requires(R run, const R& const_run, Index task_index,
                                                 const ExecutorRef& executor) {
  { const_run.task_count() } -> std::convertible_to<Index>;
  { run.make_task(task_index) } -> std::same_as<SamplerTask>;
  run.synchronize(executor);
  { const_run.finished() } -> std::convertible_to<bool>;
  { const_run.status() } -> std::convertible_to<Status>;
  { const_run.draws() } -> std::convertible_to<Draws>;
};

/// The sampler policy: `start` begins a `SamplerRun` on a target, with a seed.
template <class S>
concept Sampler = requires(const S& sampler, const Target& target, std::uint64_t seed) {
  { sampler.start(target, seed) } -> SamplerRun;
};

/// A sampler that uses coarse levels. For it a surrogate is the cheapest level, and the result is
/// still the model's; for any other, the surrogate substitutes for the model.
template <class S>
concept MultilevelSampler = Sampler<S> && S::multilevel;

namespace detail {

/// For a sampler whose time or memory grows with the square of the dimension.
inline void require_max_dimension(const Target& target, Index max_dimension,
                                  std::string_view sampler) {
  if (target.prior.dimension() <= max_dimension) return;
  fail(sampler, " takes at most ", max_dimension, " parameters and hyperparameters, but there are ",
       target.prior.dimension(), "; use EnsembleSmoother, or reduce a field by truncate");
}

/// For a sampler that cannot temper.
inline void require_untempered(const Target& target, std::string_view sampler) {
  check_option(target.inverse_temperature == 1, "inverse_temperature", target.inverse_temperature,
               concat("1 for ", sampler));
}

}  // namespace detail
}  // namespace artesian
