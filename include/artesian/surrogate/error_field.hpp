#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <artesian/surrogate/point_set.hpp>

namespace artesian::detail {

/// The squared error of an emulator as a function of its inputs, from its errors at some runs.
///
/// The error is proportional to the squared spacing of the runs, as for a smooth function, so it
/// grows without bound away from them. The coefficient is a geometric mean over the nearby runs.
class ErrorField {
 public:
  struct Estimate {
    double squared_error;
    double squared_spacing;  ///< A soft minimum of the squared distances to the runs.
  };

  /// It needs at least three `runs`. The `squared_errors` must be positive, and out of sample.
  ErrorField(PointSet runs, const Vector& squared_errors)
      : runs_{std::move(runs)},
        squared_radii_(runs_.size()),
        log_coefficients_(runs_.size()),
        predictions_(runs_.size()) {
    for (Index i = 0; i < size(); ++i) {
      Vector distances = runs_.compute_squared_distances_from(i);
      std::nth_element(distances.data(), distances.data() + 1, distances.data() + size());
      squared_radii_[i] = std::max(distances[1] / 2, min_squared_radius);
    }
    for (Index i = 0; i < size(); ++i) {
      const double spacing =
          to_squared_spacing(compute_weights(runs_.compute_squared_distances_from(i)));
      log_coefficients_[i] = std::log(squared_errors[i] / (spacing * spacing));
    }
    // A geometric mean is below the arithmetic one. The limit keeps one outlier from setting this.
    constexpr double max_ratio = 20;
    double mean_ratio = 0;
    for (Index i = 0; i < size(); ++i) {
      predictions_[i] = interpolate(runs_.compute_squared_distances_from(i)).squared_error;
      mean_ratio +=
          std::min(squared_errors[i] / predictions_[i], max_ratio) / static_cast<double>(size());
    }
    shift(log_coefficients_, std::log(mean_ratio));
    scale(predictions_, mean_ratio);
  }

  Index size() const { return runs_.size(); }
  const PointSet& runs() const { return runs_; }
  const InputMetric& metric() const { return runs_.metric(); }

  /// At one of the runs, from the others.
  double get_predicted_squared_error(Index run) const { return predictions_[run]; }

  Estimate estimate(std::span<const double> point) const {
    return interpolate(runs_.compute_squared_distances(point));
  }

  /// The squared error if the emulator interpolates the runs, so that it falls to zero at each.
  double estimate_pinned(std::span<const double> point) const {
    Vector distances = runs_.compute_squared_distances(point);
    const double nearest = entries(distances).minCoeff();
    const auto [squared_error, squared_spacing] = interpolate(std::move(distances));
    return squared_error * std::min(nearest / squared_spacing, 1.0);
  }

 private:
  static constexpr double min_squared_radius = 1e-24;  // Keeps the weights of equal runs finite.
  static constexpr double max_squared_distance = 1e24;

  // The inverse eighth power of the distance, smoothed within each run's radius.
  Vector compute_weights(Vector squared_distances) const {
    mutable_entries(squared_distances) = (entries(squared_distances) + entries(squared_radii_))
                                             .min(max_squared_distance)
                                             .inverse()
                                             .square()
                                             .square();
    return squared_distances;
  }

  static double to_squared_spacing(const Vector& weights) {
    return 1 / std::sqrt(std::sqrt(compute_sum(weights)));
  }

  Estimate interpolate(Vector squared_distances) const {
    const Vector weights = compute_weights(std::move(squared_distances));
    const double spacing = to_squared_spacing(weights);
    return {std::exp(dot(weights, log_coefficients_) / compute_sum(weights)) * spacing * spacing,
            spacing};
  }

  PointSet runs_;
  Vector squared_radii_;  // Half the squared distance to a run's second neighbour.
  Vector log_coefficients_;
  Vector predictions_;
};

}  // namespace artesian::detail
