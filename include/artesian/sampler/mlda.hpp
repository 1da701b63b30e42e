#pragma once

#include <cstdint>
#include <vector>

#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/sampler/mcmc/options.hpp>
#include <artesian/sampler/mcmc/report.hpp>

namespace artesian {

/// The options of `Mlda`.
struct MldaOptions {
  Index chains = 8;                ///< The number of Markov chains, from 4 to 4,096.
  Stopping stop = {};              ///< Its budget counts steps on the finest level.
  DreamJumps jumps = {};           ///< The settings of DREAM's proposals, on the cheapest level.
  bool warm_start = true;          ///< Finds the modes first, on the cheapest level.
  Moves moves = Moves::automatic;  ///< The proposals on the cheapest level.
  LevelError level_error = LevelError::affine;  ///< The bias correction of the coarse levels.
  /// The steps on each coarse level that make one proposal. By default they are adapted to the
  /// levels' costs and the chains' autocorrelation.
  std::vector<Index> subchains = {};
  bool randomise = false;  ///< Proposes a random state of each subchain, not its last.
  /// If given, its posterior mean is also estimated from all levels' states, which can have a
  /// smaller variance. It implies `randomise`, and is called from several threads.
  Quantity quantity = {};
};

/// Multilevel delayed acceptance (Lykkegaard et al. 2023): chains on coarse levels propose to finer
/// ones. The posterior is exactly that of the finest level, however poor the others are.
class Mlda {
 public:
  static constexpr bool multilevel = true;  ///< Makes it a `MultilevelSampler`.

  /// Uses the default options.
  Mlda() : Mlda{MldaOptions{}} {}

  /// Throws if an option is out of range.
  ARTESIAN_DECL explicit Mlda(MldaOptions options);

  /// Begins a run on `target`; see `Sampler`.
  ARTESIAN_DECL AnySamplerRun start(const Target& target, std::uint64_t seed) const;

 private:
  detail::McmcOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/mlda.ipp>
#endif
