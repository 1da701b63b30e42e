#include <cmath>
#include <vector>

#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/support/random.hpp>

#include "test_support.hpp"

namespace quantiles_test {

using art::detail::compute_quantile;
using art::detail::QuantileInterpolation;
using art::detail::WeightedQuantiles;

TEST_CASE("a quantile interpolates between order statistics, except from minus infinity") {
  const std::vector sorted{-art::infinity, -4.0, 0.0, 2.0, 10.0};
  CHECK(compute_quantile(sorted, 0.125) == -art::infinity);
  CHECK(compute_quantile(sorted, 0.25) == -4);
  CHECK(compute_quantile(sorted, 0.875) == 6);
  CHECK(compute_quantile(sorted, 1) == 10);
}

TEST_CASE("a predictive interval from 79 samples covers 95 %, and the sample quantiles do not") {
  constexpr int repeat_count = 2000;
  art::Random random{1, "predictive quantiles"};
  std::vector<double> samples(79);
  const auto compute_coverage = [&](auto compute) {
    double sum = 0;  // The length of an interval is its coverage of a uniform variate.
    for (int repeat = 0; repeat < repeat_count; ++repeat) {
      for (double& x : samples) x = random.uniform();
      art::detail::sort_values(samples);
      sum += compute(samples, 0.975) - compute(samples, 0.025);
    }
    return sum / repeat_count;
  };
  CHECK(std::abs(compute_coverage(art::detail::compute_predictive_quantile) - 0.95) < 0.002);
  CHECK(compute_coverage(compute_quantile) < 0.93);
}

TEST_CASE("weighted quantiles follow the chosen interpolation") {
  const std::vector values{4.0, 0.0, 2.0};
  const std::vector weights{2.0, 1.0, 1.0};
  const WeightedQuantiles midpoint{values, weights, QuantileInterpolation::midpoint};
  CHECK((midpoint(0) == 0 && midpoint(0.25) == 1 && midpoint(0.75) == 4 && midpoint(1) == 4));
  const WeightedQuantiles cumulative{values, weights, QuantileInterpolation::cumulative};
  CHECK((cumulative(0.25) == 0 && cumulative(0.75) == 3 && cumulative(1) == 4));
}

}  // namespace quantiles_test
