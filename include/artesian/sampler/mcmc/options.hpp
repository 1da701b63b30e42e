#pragma once

#include <functional>
#include <span>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

/// When Markov chains stop: once every parameter meets both targets, or at the budget.
struct Stopping {
  double rhat = 1.01;  ///< R-hat must fall below this, for the log-likelihood too.
  /// The target effective sample size over all chains, for the bulk, the tails and the sd.
  double ess = 400;
  Index max_evaluations = 10'000'000;  ///< Of proposals, over all chains, with warm-up.

  /// Throws if an option is out of range.
  void check() const {
    detail::check_option(rhat > 1, "stop.rhat", rhat, "above 1");
    detail::check_option(ess >= 0 && ess <= 1e8, "stop.ess", ess, "from 0 to 1e8");
    detail::check_option(max_evaluations > 0, "stop.max_evaluations", max_evaluations, "positive");
  }
};

/// The proposals of Markov chains. All but DREAM's work in the priors' standard normal space.
/// Each choice also has jumps between the modes of the warm start.
enum class Moves {
  /// DREAM, pCN around a fitted Gaussian, transport maps, and Hamiltonian trajectories on an
  /// approximation of the likelihood, weighted by their efficiency.
  automatic,
  dream,                ///< The jumps of DREAM-ZS.
  adaptive_metropolis,  ///< A random walk with the covariance of past states.
  pcn,                  ///< Preconditioned Crank-Nicolson around the prior.
};

/// Whether a cheap approximation of the likelihood rejects most proposals before the GP is
/// factored. The posterior is exact either way.
enum class Screening {
  automatic,  ///< When it is estimated to save time.
  always,     ///< Whether or not it saves time.
  never       ///< Every proposal gets the exact likelihood.
};

/// What happens to a jump that leaves the prior's bounds. Both keep detailed balance, which
/// reflecting, clamping and redrawing do not.
enum class Bounds {
  reject,  ///< Reject it, without running the model.
  fold,    ///< Re-enter from the opposite bound, where there is one. Snooker jumps are rejected.
};

/// The proposals of DREAM-ZS.
struct DreamJumps {
  static constexpr Index max_pairs = 8;  ///< The upper limit of `pairs`.

  Index tries = 1;       ///< Above 1, a step costs 2 × tries − 1 runs, in two parallel batches.
  Index pairs = 3;       ///< The maximum number of archive pairs in one jump.
  Index crossovers = 3;  ///< A jump updates a fraction 1/n, 2/n, ..., 1 of the coordinates.
  double snooker = 0.1;  ///< The probability of a snooker jump.
  /// The probability that any other jump is unscaled, to reach other modes.
  double unit_jump = 0.2;
  Bounds bounds = Bounds::reject;  ///< The handling of jumps that leave the bounds.

  /// The model runs that one step of a chain takes.
  Index evaluations_per_step() const { return 2 * tries - 1; }

  /// Throws if an option is out of range.
  void check() const {
    using detail::check_option;
    check_option(tries >= 1 && tries <= 1000, "jumps.tries", tries, "from 1 to 1000");
    check_option(pairs >= 1 && pairs <= max_pairs, "jumps.pairs", pairs, "from 1 to 8");
    check_option(crossovers >= 1 && crossovers <= 20, "jumps.crossovers", crossovers,
                 "from 1 to 20");
    check_option(snooker >= 0 && snooker <= 1, "jumps.snooker", snooker, "from 0 to 1");
    check_option(unit_jump >= 0 && unit_jump <= 1, "jumps.unit_jump", unit_jump, "from 0 to 1");
  }
};

/// How a coarse level's outputs are corrected. The remaining error widens its likelihood.
enum class LevelError {
  none,      ///< No correction.
  constant,  ///< By the mean difference from the next level (Lykkegaard et al. 2023).
  affine,    ///< By a regression of that difference on the parameters.
};

/// A function of the parameters' values and one level's outputs.
using Quantity =
    std::function<double(std::span<const double> values, std::span<const double> outputs)>;

namespace detail {

/// With fewer, warm-up and sampling would be too short for R-hat to be defined.
inline constexpr Index min_steps_per_chain = 20;

/// The warm start and the proposals hold dozens of matrices of this order.
inline constexpr Index max_mcmc_dimension = 1000;

/// What `DreamZs` and `Mlda` configure, in one list.
struct McmcOptions {
  Index chain_count = 0;
  Stopping stop = {};
  DreamJumps jumps = {};
  bool warm_start = true;
  Moves moves = Moves::automatic;
  Screening screening = Screening::never;
  bool is_multilevel = false;
  LevelError level_error = LevelError::none;
  std::vector<Index> subchain_lengths = {};
  bool randomise = false;
  Quantity quantity = {};
  bool approximates_likelihood = true;

  /// The level of the warm start and of the proposals.
  Index get_proposal_level(Index finest_level) const { return is_multilevel ? 0 : finest_level; }

  /// Of the finest level, for one step of every chain.
  Index max_runs_per_step() const {
    return chain_count * (is_multilevel ? 1 : jumps.evaluations_per_step());
  }

  void check() const {
    check_option(chain_count >= 4 && chain_count <= 4096, "chains", chain_count, "from 4 to 4096");
    stop.check();
    jumps.check();
    for (const Index length : subchain_lengths) {
      check_option(length >= 1 && length <= 1'000'000, "a length in subchains", length,
                   "from 1 to 1000000");
    }
  }
};

}  // namespace detail

}  // namespace artesian
