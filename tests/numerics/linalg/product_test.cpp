#include <algorithm>
#include <cmath>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/regression/ridge.hpp>

#include "numerics/normal_matrix.hpp"
#include "test_support.hpp"

namespace product_test {

using art::Index;
using art::Matrix;

// The largest difference between `product` and aᵀb by a triple loop.
double compute_max_error(const Matrix& product, const Matrix& a, const Matrix& b) {
  double max_error = 0;
  for (Index i = 0; i < a.cols(); ++i) {
    for (Index j = 0; j < b.cols(); ++j) {
      double expected = 0;
      for (Index k = 0; k < a.rows(); ++k) expected += a(k, i) * b(k, j);
      max_error = std::max(max_error, std::abs(product(i, j) - expected));
    }
  }
  return max_error;
}

TEST_CASE("products of any shape equal those of a triple loop") {
  art::Random random{1, "products"};
  for (int round = 0; round < 40; ++round) {
    const Index depth = random.index(300);
    const Matrix a = draw_normal_matrix(depth, random.index(60), random);
    const Matrix b = draw_normal_matrix(depth, random.index(20), random);
    const Matrix a_transposed = a.transpose();
    const Matrix b_transposed = b.transpose();
    CHECK(compute_max_error(art::detail::multiply_transposed(a, b), a, b) < 1e-11);
    CHECK(compute_max_error(art::detail::multiply_tn(a, b), a, b) < 1e-11);
    CHECK(compute_max_error(art::detail::multiply_nn(a_transposed, b), a, b) < 1e-11);
    CHECK(compute_max_error(art::detail::multiply_nt(a_transposed, b_transposed), a, b) < 1e-11);
  }
}

}  // namespace product_test
