#include <artesian/core/transform.hpp>

#include "test_support.hpp"

namespace transform_test {

TEST_CASE("a transform has the value and slope of its formula, and rejects a negative power") {
  Eigen::ArrayXd values = Eigen::ArrayXd::Constant(1, 4);
  Eigen::ArrayXd slopes;
  art::Transform{.power = 0.5}.apply(values, slopes);
  CHECK(values[0] == doctest::Approx(3));
  CHECK(slopes[0] == doctest::Approx(0.5));
  check_error([&] { art::Transform{.power = -0.5}.apply(values, slopes); }, "power", "-0.5");
}

}  // namespace transform_test
