#pragma once

#include <typeinfo>
#include <utility>
#include <vector>

#include <artesian/calibration/plan.hpp>
#include <artesian/calibration/serial_limits/limited_run.hpp>
#include <artesian/calibration/stage.hpp>
#include <artesian/sampler/mcmc/report.hpp>
#include <artesian/sampler/smc/options.hpp>

namespace artesian::detail {

class DirectPlan final : public Plan {
 public:
  DirectPlan(SamplerStart start_sampler, const Problem& problem, std::uint64_t seed)
      : start_sampler_{std::move(start_sampler)}, problem_{&problem}, seed_{seed} {}

  void describe(Manifest& manifest) const override { manifest.add_entry("the surrogate", "none"); }

  std::optional<Stage> make_next_stage(const PlanContext& context) override {
    if (std::exchange(has_started_, true)) return std::nullopt;
    const Target target = StageConfig{}.make_target(*problem_);
    AnySamplerRun run = start_sampler_(target, seed_);
    // Beside Markov chains, the runs of a least-squares fit are few.
    std::vector<LongSeries> series = find_long_series(*problem_);
    if (!series.empty() && has_markov_chains(run)) {
      run = LimitedRun{std::move(run),
                       start_sampler_,
                       target,
                       seed_,
                       *problem_,
                       std::move(series),
                       context.likelihood.noise(),
                       context.diagnostics.serial_limits};
      context.diagnostics.has_checked_series = true;
    }
    return Stage{.driver = {std::move(run), std::ssize(target.levels)}, .is_result = true};
  }

 private:
  static bool has_markov_chains(const AnySamplerRun& run) {
    const std::type_info& details = run.draws().details.type();
    return details == typeid(ChainReport) || details == typeid(SmcReport);
  }

  SamplerStart start_sampler_;
  const Problem* problem_;
  std::uint64_t seed_;
  bool has_started_ = false;
};

std::unique_ptr<Plan> make_direct_plan(SamplerStart start_sampler, const Problem& problem,
                                       std::uint64_t seed) {
  return std::make_unique<DirectPlan>(std::move(start_sampler), problem, seed);
}

}  // namespace artesian::detail
