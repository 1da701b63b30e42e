#include <cmath>

#include <artesian/numerics/regression/quadratic.hpp>

#include "numerics/normal_matrix.hpp"
#include "test_support.hpp"

namespace quadratic_test {

using art::Index;
using art::Matrix;
using art::Vector;

Vector evaluate_expected(const Vector& x) {
  return Vector{{1 + 2 * x[0] - 3 * x[1] * x[1] + 0.5 * x[0] * x[2], -4 + x[2] + x[1] * x[2]}};
}

// The gradient of weights · evaluate_expected(x).
Vector differentiate_expected(const Vector& x, const Vector& weights) {
  return weights[0] * Vector{{2 + 0.5 * x[2], -6 * x[1], 0.5 * x[0]}} +
         weights[1] * Vector{{0, x[2], 1 + x[1]}};
}

TEST_CASE("a quadratic regression recovers a known quadratic and its gradient") {
  art::Random random{1, "quadratic"};
  Matrix points = draw_normal_matrix(400, 3, random);
  points.col(0) = 5 + 3 * points.col(0).array();  // Exercises the standardization.
  points.col(2) *= 0.2;
  Matrix targets(points.rows(), 2);
  for (Index i = 0; i < points.rows(); ++i) targets.row(i) = evaluate_expected(points.row(i));
  const art::detail::Quadratic quadratic{points, targets};

  // The ridge penalty biases the coefficients by about 0.01 / 400.
  CHECK(targets.cwiseAbs().maxCoeff() < 1e-3);
  CHECK(quadratic.error() < 1e-3);
  const Vector weights{{0.7, -2}};
  for (const Vector& x : {Vector{{5, 0, 0}}, Vector{{-1, 1.5, 0.3}}, Vector{{9, -2, -0.4}}}) {
    CHECK((quadratic(x) - evaluate_expected(x)).norm() < 1e-3);
    Vector gradient = Vector::Ones(3);
    quadratic.add_gradient(x, weights, gradient);
    CHECK((gradient - Vector::Ones(3) - differentiate_expected(x, weights)).norm() < 1e-3);
  }
  CHECK(quadratic(Vector{{5, 1, 0.1, 99}}) == quadratic(Vector{{5, 1, 0.1}}));
}

TEST_CASE("a quadratic regression of pure noise has the error of the noise") {
  art::Random random{1, "noise"};
  const Matrix points = draw_normal_matrix(2000, 4, random);
  Matrix targets = draw_normal_matrix(2000, 1, random);
  const art::detail::Quadratic quadratic{points, targets};
  CHECK(std::abs(quadratic.error() - 1) < 0.1);
  CHECK(std::abs(quadratic(Vector::Ones(4))[0]) < 0.3);
}

}  // namespace quadratic_test
