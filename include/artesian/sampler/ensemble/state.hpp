#pragma once

#include <cstdint>

#include <artesian/sampler/ensemble/hyperparameter_chain.hpp>
#include <artesian/sampler/ensemble/run_history.hpp>
#include <artesian/sampler/ensemble/schedule.hpp>

namespace artesian::detail {

/// What is constant in a smoother's run.
struct SmootherProblem {
  Target target;
  std::uint64_t seed;
  SmootherMethod method;
  ScoreSpace space;
  SmootherSchedule schedule;
};

/// What an update changes.
struct SmootherState {
  Members members;
  RunHistory history;
  HyperparameterChain chain;
  SmootherReport report = {};
  Index iteration = 0;
  Index next_id = 0;
  double mean_phi = not_a_number;  ///< Of the mean of the outputs, after the last update.
  Vector final_phi = {};           ///< Of each member, likewise.
};

inline bool is_last_iteration(const SmootherProblem& problem, const SmootherState& state) {
  return state.iteration + 1 == problem.schedule.iteration_count;
}

}  // namespace artesian::detail
