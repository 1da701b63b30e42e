#pragma once

#include <algorithm>
#include <iosfwd>
#include <string>
#include <vector>

#include <artesian/core/distributions.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/core/run_statistics.hpp>

namespace artesian {

/// The options of `BayesianCalibrator::check_prior`.
struct PriorCheckOptions {
  Index runs = 1000;  ///< The number of prior draws at which the model runs.
};

/// One statistic of a group's fitted values, beside its prior predictive distribution.
struct PriorStatistic {
  std::string group = {};  ///< The name of the observation group.
  /// "mean", "sd", or "pattern N": the standardized projection on a principal component of the
  /// model's outputs.
  std::string name = {};
  double observed = not_a_number;       ///< The statistic of the observed values.
  std::vector<double> replicates = {};  ///< Its prior predictive draws, in ascending order.
  double p_value = not_a_number;        ///< Two-sided.
  bool is_conflict = false;             ///< At a level of 1 % for all statistics together.
};

/// The prior predictive distribution, from `BayesianCalibrator::check_prior`. Print it with `<<`.
struct PriorCheck {
  Observations observations = {};    ///< The table that was checked.
  std::vector<double> medians = {};  ///< Of each row, errors included.
  /// Of each row, errors included; central, with a probability of 95 %.
  std::vector<Interval> intervals = {};
  std::vector<PriorStatistic> statistics = {};  ///< The test statistics of all groups.
  RunStatistics runs = {};                      ///< The model runs of the check.
  std::vector<std::string> notes = {};          ///< Sentences for the user, such as warnings.

  /// Whether any statistic shows a prior-data conflict.
  bool has_conflict() const {
    return std::ranges::any_of(statistics, &PriorStatistic::is_conflict);
  }
};

/// Prints a table of the statistics, and the notes.
ARTESIAN_DECL std::ostream& operator<<(std::ostream& out, const PriorCheck& check);

namespace detail {

/// Adds the statistics of one group. `outputs` and `replicates` have a row for each run.
ARTESIAN_DECL void add_prior_statistics(const std::string& group, const Vector& observed,
                                        Matrix outputs, const Matrix& replicates,
                                        std::vector<PriorStatistic>& statistics);

/// Sets the statistics' p-values, and adds a warning for each group that has a conflict.
ARTESIAN_DECL void test_prior_statistics(PriorCheck& check);

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/prior_check.ipp>
#endif
