#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/serial_limits/series_residuals.hpp>
#include <artesian/core/concepts/sampler.hpp>
#include <artesian/numerics/linalg/least_squares.hpp>
#include <artesian/numerics/regression/ridge.hpp>

namespace artesian::detail {

/// The smallest sum of squares that the model attains on one series.
struct LeastSquaresFit {
  double fitted_sum = infinity;
  /// When each of 8 consecutive blocks is fitted without its own rows.
  double validated_sum = infinity;

  /// For the model that is linear about `residuals`, with `slopes` by its parameters.
  static LeastSquaresFit from_linear_model(Matrix residuals, const Matrix& slopes) {
    constexpr Index block_count = 8;
    constexpr double penalty = 1e-9;
    const LeastSquares solver{slopes};
    solver.fit_in_place(residuals);
    LeastSquaresFit fit{squared_norm(residuals), 0};
    const Index size = residuals.rows();
    for (Index block = 0; block < block_count; ++block) {
      const std::vector<Index> inside =
          make_index_range(block * size / block_count, (block + 1) * size / block_count);
      std::vector<Index> outside = make_index_range(0, size);
      outside.erase(outside.begin() + inside.front(), outside.begin() + inside.back() + 1);
      Matrix targets = take_rows(residuals, outside);
      Matrix errors = take_rows(residuals, inside);
      subtract_product(errors, take_rows(solver.q(), inside),
                       fit_ridge_regression(take_rows(solver.q(), outside), targets, penalty));
      fit.validated_sum += squared_norm(errors);
    }
    return fit;
  }

  /// Whether a posterior whose best draw has this sum of squares fits much worse. The validated
  /// minus the fitted sum is about twice what least squares gains by chance.
  bool conflicts_with(double sum_of_squares) const {
    constexpr double min_relative_excess = 0.15;
    constexpr double min_excess_over_chance = 3;
    return sum_of_squares - fitted_sum >
           std::max(min_relative_excess * fitted_sum,
                    min_excess_over_chance * (validated_sum - fitted_sum));
  }

  void serialize(StateArchive& archive) {
    archive("fitted_sum", fitted_sum);
    archive("validated_sum", validated_sum);
  }
};

/// Completes `requests` together, or fails them all if one violates a constraint of the prior.
inline SamplerTask run_within_prior(const Parameters& prior, std::span<Evaluation> requests) {
  const auto is_allowed = [&](const Evaluation& request) {
    return prior.log_prior(request.point) > -infinity;
  };
  if (std::ranges::all_of(requests, is_allowed)) {
    co_yield requests;
  } else {
    for (Evaluation& request : requests) request.failure = "the prior excludes this point";
  }
}

/// Levenberg-Marquardt iterations in the standard normal variates `z` of the model's parameters.
/// The arguments must outlive the task. `result` is unchanged if the first run fails.
inline SamplerTask fit_least_squares(const Target& target, const SeriesResiduals& series, Vector z,
                                     LeastSquaresFit& result) {
  constexpr int max_iteration_count = 30;
  constexpr double difference_step = 0.01;
  constexpr double min_relative_gain = 0.002;
  constexpr double max_variate = 4;
  const Index dimension = target.model_dimension;
  const auto make_request = [&](const Vector& variates) {
    return Evaluation{.point = target.prior.from_standard_normal(variates),
                      .kind = Evaluation::Kind::model_only};
  };
  const auto get_residuals = [&](const Evaluation& run, const Vector& fallback) {
    return run.failure.empty() ? series.compute(run.outputs) : fallback;
  };
  Evaluation current = make_request(z);
  co_yield run_within_prior(target.prior, {&current, 1});
  if (!current.failure.empty()) co_return;
  Vector residuals = series.compute(current.outputs);
  Matrix slopes(residuals.size(), dimension);
  double damping = 0.01;  // Relative to the sum of squares.
  for (int iteration = 0; iteration < max_iteration_count; ++iteration) {
    std::vector<Evaluation> neighbours;
    for (Index k = 0; k < dimension; ++k) {
      Vector shifted = z;
      shifted[k] += difference_step;
      neighbours.push_back(make_request(shifted));
    }
    co_yield run_within_prior(target.prior, neighbours);
    for (Index k = 0; const Evaluation& neighbour : neighbours) {
      Vector difference = get_residuals(neighbour, residuals);
      add_scaled(difference, -1, residuals);
      divide(difference, difference_step);
      assign(slopes.col(k++), difference);
    }
    const double sum = squared_norm(residuals);
    damping /= 4;
    while (damping < 10) {
      Matrix targets = residuals;
      const Matrix step = fit_ridge_regression(slopes, targets, damping * sum);
      Vector proposal = z;
      for (Index k = 0; k < dimension; ++k)
        proposal[k] = std::clamp(z[k] - step(k, 0), -max_variate, max_variate);
      current = make_request(proposal);
      co_yield run_within_prior(target.prior, {&current, 1});
      Vector proposed_residuals = get_residuals(current, residuals);
      if (squared_norm(proposed_residuals) < sum) {
        z = proposal;
        residuals = std::move(proposed_residuals);
        break;
      }
      damping *= 4;
    }
    if (squared_norm(residuals) >= (1 - min_relative_gain) * sum) break;
  }
  // The linear model may reach further than the model itself.
  const LeastSquaresFit linear = LeastSquaresFit::from_linear_model(residuals, slopes);
  result = {squared_norm(residuals),
            squared_norm(residuals) + linear.validated_sum - linear.fitted_sum};
}

}  // namespace artesian::detail
