#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/numerics/regression/adam.hpp>
#include <artesian/numerics/statistics/design.hpp>
#include <artesian/support/random.hpp>
#include <artesian/surrogate/gp/likelihood.hpp>

namespace artesian::detail {

/// The `count` runs that lie furthest along a random direction of the kernel's coordinates. They
/// are closer together than a random sample, so their spacing is nearer to that of the design.
inline std::vector<Index> draw_tuning_batch(const Matrix& u, Index count, Random& random) {
  Vector projections = Vector::Zero(u.rows());
  for (Index j = 0; j < u.cols(); ++j) add_scaled(projections, random.normal(), u.col(j));
  std::vector<Index> rows = draw_permutation(u.rows(), random);
  std::stable_sort(rows.begin(), rows.end(),
                   [&](Index a, Index b) { return projections[a] < projections[b]; });
  rows.resize(to_size(std::min(count, u.rows())));
  return rows;
}

/// Maximizes the likelihood by Adam (Kingma and Ba 2015). Each step uses a new batch of runs, so
/// that all runs inform the kernel at the cost of a small one. Batches grow to `max_batch_size` as
/// the learning rate decays.
inline GpHyperparameters tune_kernel(const Matrix& features, const Matrix& targets,
                                     const Vector& remoteness, const Vector& target_weights,
                                     const Vector& initial_inverse_lengths, Index step_count,
                                     Index max_batch_size, Random random) {
  constexpr double log_nugget_increment = 2;  // After a step whose factorization fails.
  constexpr double max_log_inverse_length = 6;
  constexpr double initial_log_remote_nugget = -3;
  const Index input_count = initial_inverse_lengths.size();
  const auto make_constant = [&](double length, double warp, double amplitude, double nugget) {
    return GpHyperparameters::make_constant(input_count, length, warp, amplitude, nugget).values;
  };
  const Vector lower_bounds = make_constant(-14, -0.95, -2, std::log(1e-13));
  const Vector upper_bounds = make_constant(max_log_inverse_length, 0.95, 2, std::log(10));
  const Vector learning_rates = make_constant(0.25, 0.08, 0.03, 0.8);
  // Normal priors limit the warp and the amplitude if there are few runs. A small gradient bias on
  // the inverse lengths retains the inputs whose effect is too weak to show in one batch.
  const Vector prior_precisions = make_constant(0, 4, 25, 0);
  const Vector gradient_bias = make_constant(0.2, 0, 0, 0);
  const Index min_batch_size = std::max(std::min<Index>(max_batch_size, 300), 3 * input_count + 10);
  const auto batch_growth =
      static_cast<double>(std::max<Index>(max_batch_size - min_batch_size, 0));

  GpHyperparameters point{make_constant(0, 0, 0, -8)};
  point.log_remote_nugget() = initial_log_remote_nugget;
  const Vector log_inverse_lengths = initial_inverse_lengths.array().log();
  std::copy_n(log_inverse_lengths.data(), input_count, point.values.data());
  GpHyperparameters gradient = point;
  Adam<double> adam{point.values.size()};
  GpLikelihood likelihood;
  for (Index step = 0; step < step_count; ++step) {
    const double progress = static_cast<double>(step) / static_cast<double>(step_count);
    const std::vector<Index> rows = draw_tuning_batch(
        point.make_kernel().compute_coordinates(features),
        min_batch_size + static_cast<Index>(batch_growth * std::pow(progress, 4)), random);
    Vector batch_remoteness(std::ssize(rows));
    for (Index i = 0; const Index row : rows) batch_remoteness[i++] = remoteness[row];
    if (!likelihood.compute_gradient(point, take_rows(features, rows), take_rows(targets, rows),
                                     batch_remoteness, target_weights, gradient)) {
      point.log_nugget() += log_nugget_increment;
      point.log_remote_nugget() = std::max(point.log_remote_nugget(), point.log_nugget());
      continue;
    }
    Vector& direction = gradient.values;
    for (Index k = 0; k < direction.size(); ++k) {
      direction[k] = (direction[k] + gradient_bias[k]) / static_cast<double>(rows.size()) -
                     prior_precisions[k] * point.values[k] / static_cast<double>(features.rows());
    }
    // The divisors are Adam's bias correction.
    const auto time = static_cast<double>(step + 1);
    adam.precondition(direction.data(), 0.3 / (1 - std::pow(0.7, time)),
                      0.15 / (1 - std::pow(0.85, time)));
    const double decay = std::min(1.0, 2 * (1 - progress));
    for (Index k = 0; k < direction.size(); ++k) {
      point.values[k] = std::clamp(point.values[k] + decay * learning_rates[k] * direction[k],
                                   lower_bounds[k], upper_bounds[k]);
    }
    point.log_remote_nugget() = std::max(point.log_remote_nugget(), point.log_nugget());
  }
  return point;
}

/// Zeroes the inverse lengths and warps whose effect on the kernel is small beside the nugget.
/// Prediction time is proportional to the number that remain.
inline GpKernel prune_kernel(GpKernel kernel, double nugget) {
  constexpr double min_relative_inverse_length = 0.05;
  constexpr double min_relative_warp = 0.45;
  // An input's linear effect belongs to the trend, so it acts only through products with others.
  const double extent = std::min(squared_norm(kernel.inverse_lengths), 1.0);
  const double resolution = std::sqrt(std::min(nugget / extent, extent));
  for (Index j = 0; j < kernel.input_count(); ++j) {
    double& inverse_length = kernel.inverse_lengths[j];
    double& warp = kernel.warp_coefficients[j];
    if (inverse_length < min_relative_inverse_length * resolution) inverse_length = 0;
    if (inverse_length * std::abs(warp) < min_relative_warp * resolution) warp = 0;
  }
  return kernel;
}

}  // namespace artesian::detail
