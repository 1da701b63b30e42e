#pragma once

#include <utility>
#include <vector>

#include <artesian/sampler/mcmc/history.hpp>
#include <artesian/support/random.hpp>

namespace artesian::detail {

/// The current state of a Markov chain.
struct ChainState {
  Evaluation evaluation = {};
  double log_prior = -infinity;

  const Vector& point() const { return evaluation.point; }
  bool is_valid() const { return log_prior + evaluation.log_likelihood > -infinity; }

  void serialize(StateArchive& archive) {
    archive("evaluation", evaluation);
    archive("log_prior", log_prior);
  }
};

/// Aligned, so that chains on different threads share no cache line.
struct alignas(64) Chain {
  Index index;
  Random random;
  History history;
  ChainState state = {};
  /// Under delayed acceptance, the state of the subchain on each coarse density, the coarsest
  /// first.
  std::vector<ChainState> coarse_states = {};
  Index accepted_count = 0;

  /// `density_index` counts the coarse densities and then the target.
  ChainState& get_state(Index density_index) {
    return density_index < std::ssize(coarse_states) ? at(coarse_states, density_index) : state;
  }

  /// Discards the draws and the acceptances, and records the current state in `empty_history`.
  void begin_window(History empty_history) {
    history = std::move(empty_history);
    history.record(0, state.evaluation);
    accepted_count = 0;
  }

  void serialize(StateArchive& archive) {
    archive("random", random);
    archive("history", history);
    archive("state", state);
    archive("coarse_states", coarse_states);
    archive("accepted_count", accepted_count);
  }
};

/// One coordinate of all the chains' recorded draws. Each column concatenates `joined_count`
/// chains. The coordinate after the last is the log-likelihood.
inline Matrix get_trace(const std::vector<Chain>& chains, Index axis, Index joined_count = 1) {
  Matrix trace(std::ssize(chains.front().history.draws()) * joined_count,
               std::ssize(chains) / joined_count);
  double* entry = trace.data();
  for (const Chain& chain : chains) {
    for (const Draw& draw : chain.history.draws())
      *entry++ = axis < draw.point.size() ? draw.point[axis] : draw.log_likelihood;
  }
  return trace;
}

/// The draws and the acceptance rate of a window of `window_length` steps. Each chain of the result
/// concatenates `joined_count` chains.
inline Draws collect_window_draws(const std::vector<Chain>& chains, Index window_length,
                                  Index joined_count = 1) {
  const auto append = [](std::vector<Draw>& to, const std::vector<Draw>& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  Draws result;
  result.chains.resize(chains.size() / to_size(joined_count));
  Index accepted_count = 0;
  for (const Chain& chain : chains) {
    append(at(result.chains, chain.index / joined_count), chain.history.draws());
    append(result.draws_with_outputs, chain.history.draws_with_outputs());
    append(result.forecast_draws, chain.history.forecast_draws());
    accepted_count += chain.accepted_count;
  }
  result.acceptance =
      static_cast<double>(accepted_count) / static_cast<double>(std::ssize(chains) * window_length);
  return result;
}

}  // namespace artesian::detail
