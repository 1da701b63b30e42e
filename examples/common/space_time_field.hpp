#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <Eigen/Cholesky>

#include <artesian/error_model/gp_error.hpp>

namespace example {

/// Observations at scattered locations and times, whose errors are the sum of a space-time GP, a GP
/// of the model's state, and noise. The tests and the benchmarks share it.
struct SpaceTimeField {
  using Index = artesian::Index;
  static constexpr double noise_sd = 0.1;

  /// The model's coefficients, and then the sd and the length of each kernel.
  artesian::Vector truth{{1, 0.5, 0.3, 0.3, 0.3, 1.5}};
  artesian::Parameters parameters{{"slope", artesian::Normal{0, 2}},
                                  {"amplitude", artesian::Normal{0, 2}}};
  artesian::Matrix points;  ///< A row of x, y, t and season for each observation.
  artesian::Observations table;

  /// The last `held_out_count` rows are held out. Beyond 3,000 rows the errors are noise alone,
  /// since drawing them takes cubic time.
  SpaceTimeField(Index fitted_count, Index held_out_count, std::uint64_t seed)
      : points(fitted_count + held_out_count, 4) {
    artesian::Random random{seed, "space-time field"};
    for (double& coordinate : points.reshaped()) coordinate = random.uniform();
    for (Index i = 0; i < points.rows(); ++i) points(i, 3) = std::sin(63 * points(i, 2));
    artesian::Vector errors(points.rows());
    for (double& z : errors) z = random.normal();
    const artesian::Vector outputs = simulate(truth);
    if (points.rows() <= 3000) {
      errors = compute_covariance(truth, outputs).llt().matrixL() * errors;
    } else {
      errors *= noise_sd;
    }
    for (Index i = 0; i < points.rows(); ++i) {
      table.add({.value = outputs[i] + errors[i],
                 .sd = noise_sd,
                 .held_out = i >= fitted_count,
                 .covariates = {{"x", points(i, 0)},
                                {"y", points(i, 1)},
                                {"t", points(i, 2)},
                                {"season", points(i, 3)}}});
    }
  }

  artesian::Vector simulate(const artesian::Vector& values) const {
    artesian::Vector outputs(points.rows());
    for (Index i = 0; i < points.rows(); ++i)
      outputs[i] =
          values[0] * (points(i, 0) + points(i, 1)) + values[1] * std::sin(40 * points(i, 2));
    return outputs;
  }

  static auto make_error_model(artesian::Solver solver) {
    return artesian::GpError{
        artesian::Matern32{{.inputs = {{"x", 1}, {"y", 1}, {"t", 0.2}}}} +
            artesian::SquaredExponential{{.inputs = {{artesian::simulated, 1}, {"season", 1}}}},
        {.solver = solver}};
  }

  /// The lower triangle for all rows, with the noise, from the kernels' formulas.
  artesian::Matrix compute_covariance(const artesian::Vector& values,
                                      const artesian::Vector& outputs) const {
    artesian::Matrix covariance(points.rows(), points.rows());
    for (Index j = 0; j < points.rows(); ++j) {
      const Index count = points.rows() - j;
      const auto square_differences = [&](const double* x) -> Eigen::ArrayXd {
        return (Eigen::Map<const Eigen::ArrayXd>{x, count} - *x).square();
      };
      const Eigen::ArrayXd s =
          (3 * (square_differences(&points(j, 0)) + square_differences(&points(j, 1)) +
                25 * square_differences(&points(j, 2))))
              .sqrt() /
          values[3];
      const Eigen::ArrayXd squared_distances =
          square_differences(&outputs[j]) + square_differences(&points(j, 3));
      covariance.col(j).tail(count) =
          values[2] * values[2] * (1 + s) * (-s).exp() +
          values[4] * values[4] * (squared_distances / (-values[5] * values[5])).exp();
      covariance(j, j) += noise_sd * noise_sd;
    }
    return covariance;
  }
};

}  // namespace example
