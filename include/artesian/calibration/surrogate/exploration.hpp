#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/calibration/surrogate/design_assessment.hpp>

namespace artesian::detail {

/// Decides how long to look for other modes. In many dimensions no design can exclude them, so the
/// search ends after a number of runs that find nothing.
class Exploration {
 public:
  void add_prior_runs(Index count) { futile_count_ += static_cast<double>(count); }

  /// Takes a finished exploratory run, and the outputs that were predicted for it.
  void add_run(const Evaluation& run, const Vector& prediction, DesignAssessment& assessment) {
    constexpr double min_underestimate = 3;
    constexpr double max_near_misfit = 0.05;  // Relative to that of a draw from the prior.
    if (!run.failure.empty()) return add_prior_runs(1);
    const double actual = assessment.compute_log_density(run.point, run.outputs);
    const double deficit = assessment.highest_log_density() - actual;
    if (deficit < get_negligible_log_ratio(assessment.dimension()) &&
        actual > assessment.compute_log_density(run.point, prediction) + min_underestimate) {
      futile_count_ = 0;  // It lies in the posterior, and the emulator underestimated it.
    } else {
      futile_count_ += deficit < max_near_misfit * assessment.prior_misfit() ? near_mode_weight : 1;
    }
  }

  /// Whether a result can be trusted although points remain unresolved.
  bool is_sufficient(Index dimension) const { return futile_count_ >= get_base_limit(dimension); }

  /// The most runs that are still worthwhile. The search is longer in few dimensions, where it can
  /// cover the prior, and if even the best run fits worse than the noise explains.
  Index count_remaining_runs(const DesignAssessment& assessment) const {
    const auto size = static_cast<double>(std::max<Index>(assessment.dimension(), 2));
    const double limit = (get_base_limit(assessment.dimension()) + 1200 / (size * size * size)) *
                         (assessment.probe().is_poor_fit() ? 3 : 1);
    return static_cast<Index>(std::ceil(std::max(limit - futile_count_, 0.0) / near_mode_weight));
  }

  void serialize(StateArchive& archive) { archive("futile_count", futile_count_); }

 private:
  static constexpr double near_mode_weight = 0.25;  // Such a run may be converging on a mode.

  static double get_base_limit(Index dimension) { return 50 + 2 * static_cast<double>(dimension); }

  double futile_count_ = 0;  // Since the last discovery.
};

}  // namespace artesian::detail
