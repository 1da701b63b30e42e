#include <cmath>

#include <artesian/numerics/regression/network_training.hpp>

#include "numerics/normal_matrix.hpp"
#include "test_support.hpp"

namespace network_test {

TEST_CASE("a network learns a smooth function and its gradient") {
  art::Random random{1, "network"};
  const art::Matrix inputs = draw_normal_matrix(2000, 3, random);
  art::Matrix targets(inputs.rows(), 2);
  targets.col(0) = inputs.col(0).array().sin() * inputs.col(1).array();
  targets.col(1) = 100 + 30 * inputs.col(2).array();
  const auto network =
      art::detail::NetworkTraining{inputs, targets, art::Vector::Ones(inputs.rows())}.run(2000);

  const art::Vector x{{0.4, -0.7, 0.2}};
  art::detail::Network::Pass pass;
  const art::Vector outputs = network.predict(x, pass);
  CHECK(std::abs(outputs[0] - std::sin(x[0]) * x[1]) < 0.03);
  CHECK(std::abs(outputs[1] - 106) < 0.03);
  const art::Vector gradient = network.compute_gradient(art::Vector{{1, 0.1}}, pass);
  CHECK((gradient - art::Vector{{std::cos(x[0]) * x[1], std::sin(x[0]), 3}}).norm() < 0.1);
}

}  // namespace network_test
