#pragma once

#include <cmath>

#include <artesian/core/parameters.hpp>

namespace artesian::detail {

/// The prior probability that all constraints hold, by Monte Carlo.
struct ConstraintProbability {
  double log_value = 0;
  double variance = 0;  ///< Of `log_value`.

  explicit ConstraintProbability(const Parameters& prior) {
    constexpr Index target_count = 20'000;
    constexpr Index max_coordinate_count = 20'000'000;
    if (prior.constraints().empty()) return;
    Random random{0, "constraints"};
    Vector z(prior.dimension());
    double count = 0;
    Index attempt_count = 0;
    for (; count < target_count && attempt_count * z.size() < max_coordinate_count;
         ++attempt_count) {
      for (double& x : z) x = random.normal();
      count += prior.log_prior(prior.from_standard_normal(z)) > -infinity ? 1 : 0;
    }
    log_value = std::log(count / static_cast<double>(attempt_count));
    variance = -std::expm1(log_value) / count;
  }
};

}  // namespace artesian::detail
