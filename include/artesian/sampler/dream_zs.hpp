#pragma once

#include <cstdint>

#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/mcmc/report.hpp>

namespace artesian {

/// The options of `DreamZs`.
struct DreamOptions {
  Index chains = 8;                ///< The number of Markov chains, from 4 to 4,096.
  Stopping stop = {};              ///< The convergence targets and the evaluation budget.
  DreamJumps jumps = {};           ///< The settings of DREAM's proposals.
  bool warm_start = true;          ///< Finds the modes first, from dispersed starts.
  Moves moves = Moves::automatic;  ///< Which proposals are used.
  /// Whether proposals are screened by delayed acceptance.
  Screening screening = Screening::automatic;

  /// The smallest `stop.max_evaluations` that these options accept.
  Index min_evaluations() const {
    return detail::min_steps_per_chain * chains * jumps.evaluations_per_step();
  }
};

/// DREAM-ZS: MCMC with differential-evolution proposals from an archive of past states. The default
/// sampler. It needs no gradients and no tuning.
class DreamZs {
 public:
  /// Uses the default options.
  DreamZs() : DreamZs{DreamOptions{}} {}

  /// Throws if an option is out of range.
  ARTESIAN_DECL explicit DreamZs(const DreamOptions& options);

  /// DREAM-ZS's own jumps alone: no warm start, no other proposals and no screening.
  static DreamZs plain(DreamOptions options = {}) {
    options.warm_start = false;
    options.moves = Moves::dream;
    options.screening = Screening::never;
    return DreamZs{options};
  }

  /// Begins a run on `target`; see `Sampler`.
  ARTESIAN_DECL AnySamplerRun start(const Target& target, std::uint64_t seed) const;

 private:
  detail::McmcOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/dream_zs.ipp>
#endif
