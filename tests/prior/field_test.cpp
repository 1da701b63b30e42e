#include <cmath>
#include <functional>
#include <numbers>

#include <Eigen/Eigenvalues>

#include <artesian/error_model/kernels/algebra.hpp>
#include <artesian/error_model/kernels/stationary.hpp>
#include <artesian/prior/ensemble_prior.hpp>
#include <artesian/prior/gaussian_field.hpp>

#include "test_support.hpp"

namespace field_test {

using art::Fixed;
using art::Index;
using art::Matrix;
using art::Vector;

using Reference = std::function<double(const Vector& difference)>;

Matrix make_grid(Index side) {
  Matrix points(side * side, 2);
  for (Index i = 0; i < points.rows(); ++i) {
    const Index column = i / side;
    points.row(i) << static_cast<double>(column), static_cast<double>(i % side);
  }
  return points;
}

Matrix tabulate(const Matrix& a, const Matrix& b, const Reference& covariance) {
  Matrix result(a.rows(), b.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < b.rows(); ++j) result(i, j) = covariance(a.row(i) - b.row(j));
  }
  return result;
}

art::Parameters make_parameters(const art::JointPrior auto& prior) {
  art::Parameters parameters;
  parameters.add(prior);
  return parameters;
}

// The mean and covariance of an affine function of standard normal variates.
std::pair<Vector, Matrix> compute_moments(Index dimension,
                                          const std::function<Vector(const Vector&)>& map) {
  const Vector mean = map(Vector::Zero(dimension));
  Matrix factor(mean.size(), dimension);
  for (Index j = 0; j < dimension; ++j) factor.col(j) = map(Vector::Unit(dimension, j)) - mean;
  return {mean, factor * factor.transpose()};
}

std::pair<Vector, Matrix> compute_moments(const art::Parameters& parameters) {
  return compute_moments(parameters.dimension(), [&](const Vector& z) {
    return parameters.values(parameters.from_standard_normal(z));
  });
}

std::pair<Vector, Matrix> compute_moments(const art::ReducedField& field) {
  const art::Parameters parameters = make_parameters(field);
  return compute_moments(parameters.dimension(), [&](const Vector& z) {
    const Vector values = parameters.values(parameters.from_standard_normal(z));
    return field.values({values.data(), values.data() + values.size()});
  });
}

double compute_max_error(const Matrix& a, const Matrix& b) { return (a - b).cwiseAbs().maxCoeff(); }

const art::Matern12 exponential{{.sd = Fixed{2}, .length = Fixed{5}}};
double evaluate_exponential(const Vector& h) { return 4 * std::exp(-h.norm() / 5); }

TEST_CASE("a field has its kernel's covariance") {
  const auto compute_error = [](const art::FixedKernel& kernel, const art::FieldOptions& options,
                                const Reference& expected) {
    return compute_max_error(
        compute_moments(make_parameters(art::GaussianField{kernel, options})).second,
        tabulate(options.points, options.points, expected));
  };
  const Matrix grid = make_grid(20);
  CHECK(compute_error(exponential, {.points = make_grid(10)}, evaluate_exponential) < 1e-4);
  CHECK(compute_error(exponential, {.points = grid}, evaluate_exponential) < 4 * 0.02);
  CHECK(compute_error(art::SquaredExponential{{.sd = Fixed{1}, .length = Fixed{5}}},
                      {.points = grid},
                      [](const Vector& h) { return std::exp(-h.squaredNorm() / 25); }) < 0.05);

  const Reference rotated = [](const Vector& h) {
    const double angle = std::numbers::pi / 6;
    return evaluate_exponential(Vector{{h[0] * std::cos(angle) + h[1] * std::sin(angle),
                                        3 * (h[1] * std::cos(angle) - h[0] * std::sin(angle))}});
  };
  CHECK(compute_error(exponential, {.points = grid, .anisotropy = {30, 3}}, rotated) < 4 * 0.02);
  CHECK(compute_error(exponential, {.points = grid, .anisotropy = {-30, 3}}, rotated) > 1);

  // The nearest neighbours screen a separable kernel least.
  Matrix in_time = grid;
  in_time.col(1) *= 1000;
  CHECK(compute_error(art::Matern12{{.inputs = {"x"}, .sd = Fixed{1}, .length = Fixed{5}}} *
                          art::Matern12{{.inputs = {"time"}, .length = Fixed{3000}}},
                      {.points = in_time, .coordinates = {"x", "time"}}, [](const Vector& h) {
                        return std::exp(-std::abs(h[0]) / 5 - std::abs(h[1]) / 3000);
                      }) < 0.15);
}

TEST_CASE("a conditioned field has the kriging mean and covariance") {
  const Matrix known{{3, 4}, {12.5, 7.5}, {15, 15}};
  const Vector values{{4, -2, 3}};
  for (const auto& [side, tolerance] : {std::pair{9, 1e-4}, {20, 0.1}}) {
    const Matrix grid = make_grid(side);
    const art::Parameters parameters = make_parameters(
        art::GaussianField{exponential,
                           {.points = grid,
                            .mean = 1,
                            .conditions = {{{3, 4}, 4}, {{12.5, 7.5}, -2}, {{15, 15}, 3, 0.5}}}});
    CHECK(parameters.dimension() == grid.rows() - 1);
    Matrix data_covariance = tabulate(known, known, evaluate_exponential);
    data_covariance(2, 2) += 0.25;
    const Matrix cross = tabulate(grid, known, evaluate_exponential);
    const Matrix gain = data_covariance.llt().solve(cross.transpose()).transpose();
    const auto [mean, covariance] = compute_moments(parameters);
    CHECK(compute_max_error(mean, (gain * (values.array() - 1).matrix()).array() + 1) <
          2 * tolerance);
    CHECK(compute_max_error(covariance, tabulate(grid, grid, evaluate_exponential) -
                                            gain * cross.transpose()) < tolerance);
  }
}

TEST_CASE("a bounded logarithmic field has a density that matches its draws") {
  const art::Parameters parameters = make_parameters(art::GaussianField{
      exponential, {.points = make_grid(2), .mean = 1, .logarithmic = true, .bounds = {0.5, 20}}});
  art::Random random{1, "test"};
  for (int i = 0; i < 20; ++i) {
    const Vector point = parameters.draw(random);
    CHECK(parameters.values(point).minCoeff() > 0.5);
    CHECK(parameters.values(point).maxCoeff() < 20);
    // The change of variables, with a Jacobian by central differences.
    const Vector z = parameters.to_standard_normal(point);
    Matrix jacobian(4, 4);
    for (Index j = 0; j < 4; ++j) {
      const Vector step = 1e-5 * Vector::Unit(4, j);
      jacobian.col(j) =
          (parameters.from_standard_normal(z + step) - parameters.from_standard_normal(z - step)) /
          2e-5;
    }
    CHECK(parameters.log_prior(point) ==
          doctest::Approx(-z.squaredNorm() / 2 - 2 * std::log(2 * std::numbers::pi) -
                          std::log(std::abs(jacobian.determinant())))
              .epsilon(1e-5));
    Vector gradient{{1, -2, 3, 0.5}};
    const Vector expected = jacobian.transpose() * gradient;
    parameters.to_standard_normal_gradient(z, point, gradient);
    CHECK(compute_max_error(gradient, expected) < 1e-5);
  }
}

TEST_CASE("a truncated field has the leading eigenvectors, and states the variance that it drops") {
  const Matrix grid = make_grid(15);
  const Eigen::SelfAdjointEigenSolver<Matrix> solver{tabulate(grid, grid, evaluate_exponential)};
  const art::ReducedField field =
      art::GaussianField{exponential, {.name = "k", .points = grid}}.truncate(10);
  const Matrix leading = solver.eigenvectors().rightCols(10);
  CHECK(compute_max_error(
            compute_moments(field).second,
            leading * solver.eigenvalues().tail(10).asDiagonal() * leading.transpose()) < 0.15);
  CHECK(std::abs(field.dropped_variance() -
                 (1 - solver.eigenvalues().tail(10).sum() / solver.eigenvalues().sum())) < 0.01);
  CHECK(make_parameters(field).groups().front().note.starts_with(
      "The 10 parameters of the field 'k' omit"));
}

TEST_CASE("pilot points are kriged") {
  const Matrix grid = make_grid(10);
  const Matrix pilots = 4 * make_grid(3);
  const art::ReducedField field =
      art::GaussianField{exponential, {.points = grid, .mean = 3}}.make_pilot_points(pilots);
  const Matrix cross = tabulate(grid, pilots, evaluate_exponential);
  const Matrix expected =
      cross * tabulate(pilots, pilots, evaluate_exponential).llt().solve(cross.transpose());
  CHECK(compute_max_error(compute_moments(field).second, expected) < 1e-4);
  CHECK(field.dropped_variance() == doctest::Approx(1 - expected.trace() / 400).epsilon(1e-4));
  const std::vector<double> values{1, 2, 3, 4, 5, 6, 7, 8, 9};
  CHECK(field.values(values)[44] == doctest::Approx(5).epsilon(1e-4));
}

TEST_CASE("a factor and an ensemble give their covariances") {
  const Matrix factor{{1, 2}, {0, 0}, {-3, 1}};
  const auto [mean, covariance] =
      compute_moments(art::ReducedField{factor, {.mean = 1, .trend = Vector{{0, 1, 2}}}});
  CHECK(compute_max_error(mean, Vector{{1, 2, 3}}) < 1e-12);
  CHECK(compute_max_error(covariance, factor * factor.transpose()) < 1e-9);

  art::Random random{1, "test"};
  for (const Index parameter_count : {3, 30}) {
    const Matrix members =
        Matrix::NullaryExpr(8, parameter_count, [&] { return random.uniform(); });
    const art::Parameters parameters = make_parameters(art::EnsemblePrior{.members = members});
    const Matrix centred = members.rowwise() - members.colwise().mean();
    CHECK(compute_max_error(compute_moments(parameters).second, centred.transpose() * centred / 7) <
          1e-4);
    const Vector z = Vector::Ones(parameter_count);
    CHECK(compute_max_error(parameters.to_standard_normal(parameters.from_standard_normal(z)), z) <
          1e-6);
  }
}

TEST_CASE("an invalid field names its cause") {
  const Matrix grid = make_grid(3);
  const auto make = [](const art::FieldOptions& options) {
    return [options] { make_parameters(art::GaussianField{exponential, options}); };
  };
  check_error(
      [&] {
        art::GaussianField{art::Matern12{{.sd = Fixed{1}}}, {.name = "k", .points = grid}};
      },
      "field 'k'", "Fixed", "matern12.length");
  check_error(make({}), "number of points");
  check_error(make({.points = grid, .trend = Vector::Zero(2)}), "trend");
  check_error(make({.points = grid, .coordinates = {"x"}}), "2 coordinates");
  check_error(make({.points = grid, .anisotropy = {0, 0}}), "anisotropy.ratio");
  check_error(make({.points = grid, .logarithmic = true, .conditions = {{{0, 0}, -1}}}),
              "condition 1", "positive");
  check_error(make({.points = grid, .conditions = {{{0}, 1}}}), "condition 1",
              "2 finite coordinates");
  check_error(
      [&] {
        art::GaussianField{exponential, {.points = grid}}.truncate(10);
      },
      "from 1 to 9");
  check_error(
      [] {
        make_parameters(art::EnsemblePrior{.members = -Matrix::Ones(5, 2), .logarithmic = true});
      },
      "member 1", "ensemble_1");
}

}  // namespace field_test
