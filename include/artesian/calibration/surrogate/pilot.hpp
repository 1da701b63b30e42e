#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <artesian/calibration/problem.hpp>
#include <artesian/calibration/sampler_driver.hpp>
#include <artesian/execution/serial.hpp>
#include <artesian/sampler/dream_zs.hpp>
#include <artesian/sampler/optimization/mode_search.hpp>

namespace artesian::detail {

/// A short MCMC run on an emulator, whose draws are the candidates for new runs of the model.
/// Returns at most `max_count` draws in random order, without outputs; none if the likelihood is
/// zero at all of the target's `training_points`.
template <std::invocable<Evaluation&> Evaluate>
std::vector<Draw> run_pilot(Target target, const Evaluate& evaluate, Index max_count,
                            std::uint64_t seed) {
  constexpr double max_rhat = 1.1;
  constexpr double draws_per_effective_draw = 8;
  constexpr Index base_evaluations = 8000;
  constexpr Index evaluations_per_dimension = 350;
  Evaluation start{.point = get_median_point(target.prior), .level = 0};
  std::erase_if(target.training_points, [&](const Vector& point) {
    std::ranges::copy(point, start.point.begin());
    evaluate(start);
    return start.log_likelihood == -infinity || target.prior.log_prior(start.point) == -infinity;
  });
  if (target.training_points.empty()) return {};
  const Stopping stop{
      .rhat = max_rhat,
      .ess = static_cast<double>(max_count) / draws_per_effective_draw,
      .max_evaluations = base_evaluations + evaluations_per_dimension * target.prior.dimension()};
  SamplerDriver driver{DreamZs{{.stop = stop}}.start(target, seed), 1};
  const Observer observer;
  ProgressReporter reporter{observer, {}};
  driver.run_rounds([&](Evaluation& evaluation, Index /*worker*/) { evaluate(evaluation); },
                    Serial{}, reporter);
  std::vector<Draw> draws;
  Draws result = driver.draws();
  for (std::vector<Draw>& chain : result.chains)
    std::ranges::move(chain, std::back_inserter(draws));
  Random{seed, "pilot draws"}.shuffle(std::span{draws});
  draws.resize(std::min(draws.size(), to_size(max_count)));
  return draws;
}

/// Runs local optimizers to their end, on this thread.
template <std::invocable<Evaluation&> Evaluate>
ModeSearch run_mode_search(const Target& target, const Evaluate& evaluate, Index optimizer_count,
                           Index max_evaluations, std::uint64_t seed) {
  ModeSearch search{target, 0, seed, optimizer_count, max_evaluations};
  for (; !search.finished(); search.synchronize()) {
    for (Index index = 0; index < optimizer_count; ++index) {
      SamplerTask task = search.make_task(index, target);
      for (auto requests = task.next(); !requests.empty(); requests = task.next())
        std::ranges::for_each(requests, evaluate);
    }
  }
  return search;
}

}  // namespace artesian::detail
