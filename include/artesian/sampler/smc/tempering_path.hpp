#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/evidence/fitted_density.hpp>

namespace artesian::detail {

/// The densities q^(1 − β) (prior × likelihood)^β, from the start density q to the posterior.
/// Before them there may be the densities q exp(−β violation), which lead into the region of
/// positive likelihood as β grows without limit.
///
/// Kernels sample prior × exp(β × log-likelihood), so the path replaces the log-likelihood of each
/// evaluation by the value that makes this its present density.
class TemperingPath {
 public:
  /// Of the draws. With fewer inside the region of positive likelihood, the penalty is needed.
  static constexpr double min_inside_fraction = 0.25;

  /// `prior` must outlive it. Without `start`, q is the prior.
  TemperingPath(const Parameters& prior, std::optional<FittedDensity> start)
      : prior_{&prior}, start_{std::move(start)} {}

  bool starts_from_prior() const { return !start_; }
  Vector draw_start(Random& random) const {
    return start_ ? start_->draw(random) : prior_->draw(random);
  }

  double inverse_temperature() const { return beta_; }
  const std::vector<double>& inverse_temperatures() const { return betas_; }
  bool is_penalized() const { return is_penalized_; }
  bool has_reached_posterior() const { return beta_ == 1 && !is_penalized_; }

  void begin_penalty() { is_penalized_ = true; }

  /// Takes a completed evaluation, and gives what the kernels must see.
  double substitute_log_likelihood(const Evaluation& evaluation) const {
    if (is_penalized_) {
      const double penalty = evaluation.log_likelihood > -infinity ? 0 : evaluation.violation;
      return -penalty + (beta_ > 0 ? compute_start_offset(evaluation.point) / beta_ : 0);
    }
    if (beta_ == 0 || beta_ == 1 || !start_) return evaluation.log_likelihood;
    return evaluation.log_likelihood + (1 / beta_ - 1) * compute_start_offset(evaluation.point);
  }

  /// If enough of `draws` have a positive likelihood, keeps those and returns to β = 0; their
  /// log-likelihoods must then be set again. Throws if the draws have converged on a violation.
  bool try_end_penalty(std::vector<Draw>& draws) {
    constexpr double tolerance = 1e-12;
    constexpr double min_relative_range = 1e-3;
    Vector violations(std::ssize(draws));
    std::vector<Index> inside_indices;
    for (Index i = 0; const Draw& draw : draws) {
      violations[i] = -compute_potential(draw, compute_start_offset(draw.point));
      if (violations[i] <= tolerance * std::abs(draw.log_likelihood)) inside_indices.push_back(i);
      ++i;
    }
    const double min_violation = violations.minCoeff();
    if (compute_median(violations) < (1 + min_relative_range) * min_violation && beta_ > 0) {
      fail("no parameters were found that meet all the limits: the violation fell no lower than ",
           min_violation, ". Widen the limits, or improve the model");
    }
    if (static_cast<double>(inside_indices.size()) <
        min_inside_fraction * static_cast<double>(draws.size()))
      return false;
    std::vector<Draw> inside_draws;
    inside_draws.reserve(inside_indices.size());
    for (const Index i : inside_indices) inside_draws.push_back(std::move(at(draws, i)));
    draws = std::move(inside_draws);
    is_penalized_ = false;
    beta_ = 0;
    return true;
  }

  /// Raises β until the ESS of the weights falls to `ess_fraction` of the `draws`, and sets their
  /// weights and log-likelihoods for it.
  void advance(std::vector<Draw>& draws, double ess_fraction) {
    Vector start_offsets(std::ssize(draws));
    Vector potentials(std::ssize(draws));
    for (Index i = 0; const Draw& draw : draws) {
      start_offsets[i] = compute_start_offset(draw.point);
      potentials[i] = compute_potential(draw, start_offsets[i]);
      ++i;
    }
    shift(potentials, -potentials.maxCoeff());
    const double step = find_step(potentials, ess_fraction);
    const Vector weights = compute_weights(potentials, step);
    const double previous = beta_;
    beta_ = !is_penalized_ && step == 1 - beta_ ? 1 : beta_ + step;
    if (!is_penalized_) betas_.push_back(beta_);
    const double first_divisor = is_penalized_ ? infinity : 1;
    const double change = 1 / beta_ - 1 / (previous > 0 ? previous : first_divisor);
    for (Index i = 0; Draw & draw : draws) {
      draw.weight = weights[i];
      if (start_) draw.log_likelihood += change * start_offsets[i];
      ++i;
    }
  }

  void serialize(StateArchive& archive) {
    archive("beta", beta_);
    archive("betas", betas_);
    archive("is_penalized", is_penalized_);
  }

 private:
  // log(q / prior).
  double compute_start_offset(const Vector& point) const {
    return start_ ? start_->compute_log_density(point) - prior_->log_prior(point) : 0;
  }

  // The derivative of the log density with respect to β.
  double compute_potential(const Draw& draw, double start_offset) const {
    if (beta_ == 0 && is_penalized_) return draw.log_likelihood;
    return draw.log_likelihood - start_offset / (beta_ > 0 ? beta_ : 1);
  }

  static Vector compute_weights(Vector potentials, double step) {
    for (double& x : potentials) x = std::exp(step * x);
    return potentials;
  }

  // By bisection of the step's logarithm, since log-likelihoods may have any size.
  double find_step(const Vector& potentials, double ess_fraction) const {
    constexpr int bisection_count = 40;
    constexpr double max_penalty_growth = 100;
    const auto is_feasible = [&](double step) {
      const Vector weights = compute_weights(potentials, step);
      return compute_mean(weights) * compute_sum(weights) >= ess_fraction * squared_norm(weights);
    };
    double upper = is_penalized_ ? (beta_ > 0 ? max_penalty_growth * beta_ : 1e6) : 1 - beta_;
    if (is_feasible(upper)) return upper;
    double lower = std::max(1e-12 * beta_, 1e-300);
    for (int i = 0; i < bisection_count; ++i) {
      const double middle = std::sqrt(lower) * std::sqrt(upper);
      (is_feasible(middle) ? lower : upper) = middle;
    }
    return lower;
  }

  const Parameters* prior_;
  std::optional<FittedDensity> start_;
  double beta_ = 0;
  std::vector<double> betas_;
  bool is_penalized_ = false;
};

}  // namespace artesian::detail
