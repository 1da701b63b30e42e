#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/numerics/linalg/principal_axes.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/random.hpp>
#include <artesian/surrogate/gp/clusters.hpp>
#include <artesian/surrogate/gp/kriging.hpp>
#include <artesian/surrogate/gp/model.hpp>
#include <artesian/surrogate/gp/options.hpp>
#include <artesian/surrogate/gp/tuning.hpp>
#include <artesian/surrogate/preprocessing.hpp>

namespace artesian::detail {

/// The minimum number of leading components whose squared error on the validated runs is close to
/// that of all components, both in total and in each output.
inline Index select_component_count(const Matrix& residuals, const Matrix& scores,
                                    const Matrix& axes, const Matrix& score_errors) {
  constexpr double max_total_ratio = 1.02;
  constexpr double max_output_ratio = 1.2;
  Matrix predicted = take_last_rows(scores, score_errors.rows());
  add_scaled(predicted, -1, score_errors);
  Matrix errors = take_last_rows(residuals, score_errors.rows());
  Matrix full_rank_errors = errors;
  add_scaled(full_rank_errors, -1, multiply_nt(predicted, axes));
  const Vector baseline = compute_column_squared_norms(full_rank_errors);
  for (Index count = 0; count < axes.cols(); ++count) {
    const Vector squares = compute_column_squared_norms(errors);
    bool is_close = compute_sum(squares) <= max_total_ratio * compute_sum(baseline);
    for (Index j = 0; j < errors.cols(); ++j) {
      is_close = is_close && squares[j] <= max_output_ratio * baseline[j];
      add_scaled(errors.col(j), -axes(j, count), predicted.col(count));
    }
    if (is_close) return count;
  }
  return axes.cols();
}

/// Directs an emulator's accuracy to some of its runs. Each vector has an entry for each run.
struct GpFocus {
  Vector weights = {};     ///< In the linear trend and the principal components; at most 1.
  Vector remoteness = {};  ///< From 0 upward. A run's log nugget is linear in it.
};

/// Fits a linear trend to every output, then a GP to the residuals of each cluster of outputs.
class GpTrainer {
 public:
  /// `runs` must be distinct. With a `focus`, training also gives leave-one-out residuals.
  GpTrainer(TrainingSet runs, const GpOptions& options, std::uint64_t seed, GpFocus focus = {})
      : options_{options},
        seed_{seed},
        is_focused_{focus.weights.size() > 0},
        focus_{std::move(focus)} {
    model_.standardizer = Standardizer::fit(runs.inputs);
    model_.centres = model_.standardizer.apply(std::move(runs.inputs));
    const Index run_count = model_.centres.rows();
    Index varying_count = 0;
    for (const double sd : as_span(model_.standardizer.sd)) varying_count += sd > 0 ? 1 : 0;
    if (run_count < varying_count + 2) {
      fail("a GP emulator of ", varying_count, " varying inputs needs at least ", varying_count + 2,
           " distinct runs, but has ", run_count);
    }
    if (options_.clusters == 0) options_.clusters = std::clamp<Index>(varying_count / 2, 4, 32);
    if (options_.tuning_runs == 0) {
      options_.tuning_runs = std::clamp<Index>(run_count / 2, 800, 1400);
    }
    if (!is_focused_) focus_ = {Vector::Ones(run_count), Vector::Zero(run_count)};

    features_ = make_gp_features(model_.centres);
    outputs_ = is_focused_ ? Standardizer::fit(runs.outputs, focus_.weights)
                           : Standardizer::fit(runs.outputs);
    residuals_ = scale_rows(outputs_.apply(std::move(runs.outputs)), focus_.weights);
    trend_ = LeastSquares{scale_rows(make_trend_design(features_), focus_.weights)}.fit_in_place(
        residuals_);
    profiles_ = compute_sensitivity_profiles(model_.centres, take_last_rows(trend_, input_count()),
                                             residuals_);
  }

  /// Runs x outputs: the model minus the emulator of all other runs. Needs a focus and `train`.
  Matrix compute_leave_one_out_residuals() const {
    Matrix residuals = scale_rows(residuals_, compute_reciprocals(focus_.weights));
    for (Index j = 0; j < residuals.cols(); ++j) scale(residuals.col(j), outputs_.sd[j]);
    return residuals;
  }

  /// Call it once.
  GpModel train(const ExecutorRef& executor) {
    std::vector<GpCluster> clusters = cluster_outputs();
    executor.for_each(std::ssize(clusters), [&](Index index, Index /*worker*/) {
      fit_cluster(at(clusters, index), {seed_, "gp tuning", index});
    });
    for (GpCluster& cluster : clusters) {
      if (cluster.weights.size() > 0) model_.clusters.push_back(std::move(cluster));
    }
    for (Index j = 0; j < trend_.cols(); ++j) scale(trend_.col(j), outputs_.sd[j]);
    model_.mean = get_row(trend_, 0);
    add_scaled(model_.mean, 1, outputs_.mean);
    model_.slopes = transposed(take_last_rows(trend_, input_count()));
    return std::move(model_);
  }

 private:
  static constexpr Index max_tuning_components = 12;

  Index input_count() const { return model_.centres.cols(); }

  // Whether the residuals of the linear trend exceed rounding error.
  bool is_nonlinear(Index output) const {
    const double sd = outputs_.sd[output];
    const double tolerance = 1e-14 * (std::abs(outputs_.mean[output]) + 10 * sd);
    const double absolute_sum = entries(residuals_.col(output)).abs().sum();
    return absolute_sum / static_cast<double>(residuals_.rows()) * sd > tolerance;
  }

  std::vector<GpCluster> cluster_outputs() const {
    std::vector<Index> nonlinear_outputs;
    for (Index j = 0; j < outputs_.size(); ++j) {
      if (is_nonlinear(j)) nonlinear_outputs.push_back(j);
    }
    std::vector<GpCluster> clusters;
    if (nonlinear_outputs.empty()) return clusters;
    for (std::vector<Index>& members :
         cluster_profiles(take_columns(profiles_, nonlinear_outputs), options_.clusters,
                          {seed_, "gp clusters"})) {
      for (Index& member : members) member = at(nonlinear_outputs, member);
      clusters.push_back({.outputs = std::move(members)});
    }
    return clusters;
  }

  // An affine function of the mean sensitivity profile of `outputs`.
  Vector estimate_inverse_lengths(const std::vector<Index>& outputs) const {
    Vector result = Vector::Zero(input_count());
    for (const Index j : outputs) add_scaled(result, 1, profiles_.col(j));
    divide(result, static_cast<double>(outputs.size()));
    scale(result, 0.2);
    shift(result, 0.02);
    return result;
  }

  // The errors of remote runs would hide those of the components that matter near the others.
  Matrix take_core_rows(const Matrix& matrix) const {
    if (!is_focused_) return matrix;
    std::vector<Index> rows;
    for (Index i = 0; i < matrix.rows(); ++i) {
      if (focus_.remoteness[i] == 0) rows.push_back(i);
    }
    return rows.empty() ? matrix : take_rows(matrix, rows);
  }

  // Modifies only this cluster's columns of `trend_` and `residuals_`, so clusters can be fitted
  // concurrently.
  void fit_cluster(GpCluster& cluster, Random random) {
    Matrix residuals = take_columns(residuals_, cluster.outputs);
    const auto [axes, variances] = compute_principal_axes(residuals, options_.max_components);
    const Matrix weighted_scores = multiply_nn(residuals, axes);
    const Matrix scores = scale_rows(weighted_scores, compute_reciprocals(focus_.weights));

    Vector weights(std::min(axes.cols(), max_tuning_components));
    for (Index k = 0; k < weights.size(); ++k) weights[k] = std::sqrt(variances[k]);
    divide(weights, compute_sum(weights));
    const GpHyperparameters tuned =
        tune_kernel(features_, take_first_columns(scores, weights.size()), focus_.remoteness,
                    weights, estimate_inverse_lengths(cluster.outputs), options_.tuning_steps,
                    options_.tuning_runs, random);
    cluster.kernel = prune_kernel(tuned.make_kernel(), tuned.nugget());

    Kriging kriging =
        fit_kriging(cluster.kernel, tuned.compute_nuggets(focus_.remoteness), features_, scores,
                    is_focused_ ? CrossValidation::leave_one_out : CrossValidation::sequential);
    if (is_focused_) kriging.errors = scale_rows(std::move(kriging.errors), focus_.weights);
    const Index count =
        select_component_count(take_core_rows(residuals), take_core_rows(weighted_scores), axes,
                               take_core_rows(kriging.errors));
    if (is_focused_) {
      add_scaled(kriging.errors, -1, weighted_scores);
      add_product_nt(residuals, kriging.errors.leftCols(count), axes.leftCols(count));
    }
    cluster.weights = take_first_columns(kriging.weights, count);
    const Matrix correction = multiply_nt(kriging.trend.leftCols(count), axes.leftCols(count));
    Vector sds(axes.rows());
    for (Index k = 0; const Index output : cluster.outputs) {
      add_scaled(trend_.col(output), 1, correction.col(k));
      assign(residuals_.col(output), residuals.col(k));
      sds[k++] = outputs_.sd[output];
    }
    cluster.basis = scale_rows(take_first_columns(axes, count), sds);
  }

  GpOptions options_;
  std::uint64_t seed_;
  bool is_focused_;
  GpFocus focus_;
  GpModel model_;
  Standardizer outputs_;
  Matrix features_;
  Matrix residuals_;  // Weighted runs x standardized outputs, minus their trend or prediction.
  Matrix trend_;      // Trend coefficients x standardized outputs.
  Matrix profiles_;
};

inline GpModel train_gp(const TrainingSet& runs, const GpOptions& options, std::uint64_t seed,
                        const ExecutorRef& executor) {
  check_gp_options(options);
  check_training_set(runs);
  return GpTrainer{sample_distinct_runs(runs, options.max_runs, {seed, "gp runs"}), options, seed}
      .train(executor);
}

}  // namespace artesian::detail
