#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <artesian/calibration/row_transforms.hpp>
#include <artesian/calibration/serial_limits/long_series.hpp>

namespace artesian::detail {

/// The transformed residuals of one series, divided by the sds that the noise has at the observed
/// values and the prior medians of its hyperparameters.
class SeriesResiduals {
 public:
  SeriesResiduals(const Problem& problem, const BoundNoise& noise, LongSeries series)
      : series_{std::move(series)},
        values_{problem.parameters.values(get_median_point(problem.parameters))},
        transforms_{noise, values_, problem.table()} {
    Vector observed = Vector::Zero(problem.table().size());
    for (const Index row : series_.rows) observed[row] = problem.table().value(row);
    NoiseRows rows{noise, problem.table(), series_.rows, problem.table()};
    rows.update(noise, values_, observed, true);
    series_.rows = rows.rows();
    observed_ = rows.simulated();
    variances_ = noise.compute_variances(values_, rows.readings(), as_span(observed_));
    weights_.resize(rows.size());
    for (Index i = 0; const auto& [measurement, unresolvable] : variances_)
      weights_[i++] = 1 / std::sqrt(measurement + unresolvable);
  }

  const LongSeries& series() const { return series_; }
  const RowTransforms& transforms() const { return transforms_; }
  const Vector& weights() const { return weights_; }

  /// `outputs` cover the whole table.
  Vector compute(const Vector& outputs) const {
    Vector residuals = take_rows(outputs, series_.rows);
    transforms_.apply(series_.group, as_span(residuals));
    add_scaled(residuals, -1, observed_);
    multiply(residuals, weights_);
    return residuals;
  }

  /// The value of the nugget or the growth, at `index`, at which the noise has the size of
  /// residuals with this sum of squares. Zero if the rows' own sds are larger.
  double compute_noise_scale(Index index, double sum_of_squares) const {
    const double factor = sum_of_squares / static_cast<double>(variances_.size());
    double target_sum = 0;
    double present_sum = 0;
    for (const auto& [measurement, unresolvable] : variances_) {
      target_sum += factor * (measurement + unresolvable) - measurement;
      present_sum += unresolvable;
    }
    return values_[index] * std::sqrt(std::max(target_sum, 0.0) / present_sum);
  }

 private:
  LongSeries series_;
  Vector values_;
  RowTransforms transforms_;
  Vector observed_;  // Transformed.
  std::vector<NoiseVariance> variances_;
  Vector weights_;
};

}  // namespace artesian::detail
