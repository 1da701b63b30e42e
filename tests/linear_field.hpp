#pragma once

#include <cmath>

#include <Eigen/Cholesky>

#include <artesian/artesian.hpp>

#include "test_support.hpp"

namespace linear_field {

using art::Fixed;
using art::Index;
using art::Matrix;
using art::Vector;

inline constexpr double noise_sd = 0.1;

// Local averages of a field on a line. Every fourth row is held out.
struct LinearProblem {
  Matrix prior_covariance;
  Matrix jacobian;
  Vector locations;
  Vector data;
  art::Parameters parameters;
  art::Observations table;

  LinearProblem(Index dimension, Index row_count, double error_sd = 0, double stated_sd = noise_sd)
      : prior_covariance(dimension, dimension),
        jacobian(row_count, dimension),
        locations(row_count) {
    const Vector points = Vector::LinSpaced(dimension, 0, 1);
    art::Random random{5, "linear problem"};
    for (Index j = 0; j < dimension; ++j)
      prior_covariance.col(j) = (-(points.array() - points[j]).abs() / 0.3).exp();
    for (Index i = 0; i < row_count; ++i) {
      locations[i] = random.uniform();
      jacobian.row(i) =
          (-((points.array() - locations[i]) / 0.3).square()).exp().matrix().normalized();
    }
    parameters.add(art::GaussianField{art::Matern12{{.sd = Fixed{1}, .length = Fixed{0.3}}},
                                      {.points = points}});
    const Vector z = Vector::NullaryExpr(row_count, [&] { return random.normal(); });
    data =
        jacobian * parameters.draw(random) + compute_error_covariance(error_sd).llt().matrixL() * z;
    for (Index i = 0; i < row_count; ++i)
      table.add({.value = data[i],
                 .sd = stated_sd,
                 .held_out = i % 4 == 0,
                 .covariates = {{"x", locations[i]}}});
  }

  Matrix compute_error_covariance(double error_sd) const {
    Matrix covariance(locations.size(), locations.size());
    for (Index j = 0; j < locations.size(); ++j)
      covariance.col(j) =
          error_sd * error_sd * (-(locations.array() - locations[j]).abs() / 0.1).exp();
    covariance.diagonal().array() += noise_sd * noise_sd;
    return covariance;
  }

  auto model() const {
    return [this](std::span<const double> theta, std::span<double> outputs) {
      Eigen::Map<Vector>{outputs.data(), jacobian.rows()} =
          jacobian * Eigen::Map<const Vector>{theta.data(), jacobian.cols()};
    };
  }
};

}  // namespace linear_field
