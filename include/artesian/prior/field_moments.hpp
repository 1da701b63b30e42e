#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <artesian/numerics/spatial/maximin_order.hpp>
#include <artesian/numerics/spatial/vecchia_factor.hpp>
#include <artesian/prior/kriging.hpp>

namespace artesian::detail {

/// Known deviations of a field from its mean, at points in the kernel's frame.
struct KrigingData {
  Matrix points = {};
  Vector deviations = {};
  Vector error_variances = {};
};

/// A Gaussian field at some points, given its conditions.
struct FieldMoments {
  Vector mean_shifts;  ///< The kriged deviations.
  Vector sds;          ///< Zero at a point that coincides with an exact condition.
  /// Of the correlations between the points of positive sd.
  std::shared_ptr<const CovarianceFactor> factor;
};

/// The sd of the kriging error at each point.
inline Vector compute_conditional_sds(const FieldCovariance& covariance, const Matrix& points,
                                      const KrigingData& data) {
  constexpr double min_relative_variance = 2.001 * LocalKriging::relative_nugget;
  Vector sds = covariance.kernel().compute_variances(view_points(points));
  for (double& sd : as_span(sds)) sd = std::sqrt(sd);
  if (data.points.cols() == 0) return sds;
  LocalKriging kriging{covariance, data.points, data.error_variances};
  for (Index i = 0; i < sds.size(); ++i) {
    const double variance = kriging.compute_weights(points.col(i), data.points.cols()).variance;
    sds[i] = variance > min_relative_variance * sds[i] * sds[i] ? std::sqrt(variance) : 0;
  }
  return sds;
}

/// Sequential Gaussian simulation as a linear map: each point is kriged from its nearest neighbours
/// among the conditions and the earlier points. Time and memory are about linear in the points.
inline FieldMoments compute_field_moments(const FieldCovariance& covariance, const Matrix& points,
                                          const KrigingData& data) {
  FieldMoments result{Vector::Zero(points.cols()),
                      compute_conditional_sds(covariance, points, data), nullptr};
  const Index data_count = data.points.cols();
  std::vector<Index> free_points;
  std::vector<Index> fixed_points;
  for (Index i = 0; i < points.cols(); ++i)
    (result.sds[i] > 0 ? free_points : fixed_points).push_back(i);
  std::vector<Index> order = make_maximin_order(
      scale_rows(take_columns(points, free_points), covariance.compute_inverse_ranges(points)));
  std::vector<Index> ordered_points = order;
  for (Index& index : ordered_points) index = at(free_points, index);
  const Matrix ordered = take_columns(points, ordered_points);
  LocalKriging kriging{covariance, data_count > 0 ? join_columns(data.points, ordered) : ordered,
                       data.error_variances};

  SparseRows regressions;
  regressions.reserve(std::ssize(order) * kriging.neighbour_count());
  std::vector<double> innovation_sds;
  // Adds a row for the standardized residual of `point`, if it is free.
  const auto krige = [&](Index point, Index index_limit) {
    const auto [indices, coefficients, variance] =
        kriging.compute_weights(points.col(point), index_limit);
    for (Index k = 0; k < coefficients.size(); ++k) {
      const Index step = at(indices, k) - data_count;
      if (step < 0) {
        result.mean_shifts[point] += coefficients[k] * data.deviations[at(indices, k)];
        continue;
      }
      const Index neighbour = at(ordered_points, step);
      result.mean_shifts[point] += coefficients[k] * result.mean_shifts[neighbour];
      regressions.add_term(at(order, step),
                           coefficients[k] * result.sds[neighbour] / result.sds[point]);
    }
    if (result.sds[point] == 0) return;
    regressions.finish_row();
    innovation_sds.push_back(std::sqrt(variance) / result.sds[point]);
  };
  for (const Index point : fixed_points) krige(point, data_count);
  for (Index step = 0; step < std::ssize(order); ++step)
    krige(at(ordered_points, step), data_count + step);
  result.factor = std::make_shared<VecchiaFactor>(std::move(order), std::move(regressions),
                                                  std::move(innovation_sds));
  return result;
}

}  // namespace artesian::detail
