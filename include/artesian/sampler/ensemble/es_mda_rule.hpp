#pragma once

#include <cmath>

#include <artesian/sampler/ensemble/update_rule.hpp>

namespace artesian::detail {

/// The update of Emerick and Reynolds (2013), from the sample covariances of all members. The last
/// iteration only runs the members.
class EsMdaRule final : public UpdateRule {
 public:
  /// `likelihood` is the one that whitened the components.
  EsMdaRule(const UpdateContext& context, const LinearizedLikelihood& likelihood)
      : context_{&context},
        inflation_{static_cast<double>(context.problem.schedule.iteration_count - 1)},
        component_anomalies_{compute_component_anomalies(context, likelihood)},
        prior_{multiply_tn(component_anomalies_, component_anomalies_),
               context.components.patterns},
        multipliers_{Matrix::Zero(context.components.count(), context.state.members.size())} {
    context.state.report.is_exact = false;
  }

  double noise_sd() const override { return std::sqrt(inflation_); }
  Index noise_stream() const override { return context_->state.iteration; }

  void add_fold(const FoldProblem& fold) override {
    const LinearSystem system{prior_, fold.likelihood, inflation_};
    const Matrix origin = Matrix::Zero(multipliers_.rows(), fold.residuals.cols());
    set_columns(
        multipliers_, fold.indices,
        prior_.to_multipliers(system.require_valid().compute_steps(fold.residuals, origin)));
  }

  void move_members() override {
    if (is_last_iteration(context_->problem, context_->state)) return;
    Members& members = context_->state.members;
    const Matrix cross_covariance =
        multiply_nn(subtract_mean_column(members.scores), component_anomalies_);
    add_product_nn(members.scores, 1 / std::sqrt(members.size() - 1), cross_covariance,
                   multipliers_);
  }

 private:
  static Matrix compute_component_anomalies(const UpdateContext& context,
                                            const LinearizedLikelihood& likelihood) {
    const Members& members = context.state.members;
    Matrix anomalies = multiply_tn(likelihood.whiten(subtract_mean_column(members.outputs)),
                                   context.components.whitened_patterns);
    divide(anomalies, std::sqrt(members.size() - 1));
    return anomalies;
  }

  const UpdateContext* context_;
  double inflation_;
  Matrix component_anomalies_;  // A row for each member; a factor of the sample covariance.
  OutputPrior prior_;
  Matrix multipliers_;
};

}  // namespace artesian::detail
