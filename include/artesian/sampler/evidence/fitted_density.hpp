#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <boost/math/special_functions/gamma.hpp>

#include <artesian/core/parameters.hpp>
#include <artesian/numerics/regression/triangular_map_fit.hpp>
#include <artesian/numerics/statistics/chi_squared.hpp>
#include <artesian/numerics/statistics/log_sum_exp.hpp>
#include <artesian/numerics/statistics/resampling.hpp>
#include <artesian/numerics/statistics/separated_clusters.hpp>

namespace artesian::detail {

/// A row of standard normal variates for each point that has finite ones.
inline Matrix to_variate_rows(const Parameters& prior, std::span<const Vector> points) {
  std::vector<Vector> rows;
  for (const Vector& point : points) {
    Vector z = prior.to_standard_normal(point);
    if (std::isfinite(squared_norm(z))) rows.push_back(std::move(z));
  }
  return stack_rows(rows, prior.dimension());
}

/// A normalized density that resembles some posterior draws, and that can be sampled. It has a
/// transport map for each separate mode, in the standard normal space of the centred prior. The
/// maps' variates are Gaussian, with a defensive fraction from a t distribution.
class FittedDensity {
 public:
  /// Dependent `points` must be adjacent. With too few, the density is near the centred prior.
  FittedDensity(const Parameters& prior, std::span<const Vector> points)
      : reference_{prior.make_centred_reference()} {
    constexpr Index block_count = 8;
    const Matrix samples = to_variate_rows(reference_, points);
    std::vector<Matrix> clusters;
    if (samples.rows() >= get_min_point_count(prior)) clusters = find_separated_clusters(samples);
    for (Matrix& cluster : clusters) {
      const auto size = static_cast<double>(cluster.rows());
      add_component(TriangularMapFit{std::move(cluster), block_count}.map(), size);
    }
    if (!components_.empty()) return;
    TriangularMap identity;
    for (Index axis = 0; axis < prior.dimension(); ++axis) identity.conditionals.push_back({axis});
    add_component(std::move(identity), 1);
  }

  static Index get_min_point_count(const Parameters& prior) { return 20 + 2 * prior.dimension(); }

  /// The point may lie outside the prior.
  Vector draw(Random& random) const {
    const Component& component = at(
        components_, draw_weighted_index(random, components_, total_weight_, &Component::weight));
    const double variance =
        random.uniform() < heavy_fraction ? degrees / draw_chi_squared(random, degrees) : 1;
    Vector variates(reference_.dimension());
    for (double& x : variates) x = std::sqrt(variance) * random.normal();
    Vector z;
    component.map.to_point(variates, z);
    // Where the transform saturates, the point would not have the density of `z`.
    constexpr double max_rounding_error = 0.1;
    Vector point = reference_.from_standard_normal(z);
    if (!reference_.is_invertible_at(z) &&
        !(squared_distance(reference_.to_standard_normal(point), z) < max_rounding_error))
      point.setConstant(not_a_number);
    return point;
  }

  /// Of the coordinates, as `Parameters::log_prior`.
  double compute_log_density(const Vector& point) const {
    const Vector z = reference_.to_standard_normal(point);
    std::vector<double> terms;
    Vector variates;
    for (const auto& [map, weight, log_scale] : components_) {
      const double log_jacobian = map.to_variates(z, variates) + log_scale;
      const double term = std::log(weight / total_weight_) +
                          compute_variate_log_density(squared_norm(variates)) - log_jacobian;
      terms.push_back(std::isnan(term) ? -infinity : term);
    }
    const double log_density = log_sum_exp(terms) + reference_.log_prior(point) -
                               compute_normal_log_density(squared_norm(z));
    return std::isnan(log_density) ? -infinity : log_density;
  }

 private:
  static constexpr double heavy_fraction = 0.1;
  static constexpr double degrees = 4;  // Of freedom.

  struct Component {
    TriangularMap map;
    double weight;
    double log_scale;  // The constant of the map's log Jacobian.
  };

  void add_component(TriangularMap map, double weight) {
    if (map.is_empty()) return;
    double log_scale = 0;
    for (const TriangularMap::Conditional& conditional : map.conditionals)
      log_scale += std::log(conditional.scale);
    components_.push_back({std::move(map), weight, log_scale});
    total_weight_ += weight;
  }

  double compute_normal_log_density(double squared_radius) const {
    return -(squared_radius + static_cast<double>(reference_.dimension()) * log_two_pi) / 2;
  }

  double compute_variate_log_density(double squared_radius) const {
    const auto dimension = static_cast<double>(reference_.dimension());
    const double heavy =
        log_t_constant_ - (degrees + dimension) / 2 * std::log1p(squared_radius / degrees);
    return log_sum_exp(
        std::array{std::log1p(-heavy_fraction) + compute_normal_log_density(squared_radius),
                   std::log(heavy_fraction) + heavy});
  }

  static double compute_log_t_constant(Index dimension) {
    const double half = static_cast<double>(dimension) / 2;
    return boost::math::lgamma(degrees / 2 + half) - boost::math::lgamma(degrees / 2) -
           half * std::log(degrees * std::numbers::pi);
  }

  Parameters reference_;
  double log_t_constant_ = compute_log_t_constant(reference_.dimension());
  std::vector<Component> components_;
  double total_weight_ = 0;
};

}  // namespace artesian::detail
