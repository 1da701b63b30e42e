#pragma once

#include <optional>
#include <string>
#include <vector>

#include <artesian/core/evidence.hpp>
#include <artesian/sampler/mcmc/options.hpp>

namespace artesian {

/// The options of `Smc`.
struct SmcOptions {
  /// The number of chains that move at once, and so of workers that can be busy. It is rounded up
  /// to a multiple of 4. By default 128, or 64 in an update, or 8 for each coordinate if that is
  /// more.
  std::optional<Index> particles = {};
  Stopping stop = {.rhat = 1.02};  ///< The convergence targets and the evaluation budget.
  double ess_fraction = 0.5;  ///< The ESS of each reweighting, relative to the number of draws.
  bool find_modes = true;     ///< Also searches for modes, which tempering may lose.
  std::optional<EvidenceOptions> evidence = EvidenceOptions{};  ///< Empty to save those runs.
};

/// The details of a posterior from `Smc`.
struct SmcReport {
  Evidence evidence = {};  ///< By bridge sampling.

  std::vector<double> inverse_temperatures = {};  ///< Of the stages.
};

namespace detail {

/// An earlier posterior, from which an update starts.
struct EarlierDraws {
  std::vector<std::string> names = {};
  Matrix values = {};  ///< A column for each draw. They are equally weighted.
  /// If the updated posterior's log-likelihood is lower, the new data contradict the earlier modes.
  double min_log_likelihood = -infinity;
};

}  // namespace detail
}  // namespace artesian
