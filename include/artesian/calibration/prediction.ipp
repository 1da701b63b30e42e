#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <artesian/calibration/checks/model_change.hpp>
#include <artesian/calibration/forecaster.hpp>
#include <artesian/calibration/prediction.hpp>
#include <artesian/calibration/row_scores.hpp>
#include <artesian/calibration/validation/block_validator.hpp>
#include <artesian/checkpoint/checkpoint.hpp>

namespace artesian::detail {

/// Binds `policies` again, and verifies the hyperparameters' names and one draw's log-likelihood.
inline LikelihoodEvaluator rebind_policies(const Posterior& posterior,
                                           const ErrorPolicies& policies) {
  constexpr double relative_tolerance = 1e-6;
  const CalibrationData& data = posterior.calibration_data();
  Parameters parameters = data.model_parameters;
  LikelihoodEvaluator likelihood = bind_policies(policies, data.observations, parameters);
  require_same_names(posterior.names(), parameters.names());
  if (posterior.draws_with_outputs().empty()) return likelihood;
  const Draw& draw = posterior.draws_with_outputs().front();
  const Vector values = parameters.values(draw.point);
  const auto row_count = static_cast<double>(likelihood.rows().size());
  // Another build may choose other pivots, whose errors at distant rows are independent.
  const double tolerance = 0.02 + relative_tolerance * std::abs(draw.log_likelihood) +
                           (likelihood.may_approximate() ? 0.01 * std::sqrt(row_count) : 0);
  double recomputed = likelihood.log_likelihood(values, draw.outputs, data.error);
  const auto is_equal = [&] { return std::abs(recomputed - draw.log_likelihood) <= tolerance; };
  // The posterior may be from the dense solver.
  if (!is_equal() && likelihood.may_approximate() && row_count <= GpSolver::max_row_count) {
    std::vector<GpTerm> terms;
    for (const auto& block : likelihood.residuals().blocks()) {
      terms.push_back(block.solver.term());
      if (block.solver.may_approximate()) terms.back().solver = Solver::dense;
    }
    recomputed = LikelihoodEvaluator{data.observations, terms, likelihood.noise()}.log_likelihood(
        values, draw.outputs, data.error);
  }
  if (!is_equal()) {
    fail("the posterior is from other policies: a draw has log-likelihood ", draw.log_likelihood,
         ", and this calibrator gives it ", recomputed);
  }
  return likelihood;
}

Forecast predict_calibrated_table(const Posterior& posterior, const ErrorPolicies& policies,
                                  const ForecastOptions& options, const ExecutorRef& executor) {
  const FloatingPointGuard guard;
  const LikelihoodEvaluator likelihood = rebind_policies(posterior, policies);
  return Forecaster{posterior, likelihood, posterior.calibration_data().observations, options}
      .make_forecast(executor);
}

Forecast predict_scenario(const Posterior& posterior, const ErrorPolicies& policies,
                          const Scenario& scenario, const ForecastOptions& options,
                          const ExecutorRef& executor) {
  const FloatingPointGuard guard;
  const Parameters& parameters = posterior.calibration_data().model_parameters;
  const std::vector<std::string> names =
      resolve_parameter_names(scenario.calibrated_traits.parameter_names, parameters.names());
  ModelEvaluator evaluator{scenario.model, names, scenario.table, executor, guard.host()};
  const auto checkpoint =
      Checkpoint::open(options.checkpoint, "a forecast", 0, [&](Manifest& manifest) {
        manifest.add_parameters(parameters);
        manifest.add_observations(scenario.table);
      });
  if (checkpoint) resume_evaluator(evaluator, checkpoint->run_store(), scenario.table, {});
  const LikelihoodEvaluator likelihood = rebind_policies(posterior, policies);
  Forecaster forecaster{posterior, likelihood, scenario.table, options, true};
  forecaster.run_scenario(evaluator, executor);
  return std::move(forecaster).make_forecast(executor);
}

Pointwise compute_pointwise(const Posterior& posterior, const ErrorPolicies& policies,
                            const PointwiseOptions& options, const ExecutorRef& executor) {
  const FloatingPointGuard guard;
  return score_fitted_rows(posterior, rebind_policies(posterior, policies), options, executor);
}

BlockValidation validate_blocks(const Posterior& posterior, const ErrorPolicies& policies,
                                const BlockValidationOptions& options,
                                const ExecutorRef& executor) {
  const FloatingPointGuard guard;
  const LikelihoodEvaluator likelihood = rebind_policies(posterior, policies);
  return BlockValidator{posterior, likelihood, options}.validate(executor);
}

}  // namespace artesian::detail
