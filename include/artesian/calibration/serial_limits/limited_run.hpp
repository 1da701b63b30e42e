#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <artesian/calibration/sampler_start.hpp>
#include <artesian/calibration/serial_limits/limits.hpp>

namespace artesian::detail {

/// Fits each long series by least squares, and then runs Markov chains. They start again, once,
/// with `SerialLimits` if their draws conflict with a fit. That is checked when they roughly agree,
/// and at the end.
class LimitedRun {
 public:
  /// `run` has just been started on `target`. `problem` and `limits`, which receives the result,
  /// must outlive it.
  LimitedRun(AnySamplerRun run, SamplerStart start_sampler, Target target, std::uint64_t seed,
             const Problem& problem, std::vector<LongSeries> long_series, const BoundNoise& noise,
             SerialLimits& limits)
      : run_{std::move(run)},
        start_sampler_{std::move(start_sampler)},
        target_{std::move(target)},
        seed_{seed},
        problem_{&problem},
        limits_{&limits} {
    for (LongSeries& series : long_series) series_.emplace_back(problem, noise, std::move(series));
    fits_.resize(series_.size() * start_count);
  }

  Index task_count() const { return has_fits_ ? run_.task_count() : std::ssize(fits_); }
  bool finished() const { return run_.finished(); }
  Status status() const { return run_.status(); }
  Draws draws() const { return run_.draws(); }
  Draws take_draws() { return run_.take_draws(); }

  SamplerTask make_task(Index task_index) {
    if (has_fits_) return run_.make_task(task_index);
    Random random{seed_, "least squares", task_index};
    Vector z = Vector::Zero(target_.prior.dimension());
    for (Index k = 0; k < target_.model_dimension && task_index % start_count > 0; ++k)
      z[k] = random.normal();
    return fit_least_squares(target_, at(series_, task_index / start_count), std::move(z),
                             at(fits_, task_index));
  }

  void synchronize(const ExecutorRef& executor) {
    constexpr double max_rhat = 1.3;
    if (!std::exchange(has_fits_, true)) return apply_requested_limits();
    run_.synchronize(executor);
    if (!limits_->has_conflict() &&
        (finished() || (!has_checked_early_ && status().max_rhat < max_rhat)))
      check_draws();
  }

  void serialize(StateArchive& archive) {
    const bool has_section =
        archive.optional_section("serial_limits", 1, [&](StateArchive& fields) {
          fields("has_fits", has_fits_);
          fields("fits", fits_);
          fields("has_checked_early", has_checked_early_);
          limits_->serialize(fields);
        });
    if (has_section && archive.is_restoring() && !limits_->empty()) restart();
    run_.serialize(archive);
  }

 private:
  static constexpr Index start_count = 3;  // The prior's median, and draws from it.

  const LeastSquaresFit& get_best_fit(Index series_index) const {
    const auto first = fits_.begin() + series_index * start_count;
    return *std::ranges::min_element(first, first + start_count, {}, &LeastSquaresFit::fitted_sum);
  }

  void apply_requested_limits() {
    for (Index i = 0; i < std::ssize(series_); ++i) {
      if (at(problem_->serial_errors, at(series_, i).series().group).always_limits_noise &&
          get_best_fit(i).fitted_sum < infinity)
        limits_->limit_noise(*problem_, at(series_, i), get_best_fit(i));
    }
    if (!limits_->empty()) restart();
  }

  void check_draws() {
    constexpr Index min_draw_count = 100;
    const Draws current = draws();
    if (std::ssize(current.draws_with_outputs) < min_draw_count || current.ending == Ending::budget)
      return;
    has_checked_early_ = true;
    for (Index i = 0; i < std::ssize(series_); ++i)
      limits_->limit_on_conflict(*problem_, at(series_, i), get_best_fit(i),
                                 current.draws_with_outputs);
    if (limits_->has_conflict()) restart();
  }

  void restart() {
    target_.prior = limits_->truncate_priors(*problem_);
    run_ = start_sampler_(target_, seed_);
  }

  AnySamplerRun run_;
  SamplerStart start_sampler_;
  Target target_;
  std::uint64_t seed_;
  const Problem* problem_;
  SerialLimits* limits_;
  std::vector<SeriesResiduals> series_;
  std::vector<LeastSquaresFit> fits_;  // `start_count` for each series.
  bool has_fits_ = false;
  bool has_checked_early_ = false;
};

}  // namespace artesian::detail
