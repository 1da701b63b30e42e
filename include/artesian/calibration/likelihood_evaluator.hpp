#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/bound_noise.hpp>
#include <artesian/calibration/censored_rows.hpp>
#include <artesian/calibration/inequalities.hpp>
#include <artesian/calibration/noise_rows.hpp>
#include <artesian/error_model/censored_gaussian.hpp>
#include <artesian/error_model/linearized_gaussian.hpp>

namespace artesian::detail {

/// Computes the log-likelihood of a model's outputs. It holds a workspace, so each worker has a
/// copy.
class alignas(64) LikelihoodEvaluator {
 public:
  /// `table` must outlive it if the noise reads the columns of its rows.
  LikelihoodEvaluator(const Observations& table, const std::vector<GpTerm>& terms, BoundNoise noise)
      : noise_{std::move(noise)},
        gaussian_{table, terms, find_fitted_rows(table, true)},
        rows_{noise_, table, order_rows(table), table},
        inequalities_{table},
        censored_gaussian_{table, gaussian_.rows()},
        censored_rows_{noise_, rows_},
        residuals_(rows_.gaussian_count()),
        variances_(rows_.gaussian_count()) {}

  double log_likelihood(const Vector& values, const Vector& outputs, const OutputError& error) {
    if (!rows_.update(noise_, values, inequalities_.substitute_outputs(outputs), false))
      return -infinity;
    double sum = rows_.log_jacobians().sum();
    if (residuals_.size() > 0) {
      update_residuals(values);
      sum += censored_gaussian_.condition(
          gaussian_, values, outputs, residuals_, variances_,
          rows_.transform_error(inequalities_.decorrelate_error(error)));
    }
    return sum + censored_rows_.compute_correction(noise_, values, rows_) +
           noise_.compute_log_density(values, rows_.non_gaussian_readings(),
                                      rows_.non_gaussian_simulated());
  }

  /// Of `outputs` whose likelihood is zero; see `Evaluation::violation`.
  double compute_violation(const Vector& values, const Vector& outputs) {
    if (!rows_.update(noise_, values, inequalities_.substitute_outputs(outputs), false))
      return infinity;
    const double violation = noise_.compute_violation(values, rows_.non_gaussian_readings(),
                                                      rows_.non_gaussian_simulated());
    if (violation > 0) return violation;
    return infinity;  // The likelihood is zero for another reason.
  }

  /// One score for each of `rows()`. That of a Gaussian row is conditional on all other rows.
  std::vector<RowScore> score_rows(const Vector& values, const Vector& outputs,
                                   const OutputError& error) {
    if (!(log_likelihood(values, outputs, error) > -infinity))
      fail("a draw of the posterior has zero likelihood under these policies");
    std::vector<RowScore> scores(rows().size());
    const GaussianResiduals::Conditionals conditionals = gaussian_.leave_one_out();
    for (Index i = 0; i < residuals_.size(); ++i)
      at(scores, i) = {conditionals.compute_log_density(i), normal_cdf(conditionals.z[i])};
    censored_gaussian_.score_rows(scores);
    noise_.score_rows(values, rows_.non_gaussian_readings(), rows_.non_gaussian_simulated(),
                      std::span{scores}.subspan(to_size(residuals_.size())));
    censored_rows_.score_rows(rows_, scores);
    for (Index i = 0; i < rows_.log_jacobians().size(); ++i)
      at(scores, i).log_density += rows_.log_jacobians()[i];
    return scores;
  }

  /// Whether the difference between two runs of one point would matter near the posterior. Far from
  /// it even solver noise changes the log-likelihood, so the outputs must differ too: by more than
  /// one noise sd in total, and by more than 1 % of the residuals.
  bool differ_significantly(const Vector& values, const Vector& first, const Vector& second) {
    const double change = log_likelihood(values, first, {}) - log_likelihood(values, second, {});
    if (std::abs(change) <= negligible_log_likelihood_change) return false;
    rows_.update(noise_, values, inequalities_.substitute_outputs(second), true);
    const Vector repeat = rows_.simulated();
    rows_.update(noise_, values, inequalities_.substitute_outputs(first), true);
    const std::vector<NoiseVariance> variances =
        noise_.compute_variances(values, rows_.readings(), as_span(rows_.simulated()));
    double squared_difference = 0;
    double squared_residual = 0;
    bool has_variances = true;
    for (Index i = 0; i < rows_.size(); ++i) {
      const double output = rows_.simulated()[i];
      const double variance = at(variances, i).measurement + at(variances, i).unresolvable;
      const double divisor = variance > 0 ? variance : 1;
      has_variances &= variance > 0;
      squared_difference += std::pow(repeat[i] - output, 2) / divisor;
      squared_residual += std::pow(at(rows_.readings(), i).value - output, 2) / divisor;
    }
    // If both likelihoods are zero, `change` is NaN, and the outputs must differ by 10 %.
    return squared_difference >
           (has_variances ? 1 : 0) + (std::isnan(change) ? 1e-2 : 1e-4) * squared_residual;
  }

  /// Whether every fitted row is Gaussian, after its transform.
  bool gaussian() const { return rows_.gaussian_count() == rows_.size(); }

  /// Fixes the covariance of the last evaluation and linearizes the transforms. `outputs` are those
  /// of that evaluation, before any bias correction. Requires `gaussian()`.
  std::shared_ptr<const LinearizedLikelihood> linearize(const Vector& outputs,
                                                        double inverse_temperature) const {
    return std::make_shared<LinearizedGaussian>(gaussian_, outputs, rows_.slopes(),
                                                inequalities_.find_satisfied_rows(outputs),
                                                inverse_temperature);
  }

  /// The same policies and hyperparameters, on a subset of the table.
  LikelihoodEvaluator restrict_to(const Observations& subset) const {
    std::vector<GpTerm> terms;
    for (const auto& block : gaussian_.blocks()) {
      const GpTerm& term = block.solver.term();
      if (!subset.fitted_rows(term.group).empty()) terms.push_back(term);
    }
    return {subset, terms, noise_};
  }

  /// Whether a GP can use the approximate solver.
  bool may_approximate() const {
    return std::ranges::any_of(gaussian_.blocks(),
                               [](const auto& block) { return block.solver.may_approximate(); });
  }

  const BoundNoise& noise() const { return noise_; }

  /// The fitted rows, in the order that the solvers require.
  const std::vector<Index>& rows() const { return rows_.rows(); }

  /// Conditioned on the outputs of the last evaluation.
  const GaussianResiduals& residuals() const { return gaussian_; }

 private:
  static constexpr double negligible_log_likelihood_change = 0.1;

  void update_residuals(const Vector& values) {
    if (observed_.size() > 0) {
      residuals_ = observed_ - rows_.simulated().head(observed_.size());
      return;
    }
    noise_.compute_residuals(values, rows_.readings(), rows_.simulated(), residuals_, variances_);
    if (!noise_.has_constant_variances()) return;
    observed_.resize(residuals_.size());
    for (Index i = 0; i < observed_.size(); ++i) observed_[i] = at(rows_.readings(), i).value;
  }

  std::vector<Index> find_fitted_rows(const Observations& table, bool is_gaussian) const {
    return table.rows([&](Index row) {
      return table.fitted(row) && noise_.is_gaussian(table.get_group_index(row)) == is_gaussian;
    });
  }

  std::vector<Index> order_rows(const Observations& table) const {
    std::vector<Index> rows = gaussian_.rows();
    for (const Index row : find_fitted_rows(table, false)) rows.push_back(row);
    return rows;
  }

  BoundNoise noise_;
  GaussianResiduals gaussian_;
  NoiseRows rows_;
  Inequalities inequalities_;
  CensoredGaussian censored_gaussian_;
  CensoredRows censored_rows_;
  Vector residuals_;  // Of the Gaussian rows, as are the variances.
  Vector variances_;
  Vector observed_;  // Empty unless `variances_` are final.
};

/// Binds both policies, which add their hyperparameters to `parameters`.
inline LikelihoodEvaluator bind_policies(const ErrorPolicies& policies, const Observations& table,
                                         Parameters& parameters,
                                         std::vector<SerialError>* serial_errors = nullptr) {
  if (table.fitted_rows().empty()) {
    fail("there is nothing to fit: all ", table.size(),
         " observations are held out or have no value");
  }
  Binding binding{table, parameters};
  const std::vector<GpTerm> terms = policies.bind_terms(binding);
  for (const GpTerm& term : terms) binding.mark_gp(term.group);
  BoundNoise noise = policies.bind_noise(binding);
  for (const GpTerm& term : terms) {
    if (noise.is_gaussian(term.group)) continue;
    fail("group '", at(table.groups(), term.group), "' has a GP, which integrates out only under ",
         "Gaussian noise; give it a Gaussian likelihood, or set .group on the GpError");
  }
  if (serial_errors != nullptr) *serial_errors = binding.serial_errors();
  return {table, terms, std::move(noise)};
}

template <ErrorModel E, Likelihood L>
LikelihoodEvaluator make_likelihood_evaluator(const E& error_model, const L& likelihood,
                                              const Observations& table, Parameters& parameters) {
  return bind_policies({error_model, likelihood}, table, parameters);
}

}  // namespace artesian::detail
