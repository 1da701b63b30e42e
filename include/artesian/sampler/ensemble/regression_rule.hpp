#pragma once

#include <algorithm>
#include <utility>

#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/ensemble/update_rule.hpp>

namespace artesian::detail {

/// A Gauss-Newton step of randomized maximum likelihood, with each fold's own Jacobian. The last
/// update moves the outputs too.
class RegressionRule final : public UpdateRule {
 public:
  /// A mean squared error in noise variances, summed over the rows, below which a model is linear.
  static constexpr double max_linear_error = 0.01;

  /// Replaces failed members, and early ones, by new draws.
  explicit RegressionRule(const UpdateContext& context)
      : context_{&context},
        is_linear_{context.regression.held_out_error() + context.components.omitted_variance <
                   max_linear_error} {
    const auto& [problem, state, anomalies, components, regression] = context;
    state.report.is_exact &= is_linear_;
    const double prior_chi_square = compute_median(state.report.phi.front()) /
                                    static_cast<double>(state.report.fitted_row_count);
    inflation_ = is_linear_ ? 1 : problem.schedule.get_inflation(state.iteration, prior_chi_square);
    replace_members();
    Members& members = state.members;
    Matrix displacements = problem.space.draw_prior(members.ids, problem.seed);
    for (Index j = 0; j < members.size(); ++j) {
      scale(displacements.col(j), -1);
      add_scaled(displacements.col(j), 1, members.scores.col(j));
      if (is_restarted(j)) add_scaled(members.scores.col(j), -1, displacements.col(j));
    }
    projected_displacements_ = context.project(std::move(displacements));
    score_weights_.setZero(state.history.run_count(), members.size());
    output_weights_ = score_weights_;
  }

  // A member keeps its perturbation of the observations.
  double noise_sd() const override { return 1; }
  Index noise_stream() const override { return 0; }

  void add_fold(const FoldProblem& problem) override {
    const auto& [fold, prior, likelihood, indices, residuals] = problem;
    const Matrix displacements = take_columns(projected_displacements_, indices);
    Matrix weights = multiply_tn(fold.coefficients, displacements);
    prior.component_factor.solve(weights);
    const LinearSystem system{prior, likelihood, inflation_};
    Matrix steps = system.require_valid().compute_steps(residuals, weights);
    // Exact draws must be runs, since rows that are not fitted need not be linear.
    if (squared_norm(multiply_nn(system.design(), steps)) >
        max_linear_error * static_cast<double>(steps.cols()))
      context_->state.report.is_exact = false;
    for (Index j = 0; j < steps.cols(); ++j) {
      if (is_restarted(at(indices, j))) add_scaled(steps.col(j), 1, weights.col(j));
    }
    const Matrix multipliers = prior.to_multipliers(std::move(steps));
    set_columns(score_weights_, indices, multiply_nn(fold.coefficients, multipliers));
    if (!is_last()) return;
    Matrix projected_steps = multiply_nn(fold.smoothed_coefficients, multipliers);
    if (is_linear_) add_scaled(projected_steps, -1, displacements);
    Matrix run_weights =
        context_->regression.compute_prediction_weights(fold.index, projected_steps);
    add_scaled(run_weights, 1, context_->regression.compute_residual_weights(fold, multipliers));
    set_columns(output_weights_, indices, run_weights);
  }

  void move_members() override {
    const auto& [problem, state, anomalies, components, regression] = *context_;
    Matrix steps = state.history.combine(score_weights_);
    problem.space.scale_groups(steps, regression.group_weights());
    problem.space.multiply_by_covariance(steps);
    add_scaled(state.members.scores, 1, steps);
    if (is_last()) add_product_nn(state.members.outputs, 1, anomalies, output_weights_);
  }

 private:
  bool is_last() const { return is_last_iteration(context_->problem, context_->state); }

  // A restarted member steps from its prior draw. Any other keeps the part of its displacement that
  // the new Jacobian does not see, whose effect on its outputs is known from its run.
  bool is_restarted(Index member_index) const {
    return is_linear_ || member_index >= retained_count_;
  }

  // A new member is placed at the ensemble's mean, where its outputs are known.
  void replace_members() {
    SmootherState& state = context_->state;
    Members& members = state.members;
    const SmootherSchedule& schedule = context_->problem.schedule;
    const Vector mean_scores = compute_mean_column(members.scores);
    const Vector mean_outputs = compute_mean_column(members.outputs);
    const Index available_count = context_->problem.space.get_available_count() - state.next_id;
    retained_count_ =
        schedule.replaces_members_after(state.iteration)
            ? std::clamp<Index>(schedule.member_count - available_count, 0, members.size())
            : members.size();
    if (!is_last())
      members.resize(retained_count_ +
                     std::min(schedule.member_count - retained_count_, available_count));
    for (Index j = retained_count_; j < members.size(); ++j) {
      at(members.ids, j) = state.next_id++;
      assign(members.scores.col(j), mean_scores);
      assign(members.outputs.col(j), mean_outputs);
    }
  }

  const UpdateContext* context_;
  bool is_linear_;
  double inflation_ = 1;
  Index retained_count_ = 0;
  Matrix projected_displacements_;  // From the members' prior draws.
  Matrix score_weights_;            // Of the runs, a column for each member.
  Matrix output_weights_;
};

}  // namespace artesian::detail
