#pragma once

#include <optional>
#include <span>
#include <vector>

#include <artesian/sampler/mcmc/chain.hpp>

namespace artesian::detail {

/// Divided by √dimension, the best step of a random walk on a Gaussian (Gelman et al. 1996).
inline constexpr double optimal_random_walk_scale = 2.38;

/// One Metropolis-Hastings step of a chain.
struct Step {
  Index chain_index;
  ChainState& state;
  Random& random;
  double inverse_temperature;
};

/// One kind of Metropolis-Hastings proposal. In a step, the kernel calls `propose` and
/// `propose_reverse`, evaluates what each returns, and applies the acceptance rule to
/// `compute_log_ratio`. Chains take steps concurrently, each in a work space of its own.
class Proposal {
 public:
  virtual ~Proposal() = default;

  /// The candidates. If there are none, the step is a rejection that needs no evaluation.
  virtual std::span<Evaluation> propose(const Step& step) = 0;

  /// The reference points of a multiple-try step.
  virtual std::span<Evaluation> propose_reverse(const Step& /*step*/) { return {}; }

  /// The logarithm of the Hastings ratio; absent if no candidate could be selected.
  virtual std::optional<double> compute_log_ratio(const Step& step) = 0;

  /// Moves the chain to the candidate, and returns its previous point.
  virtual const Vector& accept(const Step& step) = 0;

  /// Of one step, in evaluations. Infinite while the proposal is unavailable.
  virtual double cost() const { return 1; }

  /// False if its jumps are long but do not replace local mixing.
  virtual bool explores() const { return true; }

  /// Multiplies its squared jump per cost, where that overstates its efficiency.
  virtual double efficiency_factor() const { return 1; }

  /// The time that it gets however inefficient it is, relative to 1 for the best proposal.
  virtual double min_time_weight(double /*mean_squared_jump*/) const { return 0.02; }

  virtual bool uses_approximation() const { return false; }

  /// Follows every round.
  virtual void adapt(const std::vector<Chain>& /*chains*/, bool /*is_warm_up*/) {}
  virtual void begin_warm_up_window() {}
  virtual void serialize(StateArchive& /*archive*/) {}
};

}  // namespace artesian::detail
