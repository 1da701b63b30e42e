#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include <artesian/error_model/solvers/markov_kernel.hpp>
#include <artesian/numerics/cost_model.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/sum_of_logs.hpp>

namespace artesian::detail {

/// Exact GP regression along one input, in time and memory proportional to the number of points.
/// It whitens as the Cholesky factor of I + W K W does, without ever forming that.
class StateSpaceSolver {
 public:
  /// `times` ascend, and may repeat.
  StateSpaceSolver(std::shared_ptr<const MarkovKernel> kernel, const Vector& times)
      : kernel_{std::move(kernel)}, times_{times} {
    // Equal steps share one transition matrix, and so one exponential.
    std::unordered_map<double, std::uint32_t> index_by_step;
    std::vector<double> steps;
    for (Index t = 0; t < times.size(); ++t) {
      const double step = t + 1 < times.size() ? times[t + 1] - times[t] : 0;
      const auto found = index_by_step.find(step);
      const auto next_index = static_cast<std::uint32_t>(steps.size());
      series_.step_indices.push_back(found == index_by_step.end() ? next_index : found->second);
      if (found != index_by_step.end()) continue;
      if (next_index < max_indexed_step_count) index_by_step.emplace(step, next_index);
      steps.push_back(step);
    }
    series_.steps.resize(std::ssize(steps));
    assign(series_.steps, as_vector(steps));
    series_.covariances.resize(kernel_->state_count(), times.size());
    series_.precisions.resize(times.size());
  }

  const std::shared_ptr<const MarkovKernel>& kernel() const { return kernel_; }
  const Vector& times() const { return times_; }
  const Vector& weights() const { return series_.weights; }

  /// Factors the covariance and whitens `column` in the same pass. Returns false if the covariance
  /// is not positive definite.
  bool factor(const Vector& values, const Eigen::Ref<const Vector>& weights, Vector& column) {
    series_.weights = weights;
    kernel_->filter(values, series_, column.data());
    sqrt_precisions_ = series_.precisions.sqrt();
    multiply(column, sqrt_precisions_);
    log_determinant_ = -sum_of_logs(series_.precisions);
    return std::isfinite(log_determinant_);
  }

  double log_determinant() const { return log_determinant_; }

  /// Of a vector, or of each column of a matrix.
  void whiten(Contiguous auto& columns) const {
    kernel_->compute_innovations(series_, columns.data(), columns.cols());
    for (Index j = 0; j < columns.cols(); ++j) multiply(columns.col(j), sqrt_precisions_);
  }

  /// The inverse of `whiten`.
  Vector unwhiten(const Vector& whitened) const {
    const Vector innovations = to_innovations(whitened);
    Vector predicted = kernel_->predict(series_, innovations);
    multiply(predicted, weights());
    return innovations + predicted;
  }

  /// Replaces weighted values by the inverse covariance times them.
  void solve(Eigen::Ref<Vector> column) const {
    kernel_->compute_innovations(series_, column.data(), 1);
    kernel_->smooth(series_, column.data());
  }

  /// Of the GP at every point, given all of them.
  Vector compute_means(const Vector& whitened) const {
    Vector innovations = to_innovations(whitened);
    const Vector predicted = kernel_->predict(series_, innovations);
    return predicted + kernel_->smooth(series_, innovations.data());
  }

  struct Diagonals {
    Vector inverse;    ///< Of the inverse covariance.
    Vector variances;  ///< Of the GP at every point, given all of them.
  };

  Diagonals compute_diagonals() const {
    Diagonals result;
    kernel_->smooth_variances(series_, result.inverse, result.variances);
    return result;
  }

  /// An estimate of the seconds that `factor` takes.
  double cost() const {
    const auto state_count = static_cast<double>(kernel_->state_count());
    return static_cast<double>(times_.size()) *
           (estimate_seconds(Operation::filter_step, 1) +
            estimate_seconds(Operation::filter_entry, state_count * state_count));
  }

 private:
  // Bounds the size of the hash table for an irregular series.
  static constexpr std::uint32_t max_indexed_step_count = 4096;

  Vector to_innovations(Vector whitened) const {
    for (Index t = 0; t < whitened.size(); ++t) whitened[t] /= sqrt_precisions_[t];
    return whitened;
  }

  std::shared_ptr<const MarkovKernel> kernel_;
  Vector times_;
  FilteredSeries series_;
  Eigen::ArrayXd sqrt_precisions_;
  double log_determinant_ = 0;
};

}  // namespace artesian::detail
