#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// The leapfrog step size of all Hamiltonian proposals, in whitened coordinates. It is adapted to
/// the energy error on the approximation, so that a poor approximation does not shrink it.
class StepSizeAdaptation {
 public:
  explicit StepSizeAdaptation(Index chain_count) : statistics_(to_size(chain_count)) {}

  double step_size() const { return step_size_; }

  /// Chains call it concurrently.
  void record(Index chain_index, double energy_error) {
    Statistics& statistics = at(statistics_, chain_index);
    statistics.trajectory_count += 1;
    statistics.acceptance_sum +=
        std::isfinite(energy_error) ? std::exp(-std::max(energy_error, 0.0)) : 0;
  }

  void adapt() {
    double trajectory_count = 0;
    double acceptance_sum = 0;
    for (Statistics& statistics : statistics_) {
      trajectory_count += std::exchange(statistics.trajectory_count, 0);
      acceptance_sum += std::exchange(statistics.acceptance_sum, 0);
    }
    const double surplus = acceptance_sum - target_acceptance_rate * trajectory_count;
    step_size_ =
        std::clamp(step_size_ * std::exp(gain * surplus / std::max(trajectory_count, min_count)),
                   min_step_size, max_step_size);
  }

  void serialize(StateArchive& archive) {
    archive("step_size", step_size_);
    for (Statistics& statistics : statistics_) {
      archive("trajectory_count", statistics.trajectory_count);
      archive("acceptance_sum", statistics.acceptance_sum);
    }
  }

 private:
  static constexpr double target_acceptance_rate = 0.75;  // Between theory's 0.65 and Stan's 0.8.
  static constexpr double gain = 2;
  static constexpr double min_count = 20;  // Fewer trajectories change the step size less.
  static constexpr double min_step_size = 0.01;
  static constexpr double max_step_size = 1;  // Half of the stability limit on a standard normal.

  struct alignas(64) Statistics {
    double trajectory_count = 0;
    double acceptance_sum = 0;
  };

  double step_size_ = 0.15;
  std::vector<Statistics> statistics_;  // One for each chain.
};

}  // namespace artesian::detail
