#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/likelihood_probe.hpp>
#include <artesian/calibration/surrogate/output_whitening.hpp>
#include <artesian/calibration/surrogate/run_set.hpp>
#include <artesian/numerics/statistics/spacing.hpp>
#include <artesian/surrogate/error_field.hpp>
#include <artesian/surrogate/failure_classifier.hpp>
#include <artesian/surrogate/trained.hpp>

namespace artesian::detail {

/// An emulator, with what is known about its errors and about the model's failures.
struct SurrogateFit {
  PredictFunction predict;
  TrainingSet validation_runs;  ///< Runs that were predicted out of sample.
  Matrix residuals;             ///< At those runs: the model minus the emulator.
  ErrorField error_field;       ///< In units of the noise.
  FailureClassifier classifier;
};

inline ErrorField make_error_field(const Matrix& inputs, InputMetric metric,
                                   const Matrix& residuals, LikelihoodProbe& probe) {
  Vector squared_errors(residuals.rows());
  for (Index i = 0; i < residuals.rows(); ++i)
    squared_errors[i] = probe.measure_squared_error(get_row(residuals, i));
  return {{inputs, std::move(metric)}, squared_errors};
}

/// Indices of `values`, from the largest to the smallest.
inline std::vector<Index> sort_descending(Vector values) {
  scale(values, -1);
  const std::vector<std::size_t> order = argsort(as_span(values));
  return {order.begin(), order.end()};
}

/// Measures each run's misfit against that of the runs around the posterior. `runs` and their
/// `log_likelihoods` are in descending order. Outputs that are extreme even among the remote runs
/// are moved toward the best run's, since no nugget could absorb them.
inline GpFocus make_focus(TrainingSet& runs, const Vector& log_likelihoods) {
  constexpr double remote_quantile = 0.9;
  constexpr double max_log_excess = 5;  // Over the remote misfit.
  const Index run_count = runs.inputs.rows();
  const Index dimension = runs.inputs.cols();
  const auto get_misfit = [&](Index run) { return log_likelihoods[0] - log_likelihoods[run]; };
  const double core_misfit = std::max(get_misfit(std::min(2 * dimension + 4, run_count / 2)),
                                      2 * static_cast<double>(dimension) + 8);
  const auto get_log_ratio = [&](Index run) {
    return get_misfit(run) > core_misfit ? std::log(get_misfit(run) / core_misfit) : 0;
  };
  const auto finite_count = std::ranges::count_if(as_span(log_likelihoods),
                                                  [](double value) { return value > -infinity; });
  const double remote = std::max(
      1.0, get_log_ratio(static_cast<Index>(remote_quantile * static_cast<double>(finite_count))));
  GpFocus focus{Vector(run_count), Vector(run_count)};
  for (Index i = 0; i < run_count; ++i) {
    const double log_ratio = i < finite_count ? get_log_ratio(i) : remote;
    const double limited = std::min(log_ratio, remote + max_log_excess);
    focus.weights[i] = std::exp(-limited / 2);
    focus.remoteness[i] = std::min(limited / remote, 1.5);
    for (Index j = 0; j < runs.outputs.cols() && limited < log_ratio; ++j) {
      runs.outputs(i, j) =
          std::lerp(runs.outputs(0, j), runs.outputs(i, j), std::exp((limited - log_ratio) / 2));
    }
  }
  return focus;
}

/// The kernels' inverse lengths, pooled, in the inputs' units. Every input keeps some weight, since
/// its effect may be yet to be seen.
inline Vector pool_inverse_lengths(const GpModel& model) {
  constexpr double min_weight = 0.01;
  Vector result = Vector::Zero(model.standardizer.size());
  for (const GpCluster& cluster : model.clusters) {
    Vector squares = cluster.kernel.inverse_lengths;
    normalize(squares);
    multiply(squares, squares);
    add_scaled(result, static_cast<double>(cluster.outputs.size()), squares);
  }
  normalize(result);
  for (Index j = 0; j < result.size(); ++j)
    result[j] = std::sqrt(result[j] + min_weight) * model.standardizer.inverse_sd(j);
  return result;
}

/// Trains a GP on all runs, with its accuracy directed to those that fit the data best. `probe`
/// must have been made from the same runs.
inline SurrogateFit fit_focused_gp(const Parameters& parameters, const RunSet& runs,
                                   LikelihoodProbe& probe, const GpOptions& options,
                                   std::uint64_t seed, const ExecutorRef& executor) {
  check_gp_options(options);
  check_training_set(runs.successes);
  std::vector<Index> rows;
  for (const std::vector<Index>& group :
       group_equal_rows(runs.successes.inputs, sort_descending(probe.run_log_likelihoods()))) {
    if (std::ssize(rows) < options.max_runs) rows.push_back(group.front());
  }
  Vector log_likelihoods(std::ssize(rows));
  for (Index i = 0; const Index row : rows) log_likelihoods[i++] = probe.run_log_likelihoods()[row];
  TrainingSet training = select_runs(runs.successes, rows);
  GpFocus focus = make_focus(training, log_likelihoods);
  const InputWarp warp{parameters};
  const OutputWhitening whitening{probe.correlated_likelihood(), training.outputs.cols()};
  GpTrainer trainer{{warp.apply_to_rows(training.inputs), whitening.whiten_rows(training.outputs)},
                    options,
                    seed,
                    std::move(focus)};
  GpModel model = trainer.train(executor);
  Matrix residuals = whitening.restore_rows(trainer.compute_leave_one_out_residuals());
  ErrorField field =
      make_error_field(training.inputs, {warp, pool_inverse_lengths(model)}, residuals, probe);
  return {
      [warp, predictor = std::make_shared<const GpPredictor>(whitening.restore(std::move(model)))](
          std::span<const double> point, std::span<double> outputs) {
        predictor->predict(as_span(warp.apply(point)), outputs);
      },
      std::move(training),
      std::move(residuals),
      std::move(field),
      {warp, runs.successes.inputs, runs.failures, seed, executor}};
}

}  // namespace artesian::detail
