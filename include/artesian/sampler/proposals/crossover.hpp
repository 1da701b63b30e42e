#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/resampling.hpp>
#include <artesian/support/random.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// Of DREAM's parallel-direction jumps, for each crossover value.
struct JumpStatistics {
  Eigen::ArrayXd proposal_counts;
  Eigen::ArrayXd accepted_counts;
  Eigen::ArrayXd squared_jump_sums;  ///< In standard deviations.

  explicit JumpStatistics(Index value_count)
      : proposal_counts{Eigen::ArrayXd::Zero(value_count)},
        accepted_counts{proposal_counts},
        squared_jump_sums{proposal_counts} {}

  void operator+=(const JumpStatistics& other) {
    proposal_counts += other.proposal_counts;
    accepted_counts += other.accepted_counts;
    squared_jump_sums += other.squared_jump_sums;
  }
};

/// The probability of each crossover value, and the scale of its jumps.
class Crossover {
 public:
  explicit Crossover(Index value_count)
      : probabilities_{Eigen::ArrayXd::Constant(value_count, 1 / static_cast<double>(value_count))},
        scales_{Eigen::ArrayXd::Ones(value_count)},
        window_{value_count} {}

  Index value_count() const { return scales_.size(); }

  /// The probability that a jump updates a coordinate.
  double get_value(Index index) const {
    return static_cast<double>(index + 1) / static_cast<double>(value_count());
  }
  double get_scale(Index index) const { return scales_[index]; }

  Index choose(Random& random) const {
    return draw_weighted_index(random, as_span(probabilities_), 1);
  }

  /// Favours the values with the largest mean squared jump, and shortens jumps that are mostly
  /// rejected: the theoretical scale suits only a Gaussian that the archive already describes.
  void adapt(const JumpStatistics& round) {
    constexpr double target_acceptance_rate = 0.2;  // Near a random walk's optimum of 0.234.
    constexpr double min_count = 20;                // Fewer jumps change the scale less.
    constexpr double min_scale = 1e-9;
    constexpr double min_probability = 0.02;  // So that every value is still measured.
    for (Index m = 0; m < value_count(); ++m) {
      const double surplus =
          round.accepted_counts[m] - target_acceptance_rate * round.proposal_counts[m];
      scales_[m] =
          std::clamp(scales_[m] * std::exp(surplus / std::max(round.proposal_counts[m], min_count)),
                     min_scale, 1.0);
    }
    window_ += round;
    if (std::ranges::min(as_span(window_.squared_jump_sums)) <= 0) return;
    for (Index m = 0; m < value_count(); ++m)
      probabilities_[m] = window_.squared_jump_sums[m] / window_.proposal_counts[m];
    const double floor = min_probability * probabilities_.sum();
    for (double& probability : as_span(probabilities_)) probability = std::max(probability, floor);
    scale(probabilities_, 1 / probabilities_.sum());
  }

  void begin_window() { window_ = JumpStatistics{value_count()}; }

  void serialize(StateArchive& archive) {
    archive("probabilities", probabilities_);
    archive("scales", scales_);
    archive("proposal_counts", window_.proposal_counts);
    archive("accepted_counts", window_.accepted_counts);
    archive("squared_jump_sums", window_.squared_jump_sums);
  }

 private:
  Eigen::ArrayXd probabilities_;
  Eigen::ArrayXd scales_;
  JumpStatistics window_;
};

}  // namespace artesian::detail
