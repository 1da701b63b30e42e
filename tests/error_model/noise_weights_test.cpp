#include <cmath>

#include <artesian/error_model/noise_weights.hpp>
#include <artesian/support/random.hpp>

#include "test_support.hpp"

namespace noise_weights_test {

using art::Index;

TEST_CASE("noise weights follow their formula for constant, varying and repeated variances") {
  art::Random random{1, "noise weights"};
  art::detail::NoiseWeights noise;
  art::Vector variances = art::Vector::Constant(2500, 0.3);
  for (const Index changed_index : {2499, 1024, -1, 1023, 0}) {
    if (changed_index >= 0) variances[changed_index] = random.uniform(0.1, 10);
    noise.update(variances);
    double log_determinant = 0;
    double max_error = 0;
    for (Index i = 0; i < variances.size(); ++i) {
      log_determinant += std::log(variances[i]);
      max_error = std::max(max_error, std::abs(noise.weights()[i] * std::sqrt(variances[i]) - 1));
    }
    CHECK(max_error < 1e-14);
    CHECK(std::abs(noise.log_determinant() - log_determinant) < 1e-9);
  }
}

}  // namespace noise_weights_test
