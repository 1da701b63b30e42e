#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <artesian/sampler/mcmc/stopping.hpp>
#include <artesian/sampler/smc/population.hpp>

namespace artesian::detail {

/// When a population at the posterior ends its burn-in, and when it stops. Many short chains can
/// agree on a wrong answer that they inherited. Each must therefore be worth several independent
/// draws, and the means must not have drifted since the last window that was discarded.
class PopulationStoppingRule {
 public:
  enum class Decision { proceed, discard_window, stop };

  /// The particles are reported end to end, as this many chains.
  static constexpr Index reported_chain_count = 4;

  explicit PopulationStoppingRule(const Stopping& stop) : stop_{stop} {}

  const ConvergenceStatistics& convergence() const { return convergence_; }

  /// `length` is the number of steps in the chains' present window.
  Decision apply(const std::vector<Chain>& chains, Index length, const Parameters& prior,
                 const ModeSet& modes, const ExecutorRef& executor) {
    const bool is_burn_in = earlier_means_.size() == 0;
    const auto size = static_cast<double>(chains.size());
    const Stopping stop =
        is_burn_in ? Stopping{.rhat = infinity, .ess = burn_in_ess_per_particle * size}
                   : Stopping{stop_.rhat, std::max(stop_.ess, min_ess_per_particle * size)};
    const Index joined_count = std::ssize(chains) / reported_chain_count;
    convergence_ = compute_convergence(chains, prior,
                                       compute_split_rhats(chains, prior.dimension(), joined_count),
                                       stop, executor, joined_count);
    if (2 * length < earlier_length_) return Decision::proceed;
    // Repeated drift shows that the proposals are still learning a tail.
    const double drift_factor = std::clamp(drift_count_, 1.0, max_drift_factor);
    const bool meets_targets =
        convergence_.meets_stopping_rule(stop) &&
        (is_burn_in ||
         convergence_.ess >= stop_.ess * convergence_.kurtosis_penalty * drift_factor) &&
        compute_mode_ess(chains, prior, modes) >= mode_ess_factor * stop.ess;
    Matrix means = compute_chain_means(chains);
    const double drift = is_burn_in ? 0 : compute_max_drift(means, earlier_means_);
    if (meets_targets && !is_burn_in && drift < max_drift) return Decision::stop;
    if (!meets_targets && (drift < 2 * max_drift || length < earlier_length_))
      return Decision::proceed;
    earlier_means_ = std::move(means);
    earlier_length_ = length;
    drift_count_ += is_burn_in ? 0 : 1;
    return Decision::discard_window;
  }

  void serialize(StateArchive& archive) {
    archive("earlier_means", earlier_means_);
    archive("earlier_length", earlier_length_);
    archive("drift_count", drift_count_);
    archive("rhat", convergence_.rhat);
    archive("ess", convergence_.ess);
  }

 private:
  static constexpr double burn_in_ess_per_particle = 2;
  static constexpr double min_ess_per_particle = 3;
  static constexpr double mode_ess_factor = 2;  // Tempering gives modes poor weights.
  static constexpr double max_drift_factor = 4;
  static constexpr double max_drift = 3.3;  // A t statistic; chance exceeds it once in 1,000 times.

  Stopping stop_;
  Matrix earlier_means_;  // Of the last window that was discarded, as is the length.
  Index earlier_length_ = 0;
  double drift_count_ = 0;
  ConvergenceStatistics convergence_;
};

}  // namespace artesian::detail
