#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <artesian/sampler/ensemble/es_mda_rule.hpp>
#include <artesian/sampler/ensemble/inequality_rows.hpp>
#include <artesian/sampler/ensemble/regression_rule.hpp>

namespace artesian::detail {

/// Moves the members after the runs of one iteration. For each fold it draws the hyperparameters
/// from their marginal posterior under the fold's linear model, and passes the members' perturbed
/// residuals to an `UpdateRule`.
class EnsembleUpdate {
 public:
  /// The arguments must outlive it. The history must include this iteration.
  EnsembleUpdate(const SmootherProblem& problem, SmootherState& state)
      : problem_{&problem},
        state_{&state},
        inequalities_{*problem.target.observations, state.history},
        mean_scores_{compute_mean_column(state.members.scores)},
        mean_outputs_{compute_mean_column(state.members.outputs)},
        random_{problem.seed, "smoother hyperparameters", state.iteration} {}

  SamplerTask run() {
    Evaluation central =
        make_evaluation(state_->chain.scores(), inequalities_.activate(mean_outputs_));
    co_yield central;
    const LinearizedLikelihood& likelihood = get_linearized(central);
    const Matrix anomalies = state_->history.compute_output_anomalies();
    const OutputComponents components{anomalies, likelihood};
    if (components.count() == 0)
      fail("no fitted output responds to any parameter: the ensemble's runs gave identical values");
    const SensitivityRegression regression{state_->history, components,
                                           choose_fold_count(components)};
    record_phi(likelihood);
    state_->report.is_exact = is_last() && has_constant_covariance(likelihood);
    const UpdateContext context{*problem_, *state_, anomalies, components, regression};
    projected_mean_ = context.project(mean_scores_);
    const std::unique_ptr<UpdateRule> rule = make_rule(context, likelihood);
    for (Index index = 0; index < regression.fold_count(); ++index)
      co_yield update_fold(context, *rule, index);
    rule->move_members();
    if (!is_last()) co_return;
    central = make_evaluation(state_->chain.scores(), inequalities_.activate(mean_outputs_));
    co_yield central;
    record_final_phi(get_linearized(central));
  }

 private:
  static constexpr int warm_up_sweep_count = 6;

  bool is_last() const { return is_last_iteration(*problem_, *state_); }

  static std::unique_ptr<UpdateRule> make_rule(const UpdateContext& context,
                                               const LinearizedLikelihood& likelihood) {
    if (context.problem.method == SmootherMethod::es_mda)
      return std::make_unique<EsMdaRule>(context, likelihood);
    return std::make_unique<RegressionRule>(context);
  }

  Evaluation make_evaluation(const Vector& hyperparameters, Vector outputs) const {
    return {.point = problem_->space.to_point(mean_scores_, hyperparameters),
            .kind = Evaluation::Kind::linearize_likelihood,
            .outputs = std::move(outputs)};
  }

  static const LinearizedLikelihood& get_linearized(const Evaluation& evaluation) {
    if (!evaluation.linearized || evaluation.log_likelihood == -infinity)
      fail("the likelihood cannot be linearized at the ensemble's mean outputs. ",
           evaluation.failure);
    return *evaluation.linearized;
  }

  // Small folds omit fewer runs, and give more draws of the hyperparameters. So there are as many
  // as take a second or two.
  Index choose_fold_count(const OutputComponents& components) const {
    constexpr Index min_count = 10;
    constexpr Index max_count = 200;
    constexpr Index max_count_without_hyperparameters = 50;
    constexpr double seconds = 1.5;
    constexpr double seconds_per_term = 2e-10;
    constexpr double evaluations_per_coordinate = 5;
    const Index dimension = problem_->space.hyperparameter_count();
    const Target& target = problem_->target;
    const auto count = static_cast<double>(components.count());
    const double evaluation_seconds =
        target.gp_factor_seconds + count * target.gp_solve_seconds +
        seconds_per_term * count * static_cast<double>(components.patterns.size());
    const double fold_seconds =
        (1 + evaluations_per_coordinate * static_cast<double>(dimension)) * evaluation_seconds +
        seconds_per_term * count * std::pow(state_->history.run_count(), 2);
    return std::clamp(static_cast<Index>(seconds / fold_seconds), min_count,
                      std::min(problem_->schedule.member_count,
                               dimension > 0 ? max_count : max_count_without_hyperparameters));
  }

  Vector compute_phi(const LinearizedLikelihood& likelihood, const Matrix& outputs) const {
    return compute_column_squared_norms(
        whiten_residuals(likelihood, inequalities_.substitute_violations(outputs)));
  }

  void record_phi(const LinearizedLikelihood& likelihood) {
    state_->report.phi.clear();
    for (const RunHistory::Batch& batch : state_->history.batches())
      state_->report.phi.push_back(compute_phi(likelihood, batch.outputs));
  }

  void record_final_phi(const LinearizedLikelihood& likelihood) {
    record_phi(likelihood);
    state_->final_phi = compute_phi(likelihood, state_->members.outputs);
    state_->mean_phi = compute_phi(likelihood, compute_mean_column(state_->members.outputs))[0];
  }

  // Whether the log-likelihood is −phi / 2 plus a constant, with nothing inferred or latent.
  bool has_constant_covariance(const LinearizedLikelihood& likelihood) const {
    constexpr double tolerance = 0.05;
    if (problem_->space.hyperparameter_count() + inequalities_.size() > 0) return false;
    Vector constants = state_->members.log_likelihoods;
    add_scaled(constants, 0.5, compute_phi(likelihood, state_->members.outputs));
    return constants.maxCoeff() - constants.minCoeff() < tolerance;
  }

  // The log-likelihood of the hyperparameters, with the parameters integrated out. `mean_weights`
  // are the prior's weights at the ensemble's mean.
  SamplerTask evaluate_marginal(const OutputPrior& prior, const Matrix& mean_weights,
                                const Vector& hyperparameters, double& log_likelihood) const {
    Evaluation evaluation = make_evaluation(hyperparameters, mean_outputs_);
    co_yield evaluation;
    log_likelihood = -infinity;
    if (!evaluation.linearized || evaluation.log_likelihood == -infinity) co_return;
    const LinearSystem system{prior, evaluation.linearized};
    if (!system.is_valid()) co_return;
    Matrix residuals = whiten_residuals(system.likelihood(), mean_outputs_);
    const double log_normalization = evaluation.log_likelihood + squared_norm(residuals) / 2;
    add_product_nn(residuals, 1, system.design(), mean_weights);
    log_likelihood = log_normalization - system.compute_deviance(residuals) / 2;
  }

  SamplerTask update_fold(const UpdateContext& context, UpdateRule& rule, Index index) {
    const SensitivityRegression& regression = context.regression;
    const SensitivityRegression::Fold fold = regression.make_fold(index);
    const OutputPrior prior{fold.covariance, context.components.patterns};
    Matrix mean_weights = multiply_tn(fold.coefficients, projected_mean_);
    prior.component_factor.solve(mean_weights);
    const HyperparameterChain::Evaluate evaluate = [&](const Vector& scores, double& result) {
      return evaluate_marginal(prior, mean_weights, scores, result);
    };
    const int sweep_count = index == 0 ? warm_up_sweep_count : 1;
    for (int sweep = 0; sweep < sweep_count; ++sweep)
      co_yield state_->chain.sweep(evaluate, random_);
    Evaluation evaluation =
        make_evaluation(state_->chain.scores(), inequalities_.activate(mean_outputs_));
    co_yield evaluation;
    const LinearizedLikelihood& likelihood = get_linearized(evaluation);

    Members& members = state_->members;
    std::vector<Index> indices;
    std::vector<Index> ids;
    for (Index j = 0; j < members.size(); ++j) {
      if (regression.get_fold_index(at(members.ids, j)) != index) continue;
      indices.push_back(j);
      ids.push_back(at(members.ids, j));
      assign(members.hyperparameters.col(j), state_->chain.scores());
    }
    if (index == 0)
      state_->report.degrees_of_freedom =
          LinearSystem{prior, evaluation.linearized}.require_valid().compute_degrees_of_freedom();
    if (indices.empty()) co_return;
    Matrix residuals = whiten_residuals(likelihood, take_columns(members.outputs, indices));
    add_noise(residuals, ids, rule);
    if (inequalities_.size() > 0) {
      const LinearSystem system{prior, evaluation.linearized};
      Matrix prior_residuals = whiten_residuals(likelihood, mean_outputs_);
      add_product_nn(prior_residuals, 1, system.require_valid().design(), mean_weights);
      add_scaled(residuals, 1,
                 inequalities_.draw_latent_residuals(system, prior_residuals, mean_outputs_.size(),
                                                     ids, problem_->seed));
    }
    rule.add_fold({fold, prior, evaluation.linearized, indices, residuals});
  }

  void add_noise(Matrix& residuals, std::span<const Index> ids, const UpdateRule& rule) const {
    const std::uint64_t seed = Random{problem_->seed, "smoother noise", rule.noise_stream()}();
    const double sd = rule.noise_sd();
    for (Index j = 0; j < residuals.cols(); ++j) {
      Random random{seed, "member", at(ids, j)};
      for (double& residual : as_span(residuals.col(j))) residual += sd * random.normal();
    }
  }

  const SmootherProblem* problem_;
  SmootherState* state_;
  InequalityRows inequalities_;
  Vector mean_scores_;
  Vector mean_outputs_;
  Random random_;
  Matrix projected_mean_;
};

}  // namespace artesian::detail
