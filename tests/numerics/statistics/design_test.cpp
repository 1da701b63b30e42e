#include <cmath>
#include <set>

#include <artesian/numerics/statistics/design.hpp>

#include "test_support.hpp"

namespace design_test {

using art::Index;
using art::Matrix;

// The number of cells of a grid on columns `a` and `b` that contain a point.
Index count_occupied_cells(const Matrix& points, Index a, Index cells_a, Index b = 0,
                           Index cells_b = 1) {
  const auto get_cell_index = [](double x, Index cells) {
    return static_cast<Index>(x * static_cast<double>(cells));
  };
  std::set<Index> occupied_cells;
  for (const auto point : points.rowwise())
    occupied_cells.insert(get_cell_index(point[a], cells_a) * cells_b +
                          get_cell_index(point[b], cells_b));
  return std::ssize(occupied_cells);
}

TEST_CASE("a Latin hypercube fills every stratum, with independent columns") {
  const Matrix points = art::latin_hypercube(1000, 5, 1);
  for (Index j = 0; j < 5; ++j) CHECK(count_occupied_cells(points, j, 1000) == 1000);
  CHECK(points.minCoeff() > 0);
  CHECK(points.maxCoeff() < 1);
  CHECK(points.col(0).dot(points.col(1)) / 1000 == doctest::Approx(0.25).epsilon(0.01));
  CHECK(points == art::latin_hypercube(1000, 5, 1));
  CHECK(points != art::latin_hypercube(1000, 5, 2));
}

TEST_CASE("scrambled Sobol points are a net, in any aligned block") {
  const art::Sobol sobol{50, 3};
  for (const Index first : {Index{0}, Index{1024}, art::Sobol::max_points - 1024}) {
    const Matrix points = sobol.points(first, 1024);
    for (Index j = 0; j < 50; ++j) CHECK(count_occupied_cells(points, j, 1024) == 1024);
    for (Index cells = 1; cells <= 1024; cells *= 2)
      CHECK(count_occupied_cells(points, 0, cells, 1, 1024 / cells) == 1024);
    CHECK(points.minCoeff() > 0);
    CHECK(points.maxCoeff() < 1);
  }
  CHECK(sobol.points(37, 5) == art::sobol_design(42, 50, 3).bottomRows(5));
}

TEST_CASE("Sobol points integrate far better than random ones") {
  // Random points would have an error of 1e-2.
  for (const std::uint64_t seed : {1U, 2U, 3U}) {
    const Matrix points = art::sobol_design(4096, 5, seed);
    CHECK(std::abs((points.array() + 0.5).rowwise().prod().mean() - 1) < 5e-4);
  }
}

TEST_CASE("each Sobol point is uniform over seeds") {
  Matrix first_points(2000, 2);
  for (Index seed = 0; seed < 2000; ++seed)
    first_points.row(seed) = art::sobol_design(1, 2, static_cast<std::uint64_t>(seed));
  CHECK(count_occupied_cells(first_points, 0, 10, 1, 10) == 100);
  CHECK(std::abs(first_points.mean() - 0.5) < 0.015);
}

TEST_CASE("designs reject invalid sizes") {
  CHECK(art::latin_hypercube(0, 3, 1).rows() == 0);
  check_error([] { art::latin_hypercube(-1, 3, 1); }, "runs is -1");
  check_error([] { art::latin_hypercube(5, 0, 1); }, "dimensions is 0");
  check_error([] { art::latin_hypercube(Index{1} << 60, 100, 1); }, "at most 1e9");
  check_error([] { art::sobol_design(5, 4000, 1); }, "4000", "3667");
  check_error([] { art::Sobol{2, 1}.points(-1, 1); }, "Sobol point is -1");
}

}  // namespace design_test
