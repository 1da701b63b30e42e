#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include <artesian/calibration/surrogate/error_bound.hpp>
#include <artesian/support/random.hpp>

#include "test_support.hpp"

namespace error_bound_test {

using art::Index;
using art::Vector;

/// For a surrogate whose posterior is a standard normal in 20 dimensions.
art::detail::ErrorBound estimate_bound(const std::function<double(const Vector&)>& difference,
                                       Index count, std::uint64_t seed = 1) {
  art::Random random{seed, "error bound"};
  art::Matrix draws(2000, 20);
  for (double& x : art::detail::as_span(draws)) x = random.normal();
  std::vector<art::detail::LogRatio> ratios;
  for (Index i = 0; i < count; ++i) ratios.push_back({draws.row(i), difference(draws.row(i))});
  return art::detail::ErrorBoundEstimator{draws}.estimate(ratios, true);
}

TEST_CASE("the bound covers a shifted mean and a wider sd") {
  for (const Index count : {32, 400}) {
    for (const double shift : {0.1, 0.4}) {
      int miss_count = 0;
      for (std::uint64_t seed = 1; seed <= 100; ++seed) {
        const auto bound =
            estimate_bound([&](const Vector& x) { return shift * x[3]; }, count, seed);
        miss_count += bound.mean_error < shift ? 1 : 0;
        CHECK(bound.mean_error < 2.5 * shift);
        CHECK(bound.is_acceptable() == (shift < 0.25));
      }
      CHECK(miss_count <= 12);  // 7 are expected at 32 comparisons.
    }
  }
  constexpr double sd = 1.3;
  const auto bound =
      estimate_bound([](const Vector& x) { return x[0] * x[0] * (1 - 1 / (sd * sd)) / 2; }, 400);
  CHECK(bound.sd_error >= sd - 1);
}

TEST_CASE("an error that moves no marginal passes only a large check") {
  const auto ripple = [](const Vector& x) { return 0.7 * std::sin(20 * x.sum()); };
  CHECK(!estimate_bound(ripple, 32).is_acceptable());
  CHECK(estimate_bound(ripple, 400).is_acceptable());
}

TEST_CASE("draws at which the model fails count against the bound") {
  const auto truncation = [](const Vector& x) { return x[0] > 1 ? -art::infinity : 0; };
  CHECK(estimate_bound(truncation, 64).mean_error >= 0.288);  // φ(1) / Φ(1).
}

}  // namespace error_bound_test
