#include <cmath>

#include <Eigen/LU>

#include <artesian/numerics/regression/triangular_map_fit.hpp>

#include "numerics/normal_matrix.hpp"
#include "test_support.hpp"

namespace triangular_map_test {

using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::TriangularMap;
using doctest::Approx;

/// Column 2 is standard normal; column 0 is a parabola of it, and column 1 a funnel.
Matrix draw_curved_samples(Index count, art::Random& random) {
  Matrix samples = draw_normal_matrix(count, 3, random);
  for (Index i = 0; i < count; ++i) {
    samples(i, 0) = 0.1 * samples(i, 0) + samples(i, 2) * samples(i, 2);
    samples(i, 1) *= std::exp(samples(i, 2));
  }
  return samples;
}

TEST_CASE("a fitted map straightens a parabola and a funnel, and is inverted exactly") {
  art::Random random{1, "triangular map test"};
  const TriangularMap map =
      art::detail::TriangularMapFit{draw_curved_samples(2000, random), 8}.map();
  REQUIRE(map.is_nonlinear());
  const Matrix points = draw_curved_samples(2000, random);
  Vector squared_radii(points.rows());
  Vector variates;
  Vector restored;
  for (Index i = 0; i < points.rows(); ++i) {
    const Vector point = points.row(i);
    const double log_jacobian = map.to_variates(point, variates);
    squared_radii[i] = variates.squaredNorm();
    CHECK(map.to_point(variates, restored) == Approx(log_jacobian));
    CHECK((restored - point).norm() < 1e-9);
  }
  // Those of χ² with 3 degrees of freedom. A linear map gives a mean square of over 50.
  CHECK(squared_radii.mean() == Approx(3).epsilon(0.07));
  CHECK(squared_radii.squaredNorm() / 2000 == Approx(15).epsilon(0.15));

  // The Jacobian, up to its constant, against finite differences.
  const auto compute_jacobian_error = [&](const Vector& point) {
    constexpr double step = 1e-7;
    const double log_jacobian = map.to_variates(point, variates);
    Eigen::Matrix3d derivatives;
    for (Index j = 0; j < 3; ++j) {
      map.to_point(variates + step * Vector::Unit(3, j), restored);
      derivatives.col(j) = (restored - point) / step;
    }
    return log_jacobian - std::log(std::abs(derivatives.determinant()));
  };
  CHECK(compute_jacobian_error(Vector{{1, 2, 1}}) ==
        Approx(compute_jacobian_error(Vector{{2, 0.1, -1.5}})));
}

TEST_CASE("correlated Gaussian samples give a linear map, and a constant column none") {
  art::Random random{2, "triangular map test"};
  Matrix samples = draw_normal_matrix(1000, 6, random);
  samples.col(1) += 3 * samples.col(0);
  CHECK(!art::detail::TriangularMapFit{samples, 8}.map().is_nonlinear());
  samples.col(4).setZero();
  CHECK(art::detail::TriangularMapFit{samples, 8}.map().is_empty());
}

TEST_CASE("sparse regression drops a feature that only one block of rows supports") {
  art::Random random{3, "triangular map test"};
  Matrix data = draw_normal_matrix(800, 5, random);
  data.col(0).setOnes();
  data.col(4) = 0.1 * data.col(4) + 2 * data.col(1);
  data.col(4).head(100) += data.col(2).head(100);
  const Vector coefficients = art::detail::SparseRegression{data, 8}.fit(3);
  CHECK(coefficients[1] == Approx(2).epsilon(0.03));
  CHECK((coefficients[2] == 0 && coefficients[3] == 0));
}

}  // namespace triangular_map_test
