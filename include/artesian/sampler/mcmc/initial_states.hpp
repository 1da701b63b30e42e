#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/sampler/mcmc/chain.hpp>
#include <artesian/sampler/optimization/local_optimizer.hpp>

namespace artesian::detail {

inline constexpr Index max_initial_attempts = 200;

/// Draws a chain's initial state from the Laplace approximation at `mode`, and halves its scale
/// after each rejected attempt. After 5 attempts, or with a null `mode`, draws from the prior until
/// the log-likelihood is finite. `is_same_level` says that `mode` is one of the finest level.
inline SamplerTask find_initial_state(Chain& chain, const Target& target,
                                      const LocalOptimizer* mode, bool is_same_level) {
  constexpr Index attempts_near_mode = 5;
  // A draw of a Gaussian lies dimension / 2 below its mode; six times that shows a poor
  // approximation.
  const double max_drop = 10 + 3 * static_cast<double>(target.prior.dimension());
  ChainState& state = chain.state;
  double threshold = -infinity;
  for (Index n = 0; n < max_initial_attempts && !(state.evaluation.log_likelihood > threshold);
       ++n) {
    const bool is_near_mode = mode != nullptr && n < attempts_near_mode;
    const bool is_selective = is_near_mode && n < attempts_near_mode - 1 && is_same_level;
    threshold = is_selective ? mode->best().log_likelihood - max_drop : -infinity;
    state = {{is_near_mode
                  ? target.prior.from_standard_normal(mode->draw_z(chain.random, std::pow(0.5, n)))
                  : target.draw_initial_point(chain.random)}};
    state.log_prior = target.prior.log_prior(state.point());
    if (state.log_prior > -infinity) co_yield state.evaluation;
  }
}

/// Gives chains that found no valid state those of the others. Throws if none found one.
inline void share_initial_states(std::vector<Chain>& chains) {
  std::vector<ChainState> valid_states;
  for (const Chain& chain : chains) {
    if (chain.state.is_valid()) valid_states.push_back(chain.state);
  }
  if (valid_states.empty()) {
    const std::string& failure = chains.front().state.evaluation.failure;
    fail("no starting point runs: ", max_initial_attempts * std::ssize(chains),
         " draws from the prior all ",
         failure.empty() ? "had zero likelihood; for limits of acceptability, use Smc"
                         : "failed, for example with: " + failure);
  }
  for (Chain& chain : chains) {
    if (!chain.state.is_valid())
      chain.state = at(valid_states, chain.index % std::ssize(valid_states));
  }
}

}  // namespace artesian::detail
