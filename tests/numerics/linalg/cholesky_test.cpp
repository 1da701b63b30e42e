#include <cmath>

#include <Eigen/Cholesky>

#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/numerics/linalg/low_rank.hpp>
#include <artesian/support/random.hpp>

#include "test_support.hpp"

namespace cholesky_test {

using art::Index;
using art::Matrix;
using art::Vector;
using doctest::Approx;

Matrix make_random_matrix(Index row_count, Index column_count, art::Random& random) {
  Matrix result(row_count, column_count);
  for (double& x : result.reshaped()) x = random.normal();
  return result;
}

TEST_CASE("the Cholesky factor equals Eigen's, full or banded, at any size") {
  art::Random random{1, "test"};
  art::detail::Cholesky cholesky;
  for (const Index size : {97, 1, 2, 7, 8, 23, 24, 25, 48, 130}) {
    for (const Index bandwidth : {size, Index{30}, Index{3}}) {
      Matrix root = make_random_matrix(size, size, random) / std::sqrt(size);
      for (Index j = 0; j < size; ++j) {
        for (Index i = 0; i < size; ++i) root(i, j) *= j <= i && i - j < bandwidth ? 1 : 0;
      }
      const Matrix matrix = root * root.transpose() + Matrix::Identity(size, size);
      const Matrix lower = matrix.llt().matrixL();
      REQUIRE(cholesky.factor(matrix));
      CHECK((cholesky.lower() - lower).norm() < 1e-12);
      CHECK(cholesky.log_determinant() ==
            Approx(2 * lower.diagonal().array().log().sum()).epsilon(1e-12));
      for (const Index column_count : {1, 30}) {
        const Matrix right_hand_side = make_random_matrix(size, column_count, random);
        Matrix solved = right_hand_side;
        cholesky.solve(solved);
        CHECK((lower * solved - right_hand_side).norm() < 1e-11);
        CHECK((cholesky.multiply(solved.col(0)) - right_hand_side.col(0)).norm() < 1e-11);
      }
    }
  }
  CHECK_FALSE(cholesky.factor(Matrix{{1, 2}, {2, 1}}));
  CHECK_FALSE(cholesky.factor(Matrix{{1, 0}, {art::not_a_number, 1}}));
}

TEST_CASE("a low-rank update gives the deviance and the inverse of the full covariance") {
  art::Random random{1, "test"};
  const Vector variances = Vector::LinSpaced(9, 0.5, 2);
  const Matrix factor = make_random_matrix(9, 3, random);
  const Matrix residuals = make_random_matrix(9, 4, random);
  const Matrix diagonal_inverse = variances.cwiseInverse().asDiagonal();
  const Eigen::LLT<Matrix> full{Matrix{variances.asDiagonal()} + factor * factor.transpose()};
  const Matrix inverse = full.solve(Matrix::Identity(9, 9));

  art::detail::LowRankUpdate update;
  const Matrix solved_factor = diagonal_inverse * factor;
  REQUIRE(update.factor(Matrix::Identity(3, 3) + factor.transpose() * solved_factor));
  const Matrix woodbury_factor = update.compute_woodbury_factor(solved_factor);
  CHECK((diagonal_inverse - woodbury_factor * woodbury_factor.transpose() - inverse).norm() <
        1e-12);

  const double log_determinant_change =
      2 * full.matrixLLT().diagonal().array().log().sum() - variances.array().log().sum();
  const double quadratic_change =
      residuals.cwiseProduct((inverse - diagonal_inverse) * residuals).sum();
  Matrix projections = solved_factor.transpose() * residuals;
  CHECK(update.compute_deviance_change(projections) ==
        Approx(4 * log_determinant_change + quadratic_change).epsilon(1e-12));
}

}  // namespace cholesky_test
