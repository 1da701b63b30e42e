#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <artesian/calibration/problem.hpp>
#include <artesian/calibration/surrogate/pilot.hpp>

namespace artesian::detail {

/// The likelihood with its hyperparameters fixed at their mode for one reference run. It ranks runs
/// and measures an emulator's errors in units of the noise, whatever the likelihood is.
class LikelihoodProbe {
 public:
  /// The reference is the best fit among the rows of `outputs`.
  LikelihoodProbe(const Problem& problem, LikelihoodEvaluator likelihood, const Matrix& outputs,
                  std::uint64_t seed)
      : likelihood_{std::move(likelihood)},
        values_{problem.parameters.values(get_median_point(problem.parameters))},
        run_log_likelihoods_(outputs.rows()) {
    constexpr int pass_count = 2;  // The hyperparameters change which run is best.
    const bool has_hyperparameters =
        problem.parameters.dimension() > problem.model_parameters.dimension();
    select_reference(outputs);
    for (int pass = 0; has_hyperparameters && pass < pass_count; ++pass) {
      const Vector previous = reference_;
      fit_hyperparameters(problem, seed);
      select_reference(outputs);
      if (equal(reference_, previous)) break;
    }
    is_poor_fit_ = problem.is_gaussian && test_misfit(problem.table());
    if (problem.is_gaussian && problem.gp_factor_seconds > 0 &&
        compute_log_likelihood(reference_) > -infinity) {
      linearized_ = likelihood_.linearize(reference_, 1);
      reference_deviance_ = compute_linearized_deviance(reference_);
    }
  }

  /// Of each row of the constructor's `outputs`.
  const Vector& run_log_likelihoods() const { return run_log_likelihoods_; }
  double best_log_likelihood() const { return best_log_likelihood_; }

  /// Whether the reference's residuals are far larger than Gaussian noise explains.
  bool is_poor_fit() const { return is_poor_fit_; }

  /// Minus infinity where the likelihood is not defined.
  double compute_log_likelihood(const Vector& outputs) {
    const double result = likelihood_.log_likelihood(values_, outputs, {});
    return result < infinity ? result : -infinity;
  }

  /// The log-likelihood minus that of the reference. With a GP error model it keeps the reference's
  /// covariance, which saves a factorization.
  double approximate_log_ratio(const Vector& outputs) {
    return linearized_ ? (reference_deviance_ - compute_linearized_deviance(outputs)) / 2
                       : compute_log_likelihood(outputs) - best_log_likelihood_;
  }

  /// That of the reference if there is a GP error model, and otherwise null.
  const LinearizedLikelihood* correlated_likelihood() const { return linearized_.get(); }

  /// Only for a Gaussian likelihood that is positive at `outputs`.
  std::shared_ptr<const LinearizedLikelihood> linearize(const Vector& outputs,
                                                        double inverse_temperature) {
    compute_log_likelihood(outputs);
    return likelihood_.linearize(outputs, inverse_temperature);
  }

  /// The second difference of the log-likelihood along `error`, which is errorᵀ Σ⁻¹ error under
  /// Gaussian noise. It is positive.
  double measure_squared_error(const Vector& error) {
    constexpr double min_result = 1e-12;
    constexpr int max_attempts = 12;
    if (best_log_likelihood_ == -infinity) return min_result;
    double step = 1;  // It is shortened until both points lie in the likelihood's domain.
    for (int attempt = 0; attempt < max_attempts; ++attempt, step /= 10) {
      double difference = 0;
      for (const double signed_step : {step, -step}) {
        Vector outputs = reference_;
        add_scaled(outputs, signed_step, error);
        difference -= approximate_log_ratio(outputs);
      }
      if (std::isfinite(difference))
        return std::max(std::abs(difference) / (step * step), min_result);
    }
    return 1 / min_result;
  }

 private:
  double compute_linearized_deviance(const Vector& outputs) const {
    const Vector residuals = linearized_->residuals(outputs);
    return dot(residuals, linearized_->solve(residuals));
  }

  // Compares χ² with its mean plus six sds.
  bool test_misfit(const Observations& table) {
    Vector exact = reference_;
    const std::vector<Index> rows = table.fitted_rows();
    for (const Index row : rows) exact[row] = table.value(row);
    const auto count = static_cast<double>(rows.size());
    return 2 * (compute_log_likelihood(exact) - best_log_likelihood_) >
           count + 6 * std::sqrt(2 * count);
  }

  void select_reference(const Matrix& outputs) {
    Index best = 0;
    for (Index i = 0; i < outputs.rows(); ++i) {
      run_log_likelihoods_[i] = compute_log_likelihood(get_row(outputs, i));
      if (run_log_likelihoods_[i] > run_log_likelihoods_[best]) best = i;
    }
    reference_ = get_row(outputs, best);
    best_log_likelihood_ = run_log_likelihoods_[best];
  }

  void fit_hyperparameters(const Problem& problem, std::uint64_t seed) {
    constexpr Index optimizer_count = 2;
    constexpr Index max_evaluations = 5000;
    const Index first = problem.model_parameters.size();
    Target target;
    for (Index p = first; p < problem.parameters.size(); ++p)
      target.prior.add(at(problem.parameters.names(), p), problem.parameters.prior(p));
    const auto set_values = [&](const Vector& point) {
      const Vector values = target.prior.values(point);
      std::copy_n(values.data(), values.size(), values_.data() + first);
    };
    const auto evaluate = [&](Evaluation& evaluation) {
      set_values(evaluation.point);
      evaluation.log_likelihood = compute_log_likelihood(reference_);
    };
    const ModeSearch search =
        run_mode_search(target, evaluate, optimizer_count, max_evaluations, seed);
    if (search.find_highest().has_started()) set_values(search.find_highest().best().point);
  }

  LikelihoodEvaluator likelihood_;
  Vector values_;  // Only those of the hyperparameters are read.
  Vector run_log_likelihoods_;
  Vector reference_;
  double best_log_likelihood_ = -infinity;
  std::shared_ptr<const LinearizedLikelihood> linearized_;
  double reference_deviance_ = 0;
  bool is_poor_fit_ = false;
};

}  // namespace artesian::detail
