#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <artesian/sampler/ensemble/options.hpp>
#include <artesian/support/error.hpp>

namespace artesian::detail {

/// Divides a smoother's runs into iterations.
struct SmootherSchedule {
  /// The regression takes time cubic in its runs.
  static constexpr Index max_training_count = 1000;

  Index member_count;
  Index iteration_count;

  /// `available_count` limits the draws from the prior.
  SmootherSchedule(const SmootherOptions& options, Index available_count) {
    constexpr Index default_member_count = 40;
    constexpr Index max_iteration_count = 20;
    const Index default_iteration_count =
        options.method == SmootherMethod::es_mda
            ? std::min<Index>(4, options.runs / SmootherOptions::min_members)
            : std::clamp<Index>(options.runs / default_member_count, 3, 5);
    check_option(available_count >= options.members.value_or(SmootherOptions::min_members),
                 "the number of members of the prior ensemble", available_count,
                 concat("at least ", options.members.value_or(SmootherOptions::min_members)));
    member_count =
        options.members.value_or(std::min(options.runs / default_iteration_count, available_count));
    iteration_count = std::min(options.runs / member_count, max_iteration_count);
  }

  /// The members of one iteration that enter the regression.
  Index get_training_count() const {
    return std::min(member_count, max_training_count / iteration_count);
  }

  /// New draws add directions to the regression, and retained members converge. So the members
  /// are replaced in the first half of the iterations.
  bool replaces_members_after(Index iteration) const {
    return iteration < (iteration_count - 1) / 2;
  }

  /// The factor of the noise covariance in the update that follows `iteration`. It falls
  /// geometrically to 1, from a fraction of the prior's chi-square for each row.
  double get_inflation(Index iteration, double prior_chi_square) const {
    constexpr double initial_fraction = 0.3;
    const double exponent =
        1 - static_cast<double>(iteration) / (static_cast<double>(iteration_count) - 1.5);
    return std::pow(std::max(initial_fraction * prior_chi_square, 1.0), std::max(exponent, 0.0));
  }
};

}  // namespace artesian::detail
