#pragma once

#include <cstdint>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// One Matérn kernel of a single input: the indices of that input and of its hyperparameters.
struct MarkovComponent {
  Index input_index = 0;
  double scale = 1;
  Index sd_index = 0;
  Index length_index = 0;
};

/// Weighted points in order of time, and the Kalman filter's results. As in `DenseSolver`,
/// the covariance is I + W K W. A point of weight zero is only predicted.
struct FilteredSeries {
  Eigen::ArrayXd steps;                     ///< The distinct distances from one point to the next.
  std::vector<std::uint32_t> step_indices;  ///< Of the step that follows each point.
  Vector weights;

  /// The filter reads it from memory, which leaves the registers to its recurrence.
  std::vector<double> stationary_covariance;
  Matrix transitions;         ///< A row of coefficients for each step.
  Matrix covariances;         ///< Of the state with the process, given the earlier points.
  Eigen::ArrayXd precisions;  ///< Of the innovations (one-step prediction errors).
};

/// Sets `order` columns of the transitions to e⁻ˣ (1, x, x²/2), where x is `rate` times the step.
ARTESIAN_DECL void set_matern_transitions(double rate, Index first_state, Index order,
                                          FilteredSeries& series);

/// A kernel whose process is Markov in a low-dimensional state. Each operation is one pass
/// over the series. The kernel's type fixes the state's size, so only a `GpError` that can use the
/// passes compiles them.
class MarkovKernel {
 public:
  virtual ~MarkovKernel() = default;
  virtual Index input_index() const = 0;
  virtual Index state_count() const = 0;
  virtual double variance(const Vector& values) const = 0;

  /// Stores the filter's results in `series`, and replaces weighted values by their innovations.
  virtual void filter(const Vector& values, FilteredSeries& series, double* column) const = 0;

  /// Replaces further weighted values, in `count` consecutive columns, by their innovations.
  virtual void compute_innovations(const FilteredSeries& series, double* columns,
                                   Index count) const = 0;

  /// The process's mean at each point given the earlier ones, from the innovations.
  virtual Vector predict(const FilteredSeries& series, const Vector& innovations) const = 0;

  /// Replaces innovations by the inverse covariance times the weighted values. Returns the
  /// smoothed minus the predicted mean at each point.
  virtual Vector smooth(const FilteredSeries& series, double* column) const = 0;

  /// Sets the diagonal of the inverse covariance, and the process's variances given all points.
  virtual void smooth_variances(const FilteredSeries& series, Vector& inverse_diagonal,
                                Vector& variances) const = 0;
};

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/error_model/solvers/markov_kernel.ipp>
#endif
