#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/surrogate/fit.hpp>

// Describes a `TrainedSurrogate`, of any emulator, as a `SurrogateFit`.

namespace artesian::detail {

/// More would add time to every evaluation, and little to the estimate of the error.
inline constexpr Index max_validation_run_count = 1000;

inline Matrix predict_rows(const SurrogateEvaluator& surrogate, const Matrix& inputs,
                           Index output_count) {
  Matrix predictions(inputs.rows(), output_count);
  Vector outputs;
  for (Index i = 0; i < inputs.rows(); ++i) {
    const Vector point = get_row(inputs, i);
    surrogate.predict(as_span(point), outputs);
    set_row(predictions, i, outputs);
  }
  return predictions;
}

inline InputMetric make_standardizing_metric(const InputWarp& warp, const Matrix& inputs) {
  const Standardizer standardizer = Standardizer::fit(warp.apply_to_rows(inputs));
  Vector inverse_sds(inputs.cols());
  for (Index j = 0; j < inputs.cols(); ++j) inverse_sds[j] = standardizer.inverse_sd(j);
  return {warp, std::move(inverse_sds)};
}

/// The last distinct runs that `surrogate` was not trained on. Later ones are nearer to the
/// posterior.
inline TrainingSet select_unseen_runs(const SurrogateEvaluator& surrogate, const InputWarp& warp,
                                      const TrainingSet& runs) {
  constexpr double min_squared_distance = 1e-8;  // A file may have rounded the values.
  const Matrix inputs = stack_rows(surrogate.runs, runs.inputs.cols());
  const PointSet seen{inputs, make_standardizing_metric(warp, inputs)};
  std::vector<Index> rows;
  for (Index i = runs.inputs.rows() - 1; i >= 0 && std::ssize(rows) < max_validation_run_count;
       --i) {
    const Vector point = get_row(runs.inputs, i);
    if (seen.compute_min_squared_distance(as_span(point)) > min_squared_distance) rows.push_back(i);
  }
  std::vector<Index> distinct_rows;
  for (const std::vector<Index>& group : group_equal_rows(runs.inputs, rows))
    distinct_rows.push_back(group.front());
  return select_runs(runs, distinct_rows);
}

/// Substitutes for validation runs: the predictions at training points, plus draws of the error.
inline TrainingSet simulate_validation_runs(const SurrogateEvaluator& surrogate, Index dimension,
                                            Index output_count, Random random) {
  std::vector<Vector> points = surrogate.runs;
  random.shuffle(std::span{points});
  points.resize(std::min(points.size(), to_size(max_validation_run_count)));
  TrainingSet runs{stack_rows(points, dimension)};
  runs.outputs = predict_rows(surrogate, runs.inputs, output_count);
  const auto& [factor, variance] = surrogate.error;
  Matrix weights(runs.inputs.rows(), factor.cols());
  for (double& weight : as_span(weights)) weight = random.normal();
  if (factor.cols() > 0) add_product_nt(runs.outputs, weights, factor);
  for (Index j = 0; j < variance.size(); ++j) {
    for (Index i = 0; i < runs.outputs.rows(); ++i)
      runs.outputs(i, j) += std::sqrt(variance[j]) * random.normal();
  }
  return runs;
}

inline SurrogateFit make_trained_fit(const SurrogateEvaluator& surrogate, const InputWarp& warp,
                                     TrainingSet validation_runs, FailureClassifier classifier,
                                     LikelihoodProbe& probe) {
  const Matrix& inputs = validation_runs.inputs;
  Matrix residuals = validation_runs.outputs;
  add_scaled(residuals, -1, predict_rows(surrogate, inputs, residuals.cols()));
  ErrorField field =
      make_error_field(inputs, make_standardizing_metric(warp, inputs), residuals, probe);
  return {[predict = surrogate.predict](std::span<const double> point, std::span<double> outputs) {
            Vector result;
            predict(point, result);
            std::ranges::copy(as_span(result), outputs.begin());
          },
          std::move(validation_runs), std::move(residuals), std::move(field),
          std::move(classifier)};
}

}  // namespace artesian::detail
