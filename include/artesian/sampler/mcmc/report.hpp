#pragma once

#include <optional>
#include <vector>

#include <artesian/sampler/optimization/mode.hpp>

namespace artesian {

/// The details of a posterior from `DreamZs` or `Mlda`.
struct ChainReport {
  std::optional<Mode> mode = {};  ///< From the warm start; for `Mlda`, that of the cheapest level.
  bool screened = false;          ///< Whether proposals were screened at the end.
  std::vector<Index> subchains = {};     ///< On each coarse level, the steps that make a proposal.
  std::vector<double> acceptance = {};   ///< The next level's acceptance rate of those proposals.
  double quantity_mean = not_a_number;   ///< By the multilevel estimator.
  double quantity_error = not_a_number;  ///< Its Monte Carlo standard error.
  bool learnt = false;  ///< Whether a neural network was trained for the trajectories.
};

}  // namespace artesian
