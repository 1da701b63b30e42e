#include <cmath>
#include <cstddef>
#include <vector>

#include <artesian/numerics/statistics/resampling.hpp>

#include "test_support.hpp"

namespace resampling_test {

using art::detail::resample_indices;

TEST_CASE("systematic resampling takes one index from each stratum, at the offset") {
  const std::vector weights{3.0, 0.0, 5.0};
  CHECK(resample_indices(weights, 4, 0.25) == std::vector<std::size_t>{0, 0, 2, 2});
  CHECK(resample_indices(weights, 4, 0.75) == std::vector<std::size_t>{0, 2, 2, 2});
}

TEST_CASE("an index is drawn in proportion to its weight, and never with a weight of zero") {
  const std::vector weights{0.0, 3.0, 0.0, 5.0, 0.0};
  art::Random random{1, "weighted index"};
  std::vector<double> counts(weights.size());
  for (int i = 0; i < 8000; ++i)
    art::detail::at(counts, art::detail::draw_weighted_index(random, weights, 8)) += 1;
  CHECK(std::abs(counts[1] - 3000) < 200);  // The sd is 43.
  CHECK(counts[1] + counts[3] == 8000);
}

}  // namespace resampling_test
