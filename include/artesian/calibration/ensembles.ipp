#pragma once

#include <cmath>
#include <numeric>
#include <utility>

#include <artesian/calibration/batch_evaluation.hpp>
#include <artesian/calibration/checks/constant_output.hpp>
#include <artesian/calibration/ensembles.hpp>
#include <artesian/calibration/model_only_run.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian::detail {

/// Rows of parameter values, in the sampler's coordinates.
inline Matrix to_coordinates(const Matrix& values, const Parameters& parameters) {
  constexpr double relative_tolerance = 1e-6;  // A file may have rounded a fixed value.
  if (values.cols() != parameters.size()) {
    fail("the ensemble has ", values.cols(), " parameters, but there are priors for ",
         parameters.size());
  }
  Matrix inputs(values.rows(), parameters.dimension());
  for (Index p = 0, axis = 0; p < parameters.size(); ++p) {
    const Prior& prior = parameters.prior(p);
    for (Index i = 0; i < values.rows(); ++i) {
      const double value = values(i, p);
      const double fixed = prior.support().lower;
      if (prior.fixed() ? std::abs(value - fixed) > relative_tolerance * std::abs(fixed)
                        : prior.logarithmic() && value <= 0) {
        fail("the ensemble has a run with '", at(parameters.names(), p), "' = ", value,
             ", but its prior is ", prior.fixed() ? concat("fixed at ", fixed) : "logarithmic");
      }
      if (!prior.fixed()) inputs(i, axis) = prior.coordinate(value);
    }
    axis += prior.fixed() ? 0 : 1;
  }
  return inputs;
}

TrainingSet to_training_set(const Ensemble& ensemble, const Parameters& parameters) {
  require_free_parameters(parameters);
  TrainingSet runs{to_coordinates(ensemble.values(), parameters), ensemble.outputs()};
  bool has_response = ensemble.size() <= 1;
  for (Index j = 0; j < runs.outputs.cols() && !has_response; ++j)
    has_response = !is_constant(runs.outputs.col(j));
  if (!has_response) throw_no_response(ensemble.size());
  return runs;
}

TrainingSplit split_runs(TrainingSet runs, double holdout_fraction,
                         const TrainingOptions& options) {
  std::vector<Index> held_out =
      choose_held_out_runs(runs.inputs, holdout_fraction, {options.seed, "holdout"});
  if (options.hold_out_last)
    std::iota(held_out.begin(), held_out.end(), runs.inputs.rows() - std::ssize(held_out));
  return {std::move(runs), std::move(held_out)};
}

Ensemble evaluate_design(const ModelRef& model, const Parameters& parameters,
                         const Observations& observations, Index run_count, const Design& design,
                         const RunOptions& options, const ExecutorRef& executor) {
  const FloatingPointGuard guard;
  require_free_parameters(parameters);
  const BatchEvaluation batch{design.points(parameters, run_count, options.seed), "design"};
  SamplerDriver driver{batch, 1, true};
  run_without_likelihood(driver, batch.runs(), "a design", {model, parameters, observations},
                         options, executor, guard.host());

  const std::vector<Draw> runs = driver.draws().draws_with_outputs;
  Matrix values(std::ssize(runs), parameters.size());
  Matrix outputs = Matrix::Constant(values.rows(), observations.size(), not_a_number);
  for (Index i = 0; i < values.rows(); ++i) {
    const Draw& run = at(runs, i);
    values.row(i) = parameters.values(run.point);
    if (run.outputs.size() > 0) outputs.row(i) = run.outputs;
  }
  return {std::move(values), std::move(outputs), driver.level_statistics().front().first_failure};
}

}  // namespace artesian::detail
