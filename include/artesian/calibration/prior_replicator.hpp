#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/calibration/sd_rule.hpp>

namespace artesian::detail {

/// Adds structural error and noise to a model's outputs, without conditioning on any observation.
/// Each worker has a copy.
class PriorReplicator {
 public:
  /// A GP is drawn jointly at the `joint_rows` of its group, and independently at the others. The
  /// arguments must outlive it.
  PriorReplicator(const LikelihoodEvaluator& likelihood, const Observations& table,
                  const std::vector<std::vector<Index>>& joint_rows)
      : noise_{likelihood.noise()},
        rows_{noise_, table, make_index_range(0, table.size()), table},
        sd_rules_{table} {
    for (Index row = 0; row < table.size(); ++row) is_fitted_.push_back(table.fitted(row));
    for (const GaussianResiduals::Block& block : likelihood.residuals().blocks()) {
      const GpTerm& term = block.solver.term();
      gps_.push_back({&term,
                      {term, table, table.rows([&](Index row) {
                         return table.get_group_index(row) == term.group;
                       })},
                      {term, table, at(joint_rows, term.group)}});
    }
  }

  /// The draws of a GP whose covariance could not be factored, so that all rows were independent.
  Index failed_factorization_count() const { return failed_factorization_count_; }

  /// `values` include the hyperparameters.
  Vector replicate(const Vector& values, const Vector& outputs, Random& random) {
    Vector errors = Vector::Zero(outputs.size());
    for (Gp& gp : gps_) draw_gp(gp, values, outputs, random, errors);
    sd_rules_.fill_missing_sds(rows_, is_fitted_, outputs);
    rows_.update(noise_, values, outputs, true);
    Vector samples = rows_.simulated();
    const std::vector<NoiseVariance> variances =
        noise_.compute_variances(values, rows_.readings(), as_span(samples));
    for (Index k = 0; k < rows_.gaussian_count(); ++k) {
      const auto [measurement, unresolvable] = at(variances, k);
      samples[k] +=
          errors[at(rows_.rows(), k)] + std::sqrt(measurement + unresolvable) * random.normal();
    }
    noise_.add_noise(values, rows_.non_gaussian_readings(),
                     as_span(samples).subspan(to_size(rows_.gaussian_count())), random);
    Vector result(outputs.size());
    std::optional<Transform> transform;
    for (Index k = 0, group = -1; k < rows_.size(); ++k) {
      if (std::exchange(group, at(rows_.readings(), k).group) != at(rows_.readings(), k).group)
        transform = noise_.get_transform(values, group);
      const double value = transform ? transform->inverse(samples[k]) : samples[k];
      result[at(rows_.rows(), k)] = std::clamp(value, -max_magnitude, max_magnitude);
    }
    return result;
  }

 private:
  // An inverse transform of wide noise can overflow, and sums of squares must stay finite.
  static constexpr double max_magnitude = 1e100;

  struct Gp {
    const GpTerm* term;
    InputPoints inputs;
    InputPoints joint_inputs;
  };

  void draw_gp(Gp& gp, const Vector& values, const Vector& outputs, Random& random,
               Vector& errors) {
    constexpr double relative_jitter = 1e-8;
    const BoundKernel kernel{gp.term->covariance, values};
    gp.inputs.update(outputs);
    gp.joint_inputs.update(outputs);
    const Vector variances = kernel.compute_variances(view_points(gp.inputs.points()));
    for (Index i = 0; const Index row : gp.inputs.rows())
      errors[row] = std::sqrt(variances[i++]) * random.normal();
    // The solver factors I + W K W, so a large weight leaves K with a little jitter.
    const double weight = 1 / std::sqrt(relative_jitter * variances.maxCoeff());
    Vector variates(gp.joint_inputs.points().cols());
    for (double& z : variates) z = random.normal() / weight;
    if (std::isfinite(weight) && solver_.factor(kernel, view_points(gp.joint_inputs.points()),
                                                Vector::Constant(variates.size(), weight))) {
      const Vector joint = solver_.cholesky().multiply(variates);
      for (Index i = 0; const Index row : gp.joint_inputs.rows()) errors[row] = joint[i++];
    } else if (variances.maxCoeff() != 0) {
      ++failed_factorization_count_;
    }
    if (!gp.term->mean) return;
    for (Index i = 0; const Index row : gp.inputs.rows())
      errors[row] += gp.term->mean(values, as_span(gp.inputs.points().col(i++)));
  }

  BoundNoise noise_;
  NoiseRows rows_;
  GroupSdRules sd_rules_;
  std::vector<bool> is_fitted_;
  std::vector<Gp> gps_;
  DenseSolver solver_;
  Index failed_factorization_count_ = 0;
};

}  // namespace artesian::detail
