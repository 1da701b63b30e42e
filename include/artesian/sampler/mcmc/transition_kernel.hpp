#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/concepts/sampler_task.hpp>
#include <artesian/sampler/mcmc/chain.hpp>
#include <artesian/sampler/mcmc/report.hpp>

namespace artesian::detail {

/// The Metropolis-Hastings acceptance rule: accepts with probability min(1, exp(`log_ratio`)). A
/// NaN rejects.
inline bool apply_acceptance_rule(Random& random, double log_ratio) {
  // Below any variate; most steps then need no exponential.
  constexpr double min_log_uniform = -40;
  const double u = random.uniform();
  return log_ratio >= 0 || (log_ratio > min_log_uniform && u < std::exp(log_ratio));
}

/// How a kernel obtains log-likelihoods: from a level of the model, or from an approximation.
class Density {
 public:
  virtual ~Density() = default;

  /// Completes `evaluations`, which are proposals of `chain`.
  virtual SamplerTask evaluate(const Chain& chain, std::span<Evaluation> evaluations) = 0;

  /// Completes `candidate`, a copy of the evaluation `coarse` on the next coarser density.
  virtual SamplerTask refine(const Chain& chain, const Evaluation& /*coarse*/,
                             Evaluation& candidate) {
    return evaluate(chain, {&candidate, 1});
  }

  /// Completes `evaluation`, a copy of the chain's state on the target.
  virtual SamplerTask coarsen(const Chain& chain, Evaluation& evaluation) {
    return evaluate(chain, {&evaluation, 1});
  }

  /// The estimated time of one evaluation.
  virtual double cost() const = 0;
};

/// Of one step of a kernel.
struct StepEfficiency {
  double mean_squared_jump;  ///< In posterior standard deviations, averaged over the coordinates.
  double cost;               ///< In seconds.
};

/// A Markov transition that leaves prior × likelihood^`inverse_temperature` invariant. Chains call
/// `transition` and `align` concurrently; the other members are called between rounds.
class TransitionKernel {
 public:
  virtual ~TransitionKernel() = default;

  /// The number of coarse densities below this kernel's, and so the index of its state in a chain.
  virtual Index density_index() const = 0;

  /// Takes `step_count` steps, and adds those that moved the chain to `accepted_count`.
  virtual SamplerTask transition(Chain& chain, double inverse_temperature, Index step_count,
                                 Index& accepted_count) = 0;

  /// Sets the chain's states on the coarse densities to the point of `chain.state`.
  virtual SamplerTask align(Chain& /*chain*/) { return {}; }

  /// Follows each update of the `Adaptation`.
  virtual StepEfficiency adapt() = 0;

  /// Resets the statistics that `report` gives.
  virtual void begin_window() {}
  virtual void report(ChainReport& /*report*/, std::vector<std::string>& /*notes*/) const {}
  virtual void serialize(StateArchive& /*archive*/) {}
};

}  // namespace artesian::detail
