#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/draws.hpp>
#include <artesian/core/run_statistics.hpp>
#include <artesian/numerics/statistics/convergence.hpp>

namespace artesian {

/// One parameter's posterior. For weighted draws there is no R-hat, and the ESS is Kish's.
struct Estimate : Diagnostics {
  std::string name = {};       ///< Of the parameter or hyperparameter.
  bool fixed = false;          ///< Whether its prior is `Fixed`.
  double mean = not_a_number;  ///< The posterior mean.
  double sd = not_a_number;    ///< The posterior standard deviation.
  /// The 2.5 % quantile: the lower end of the 95 % credible interval.
  double lower = not_a_number;
  double median = not_a_number;  ///< The posterior median.
  double upper = not_a_number;   ///< The 97.5 % quantile: the upper end of that interval.
};

/// The estimates of a `ParameterGroup`, in brief.
struct GroupEstimate {
  std::string name = {};              ///< Of the group.
  std::vector<Index> indices = {};    ///< In the summary's estimates.
  double min_mean = not_a_number;     ///< The smallest of its members' posterior means.
  double median_mean = not_a_number;  ///< The median of their posterior means.
  double max_mean = not_a_number;     ///< The largest of their posterior means.
  double median_sd = not_a_number;    ///< The median of their posterior standard deviations.
};

/// A posterior's statistics, run counts and notes. Print it with `<<`.
struct Summary {
  std::vector<Estimate> estimates = {};  ///< In the order of `Posterior::names()`.
  Index chains = 0;                      ///< The number of chains; 1 for weighted draws.
  Index draws = 0;                       ///< In each chain.
  bool weighted = false;                 ///< Whether the draws have unequal weights.
  Ending ending = Ending::stopped;       ///< Why sampling ended.
  RunCounts runs = {};                   ///< The runs of the model and of any surrogate.
  std::vector<std::string> notes = {};   ///< Sentences for the user; see `warning`.
  /// The parameter groups. With over 200 parameters, they are printed instead of their members.
  std::vector<GroupEstimate> groups = {};

  /// The estimate of the parameter `name`. Throws if there is none.
  ARTESIAN_DECL const Estimate& operator[](const std::string& name) const;

  /// False if sampling ended early or a note is a warning. True does not validate the model.
  ARTESIAN_DECL bool trustworthy() const;

  /// The largest R-hat of the inferred parameters. NaN if one of them has none.
  double max_rhat() const { return find_worst(&Estimate::rhat, 1); }

  /// The smallest bulk effective sample size of the inferred parameters. NaN if one has none.
  double min_ess() const { return find_worst(&Estimate::ess_bulk, -1); }

 private:
  ARTESIAN_DECL double find_worst(double Diagnostics::*statistic, double sign) const;
};

namespace detail {

inline bool has_finished(Ending ending) {
  return ending == Ending::converged || ending == Ending::complete;
}

/// `draws` has a column for each chain, and `weights`, which sum to one, are in the same order.
ARTESIAN_DECL Estimate compute_estimate(const Matrix& draws, std::span<const double> weights,
                                        bool weighted);

ARTESIAN_DECL GroupEstimate summarize_group(const std::string& name,
                                            const std::vector<Index>& indices,
                                            const std::vector<Estimate>& estimates);

inline bool is_abridged(const Summary& summary) { return summary.estimates.size() > 200; }

/// The indices of the estimates to list one by one: all, or in an abridged summary at most
/// `max_count` of those outside groups. The last, which are hyperparameters, are always among them.
ARTESIAN_DECL std::vector<Index> select_listed_estimates(const Summary& summary, Index max_count);

ARTESIAN_DECL const char* describe_ending(Ending ending);

ARTESIAN_DECL void print_runs(std::ostream& out, const RunCounts& runs);

}  // namespace detail

/// Prints a table of the estimates, the run counts and the notes.
ARTESIAN_DECL std::ostream& operator<<(std::ostream& stream, const Summary& summary);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/summary.ipp>
#endif
