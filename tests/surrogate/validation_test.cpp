#include <cmath>

#include <artesian/support/random.hpp>
#include <artesian/surrogate/validation.hpp>

#include "numerics/normal_matrix.hpp"
#include "test_support.hpp"

namespace validation_test {

using art::Index;
using art::Matrix;
using art::Vector;

Matrix draw_normals(Index row_count, Index column_count, Index stream) {
  art::Random random{1, "normals", stream};
  return draw_normal_matrix(row_count, column_count, random);
}

art::Validation validate_errors(const Matrix& errors, const art::ValidationOptions& options = {}) {
  return art::validate(Matrix::Zero(errors.rows(), errors.cols()), errors, options);
}

Matrix compute_second_moment(const art::Validation& validation) {
  Matrix moment = validation.factor * validation.factor.transpose();
  moment.diagonal() += validation.variance;
  return moment;
}

struct Identity {
  static Matrix predict(const Matrix& points) { return points; }
};

TEST_CASE("validation metrics match values computed by hand") {
  const art::TrainingSet runs{Matrix{{1, 7, 7}, {2, 7, 7}, {6, 7, 7}},
                              Matrix{{1, 7, 8}, {3, 7, 8}, {5, 7, 8}}};
  const art::Validation validation = art::validate(Identity{}, runs);
  CHECK(validation.residuals == Matrix{{0, 0, 1}, {1, 0, 1}, {-1, 0, 1}});
  CHECK(validation.rmse.isApprox(Vector{{std::sqrt(2.0 / 3), 0, 1}}));
  CHECK(validation.r_squared.isApprox(Vector{{0.75, 1, 0}}));
  CHECK(validation.factor.cols() == 0);
  CHECK(validation.variance.isApprox(Vector{{2.0 / 3, 0, 1}}));
}

TEST_CASE("a low-rank error is recovered in any units") {
  const Matrix loadings = draw_normals(150, 4, 0);
  Matrix expected = loadings * loadings.transpose();
  expected.diagonal().array() += 0.25;
  const Matrix errors =
      draw_normals(2000, 4, 1) * loadings.transpose() + 0.5 * draw_normals(2000, 150, 2);
  const art::Validation validation = validate_errors(errors);
  CHECK(validation.factor.cols() >= 4);
  CHECK((compute_second_moment(validation) - expected).norm() < 0.07 * expected.norm());
  CHECK(validation.variance.mean() == doctest::Approx(0.25).epsilon(0.03));
  CHECK(compute_second_moment(validation).diagonal().isApprox(validation.rmse.cwiseAbs2()));

  const Vector units = Vector::LinSpaced(150, -20, 20).array().exp();
  const art::Validation scaled = validate_errors(errors * units.asDiagonal());
  CHECK(scaled.variance.cwiseQuotient(units.cwiseAbs2()).isApprox(validation.variance, 1e-6));

  CHECK(validate_errors(errors, {.max_rank = 2}).factor.cols() == 2);
  const art::Validation diagonal = validate_errors(errors, {.max_rank = 0});
  CHECK(diagonal.factor.cols() == 0);
  CHECK(diagonal.variance == validation.rmse.cwiseAbs2());
}

TEST_CASE("no correlation is inferred from few runs") {
  for (const Index runs : {1, 4, 10, 40})
    CHECK(validate_errors(draw_normals(runs, 300, runs)).factor.cols() == 0);
}

TEST_CASE("a shared bias is a factor, and the diagonal stays positive") {
  Matrix errors = Matrix::Constant(30, 20, 2);
  errors.col(3).setZero();
  const art::Validation validation = validate_errors(errors);
  CHECK(compute_second_moment(validation)(0, 1) == doctest::Approx(4).epsilon(1e-3));
  CHECK((validation.variance.array() > 0).count() == 19);
  CHECK(validation.variance[3] == 0);
  CHECK(validate_errors(Matrix::Zero(30, 20)).variance.isZero(0));
}

TEST_CASE("validation rejects invalid input") {
  check_error([] { validate_errors(Matrix(0, 3)); }, "no held-out runs");
  check_error([] { validate_errors(Matrix::Ones(3, 3), {.max_rank = -1}); }, "max_rank is -1");
  check_error(
      [] {
        art::validate(Identity{}, {Matrix::Ones(3, 2), Matrix::Ones(3, 4)});
      },
      "3 x 2", "3 x 4");
  check_error([] { validate_errors(Matrix{{1, art::infinity}}); }, "output 1 of run 0");
}

}  // namespace validation_test
