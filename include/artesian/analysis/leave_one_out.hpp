#pragma once

#include <iosfwd>
#include <vector>

#include <artesian/analysis/pointwise.hpp>

// Leave-one-out cross-validation by Pareto-smoothed importance sampling: Vehtari, Gelman and Gabry
// (2017). The model is not run again.

namespace artesian {

/// An expected log predictive density (ELPD), or a difference of two, summed over the fitted rows.
struct ElpdEstimate {
  double value = 0;           ///< In natural logarithms; higher is better.
  double standard_error = 0;  ///< From the variance of the rows' terms.
};

/// The result of leave-one-out cross-validation by Pareto-smoothed importance sampling (PSIS-LOO).
struct LeaveOneOut {
  ElpdEstimate score = {};          ///< Expected log predictive density; higher is better.
  std::vector<double> by_row = {};  ///< Its terms, for `Pointwise::rows`.

  /// The Pareto shape of each row's importance weights. Above 0.7, the row is so influential that
  /// its term is overestimated.
  std::vector<double> pareto_k = {};
  bool one_step_ahead = false;  ///< Whether each row is conditioned on the earlier rows only.

  /// The number of rows whose `pareto_k` exceeds 0.7.
  Index unreliable_row_count() const {
    constexpr double max_reliable_pareto_k = 0.7;  // The threshold of Vehtari et al. (2017).
    Index count = 0;
    for (const double k : pareto_k) count += k > max_reliable_pareto_k ? 1 : 0;
    return count;
  }
};

/// Prints the ELPD with its standard error, and the number of unreliable rows.
ARTESIAN_DECL std::ostream& operator<<(std::ostream& out, const LeaveOneOut& loo);

/// Estimates how well each fitted value would be predicted by a calibration without it.
ARTESIAN_DECL LeaveOneOut leave_one_out(const Pointwise& pointwise);

/// The ELPD of `first` minus that of `second`, for the same rows.
ARTESIAN_DECL ElpdEstimate advantage(const LeaveOneOut& first, const LeaveOneOut& second);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/leave_one_out.ipp>
#endif
