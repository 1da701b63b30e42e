#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <artesian/sampler/mcmc/transition_kernel.hpp>

namespace artesian::detail {

/// Of the steps of one level under delayed acceptance.
struct LevelStatistics {
  double step_count = 0;
  /// Steps whose subchain moved, so that the level had to be evaluated.
  double proposal_count = 0;
  double accepted_count = 0;
  Vector squared_jump_sums = {};  ///< Along each coordinate, in standard deviations.

  void add_squared_jumps(const Vector& squares) {
    if (squared_jump_sums.size() == 0) squared_jump_sums.setZero(squares.size());
    if (squares.size() > 0) squared_jump_sums += squares;
  }

  void operator+=(const LevelStatistics& other) {
    step_count += other.step_count;
    proposal_count += other.proposal_count;
    accepted_count += other.accepted_count;
    add_squared_jumps(other.squared_jump_sums);
  }

  void serialize(StateArchive& archive) {
    archive("step_count", step_count);
    archive("proposal_count", proposal_count);
    archive("accepted_count", accepted_count);
    archive("squared_jump_sums", squared_jump_sums);
  }
};

/// The number of coarse steps that make one proposal.
class SubchainLength {
 public:
  /// Without `fixed_length` it is adapted.
  explicit SubchainLength(std::optional<Index> fixed_length = {})
      : fixed_length_{fixed_length}, length_{fixed_length.value_or(initial_length)} {}

  Index length() const { return length_; }

  /// Returns the efficiency of a step of the fine level, whose evaluation costs `fine_cost`.
  StepEfficiency adapt(const StepEfficiency& coarse, double fine_cost,
                       const LevelStatistics& statistics) {
    if (!fixed_length_ && coarse.mean_squared_jump > 0) {
      update_autocorrelation_scale(coarse, statistics);
      // If the levels disagree, shorter subchains are accepted more often.
      const double acceptance_rate =
          (statistics.accepted_count + 1) / (statistics.proposal_count + 2);
      const double limit =
          static_cast<double>(length_) *
          std::clamp(std::pow(acceptance_rate / target_acceptance_rate, 2), min_growth, max_growth);
      const double length = std::min({compute_optimal_length(coarse, fine_cost), limit,
                                      max_cost_ratio * fine_cost / coarse.cost});
      length_ = std::clamp<Index>(std::lround(length), 1, max_length);
    }
    return {statistics.accepted_count > 0
                ? statistics.squared_jump_sums.mean() / statistics.step_count
                : 0,
            fine_cost + static_cast<double>(length_) * coarse.cost};
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("a length in subchains", fixed_length_);
    archive("autocorrelation_scale", autocorrelation_scale_);
    archive("length", length_);
  }

 private:
  static constexpr Index initial_length = 5;
  static constexpr Index max_length = 2000;
  static constexpr double target_acceptance_rate = 0.3;
  // Of the length in one adaptation, since the acceptance rate is known only at the present length.
  static constexpr double min_growth = 0.5;
  static constexpr double max_growth = 4;
  // Of a subchain to a fine evaluation. Beyond it, a longer subchain can save at most a ninth.
  static constexpr double max_cost_ratio = 8;
  // It is 2 if all coordinates mix equally fast, which is rare.
  static constexpr double min_autocorrelation_scale = 3;

  // A subchain of xτ steps gives tanh(x/2) effective samples. That is most for its cost where
  // sinh x = x + ρ, with ρ the cost of a fine evaluation divided by that of τ steps.
  double compute_optimal_length(const StepEfficiency& coarse, double fine_cost) const {
    const double tau = autocorrelation_scale_ / coarse.mean_squared_jump;
    const double rho = fine_cost / (tau * coarse.cost);
    double x = std::cbrt(6 * rho);
    for (int iteration = 0; iteration < 5; ++iteration) x = std::asinh(x + rho);
    return tau * x;
  }

  // From the correlation between a subchain's start and end in the slowest coordinate.
  void update_autocorrelation_scale(const StepEfficiency& coarse,
                                    const LevelStatistics& statistics) {
    constexpr double min_sample_count = 100;
    constexpr double min_correlation = 0.35;  // A lower one is mostly noise, and only bounds τ.
    constexpr double max_correlation = 0.95;
    if (statistics.accepted_count < min_sample_count) return;
    const double correlation =
        1 - statistics.squared_jump_sums.minCoeff() / (2 * statistics.accepted_count);
    const double estimate = static_cast<double>(length_) * coarse.mean_squared_jump /
                            -std::log(std::clamp(correlation, min_correlation, max_correlation));
    autocorrelation_scale_ = std::max(
        min_autocorrelation_scale,
        correlation > min_correlation ? estimate : std::min(estimate, autocorrelation_scale_));
  }

  std::optional<Index> fixed_length_;
  Index length_;
  // The autocorrelation time τ of the slowest coordinate, times the mean squared jump.
  double autocorrelation_scale_ = min_autocorrelation_scale;
};

}  // namespace artesian::detail
