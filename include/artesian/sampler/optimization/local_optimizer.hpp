#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/numerics/linalg/matrices.hpp>

namespace artesian::detail {

/// Maximizes the posterior density from one start, in the priors' standard normal space z.
///
/// Under a Gaussian likelihood the model's parameters take Levenberg-Marquardt steps. All other
/// coordinates are searched one at a time. Finite differences span a posterior standard deviation,
/// which averages over kinks and rounding noise, and a failed run is a rejected step.
class alignas(64) LocalOptimizer {
 public:
  LocalOptimizer(const Target& target, Index level, Random random)
      : random_{random},
        level_{level},
        inverse_temperature_{target.inverse_temperature},
        gauss_newton_count_{target.gaussian ? target.model_dimension : 0},
        difference_steps_{Vector::Constant(target.prior.dimension(), initial_search_step)},
        precision_{Matrix::Identity(difference_steps_.size(), difference_steps_.size())} {
    std::fill_n(difference_steps_.data(), gauss_newton_count_, initial_jacobian_step);
  }

  bool has_started() const { return log_density_ > -infinity; }
  bool is_converged() const { return is_converged_; }
  void mark_converged() { is_converged_ = true; }

  const Evaluation& best() const { return best_; }
  void discard_outputs() { best_.outputs.resize(0); }
  const Vector& z() const { return z_; }
  const Matrix& precision() const { return precision_; }
  double log_density() const { return log_density_; }

  /// Whether the precision holds the correlations between the model's parameters.
  bool has_correlations() const { return gauss_newton_count_ > 0 || has_full_hessian_; }

  /// The log probability of the mode, by Laplace's approximation.
  double log_laplace_mass() const {
    return has_started() ? log_density_ - factor_.log_determinant() / 2 : -infinity;
  }

  /// The squared Mahalanobis distance from this mode.
  double compute_squared_distance(const Vector& z) const {
    const Vector offset = z - z_;
    return dot(offset, multiply_vector(precision_, offset));
  }

  /// From the Laplace approximation, with its standard deviations times `sd_factor`.
  Vector draw_z(Random& random, double sd_factor = 1) const {
    Vector offset(z_.size());
    for (double& x : offset) x = sd_factor * random.normal();
    factor_.solve_transposed(offset);
    return z_ + offset;
  }

  /// Starts from a completed evaluation, with short steps that stay inside a narrow basin.
  void start_from(const Target& target, Evaluation evaluation) {
    z_ = target.prior.to_standard_normal(evaluation.point);
    log_density_ = compute_log_density(evaluation, z_);
    best_ = std::move(evaluation);
    difference_steps_.setConstant(initial_jacobian_step);
  }

  /// One round: finds a start if there is none, then updates every coordinate.
  SamplerTask iterate(const Target& target) {
    for (int attempt = 0; attempt < max_start_attempts && !has_started(); ++attempt)
      co_yield try_point(target,
                         target.prior.to_standard_normal(target.draw_initial_point(random_)));
    const double initial_log_density = log_density_;
    for (Index axis = gauss_newton_count_; has_started() && axis < z_.size(); ++axis)
      co_yield search_coordinate(target, axis);
    if (has_started() && gauss_newton_count_ > 0) co_yield take_gauss_newton_step(target);
    if (!factor_.factor(precision_)) {
      precision_.setIdentity();
      factor_.factor(precision_);
    }
    stall_count_ = log_density_ - initial_log_density > min_gain ? 0 : stall_count_ + 1;
    is_converged_ = !has_started() || stall_count_ >= 2;
  }

  /// A Newton step on all coordinates, from finite differences along each pair of them. It costs
  /// dimension² / 2 runs.
  SamplerTask take_newton_step(const Target& target) {
    const Index size = z_.size();
    const Vector from = z_;
    const double initial_log_density = log_density_;
    const Vector& h = difference_steps_;
    Matrix hessian(size, size);  // Of minus the log density.
    Vector forward_differences(size);
    Vector step(size);
    std::vector<Evaluation> probes;
    std::vector<Vector> probe_z;
    for (Index j = 0; j < size; ++j) {
      probe_z.assign(to_size(j + 2), from);
      probes.resize(probe_z.size());
      for (Index i = 0; i < j + 2; ++i) {
        at(probe_z, i)[j] += i <= j ? h[j] : -h[j];
        if (i < j) at(probe_z, i)[i] += h[i];
        if (!prepare_evaluation(at(probes, i), target, at(probe_z, i), Kind::model_and_likelihood))
          co_return;
      }
      co_yield std::span{probes};
      const auto get_change = [&](Index i) {
        return compute_log_density(at(probes, i), at(probe_z, i)) - initial_log_density;
      };
      forward_differences[j] = get_change(j);
      step[j] = (forward_differences[j] - get_change(j + 1)) / (2 * h[j]);
      hessian(j, j) = -(forward_differences[j] + get_change(j + 1)) / (h[j] * h[j]);
      for (Index i = 0; i < j; ++i)
        hessian(i, j) = hessian(j, i) =
            (forward_differences[i] + forward_differences[j] - get_change(i)) / (h[i] * h[j]);
    }
    Cholesky factor;
    if (!std::isfinite(compute_mean(hessian)) || !factor.factor(hessian)) co_return;
    factor.solve_system(step);
    precision_ = hessian;
    factor_ = factor;
    has_full_hessian_ = true;
    for (int halvings = 0; halvings < 4 && log_density_ == initial_log_density; ++halvings) {
      Vector to = from;
      add_scaled(to, std::ldexp(1.0, -halvings), step);
      co_yield try_point(target, to);
    }
    is_converged_ = log_density_ - initial_log_density < 2 * min_gain;
  }

  void serialize(StateArchive& archive) {
    archive("random", random_);
    archive("difference_steps", difference_steps_);
    archive("precision", precision_);
    archive("best", best_);
    archive("z", z_);
    archive("log_density", log_density_);
    archive("damping", damping_);
    archive("stall_count", stall_count_);
    archive("is_converged", is_converged_);
    archive("has_full_hessian", has_full_hessian_);
    if (archive.is_restoring()) factor_.factor(precision_);
  }

 private:
  using Kind = Evaluation::Kind;

  // In prior standard deviations. A Jacobian needs shorter differences than a line search.
  static constexpr double initial_search_step = 0.3;
  static constexpr double max_search_step = 0.5;
  static constexpr double initial_jacobian_step = 0.05;
  static constexpr double max_jacobian_step = 0.1;
  // Of a coordinate in one step; no local model holds beyond it.
  static constexpr double max_move = 1;
  static constexpr int max_start_attempts = 50;
  static constexpr int max_damping_attempts = 6;
  static constexpr double min_gain = 0.5;  // In log density: a move of one posterior sd.

  // Rounded, so that the last digits of a likelihood, which a constant changes, steer nothing.
  double compute_log_density(const Evaluation& evaluation, const Vector& z) const {
    const auto round = [](double x) { return std::round(x * 0x1p20) * 0x1p-20; };
    return round(inverse_temperature_ * evaluation.log_likelihood) - round(squared_norm(z) / 2);
  }

  // Returns false if `z` maps to a point outside the prior's support.
  bool prepare_evaluation(Evaluation& evaluation, const Target& target, const Vector& z,
                          Kind kind) const {
    evaluation = {.point = target.prior.from_standard_normal(z), .level = level_, .kind = kind};
    if (!evaluation.runs_model()) evaluation.outputs = best_.outputs;
    return target.prior.log_prior(evaluation.point) > -infinity;
  }

  // Evaluates `z`, sets `last_log_density_`, and moves there if that is higher.
  SamplerTask try_point(const Target& target, Vector z, Kind kind = Kind::model_and_likelihood) {
    Evaluation evaluation;
    if (prepare_evaluation(evaluation, target, z, kind)) co_yield evaluation;
    last_log_density_ = compute_log_density(evaluation, z);
    if (last_log_density_ > log_density_) {
      log_density_ = last_log_density_;
      best_ = std::move(evaluation);
      z_ = std::move(z);
    }
  }

  // Fits a parabola through three points, and steps to its vertex.
  SamplerTask search_coordinate(const Target& target, Index axis) {
    const bool is_hyperparameter = best_.outputs.size() > 0 && axis >= target.model_dimension;
    const Kind kind = is_hyperparameter ? Kind::likelihood_only : Kind::model_and_likelihood;
    const Vector from = z_;
    const double centre = log_density_;
    const double step = difference_steps_[axis];
    const auto move_by = [&](double step_count) {
      Vector z = from;
      z[axis] += step_count * step;
      return z;
    };
    co_yield try_point(target, move_by(-1), kind);
    const double below = last_log_density_;
    co_yield try_point(target, move_by(1), kind);
    const double above = last_log_density_;

    const double second_difference = 2 * centre - below - above;
    if (!std::isfinite(second_difference)) {
      difference_steps_[axis] = step / 3;
      co_return;
    }
    const double uphill = above > below ? 1 : -1;
    const double vertex = second_difference > 0
                              ? std::clamp((above - below) / (2 * second_difference),
                                           -max_move / step, max_move / step)
                              : 3 * uphill;
    constexpr double min_vertex_distance = 0.3;  // In steps; a nearer one gains under 0.05.
    if (std::abs(vertex) > min_vertex_distance) co_yield try_point(target, move_by(vertex), kind);
    precision_(axis, axis) = std::max(second_difference / (step * step), 1.0);
    difference_steps_[axis] = std::clamp(1 / std::sqrt(precision_(axis, axis)), step / 30,
                                         std::min(3 * step, max_search_step));
  }

  SamplerTask take_gauss_newton_step(const Target& target) {
    Evaluation centre;
    prepare_evaluation(centre, target, z_, Kind::linearize_likelihood);
    co_yield centre;
    if (!centre.linearized) co_return;

    std::vector<Evaluation> probes(to_size(gauss_newton_count_));
    Vector steps(gauss_newton_count_);
    for (Index j = 0; j < gauss_newton_count_; ++j) {
      // Inwards in a tail, so that a probe stays inside the prior; otherwise in a random direction.
      steps[j] =
          std::copysign(difference_steps_[j], std::abs(z_[j]) > 2 ? -z_[j] : random_.normal());
      Vector z = z_;
      z[j] += steps[j];
      if (!prepare_evaluation(at(probes, j), target, z, Kind::model_only))
        prepare_evaluation(at(probes, j), target, z_, Kind::model_only);
    }
    co_yield std::span{probes};
    const Vector gradient = update_gauss_newton_precision(*centre.linearized, probes, steps);

    const Vector from = z_;
    const double initial_log_density = log_density_;
    for (int attempt = 0; attempt < max_damping_attempts && log_density_ == initial_log_density;
         ++attempt) {
      co_yield try_point(target, solve_damped(from, gradient));
      damping_ = log_density_ > initial_log_density ? damping_ / 5 : std::max(8 * damping_, 2.0);
    }
  }

  // Sets the precision to JᵀΣ⁻¹J + I, and returns the gradient JᵀΣ⁻¹r − z.
  Vector update_gauss_newton_precision(const LinearizedLikelihood& linearized,
                                       const std::vector<Evaluation>& probes, const Vector& steps) {
    Matrix jacobian = Matrix::Zero(best_.outputs.size(), gauss_newton_count_);
    Matrix solved = jacobian;
    for (Index j = 0; j < gauss_newton_count_; ++j) {
      if (!at(probes, j).failure.empty()) continue;
      Vector column = at(probes, j).outputs - best_.outputs;
      scale(column, 1 / steps[j]);
      assign(jacobian.col(j), column);
      assign(solved.col(j), linearized.solve(column));
    }
    scale(solved, inverse_temperature_);
    const Matrix information = multiply_transposed(jacobian, solved);
    for (Index j = 0; j < gauss_newton_count_; ++j) {
      double& step = difference_steps_[j];
      if (!at(probes, j).failure.empty()) {
        step /= 2;
      } else if (information(j, j) > 0) {
        step = std::min(1 / std::sqrt(1 + information(j, j)), max_jacobian_step);
      } else {  // The outputs may be rounded, or flat near this point.
        step = std::min(3 * step, max_move);
      }
      for (Index i = 0; i < gauss_newton_count_; ++i)
        precision_(i, j) = information(i, j) + (i == j ? 1 : 0);
    }
    Vector gradient = multiply_transposed(solved, linearized.residuals(best_.outputs));
    add_scaled(gradient, -1, z_.head(gauss_newton_count_));
    return gradient;
  }

  // Raises the damping until no coordinate moves by more than `max_move`.
  Vector solve_damped(const Vector& from, const Vector& gradient) {
    constexpr int max_attempts = 60;  // Up to a damping of 1e28.
    Cholesky factor;
    Vector step = gradient;
    for (int attempt = 0; attempt < max_attempts;
         ++attempt, damping_ = std::max(3 * damping_, 1.0)) {
      Matrix system = precision_.topLeftCorner(gauss_newton_count_, gauss_newton_count_);
      for (Index j = 0; j < gauss_newton_count_; ++j) system(j, j) += damping_;
      step = gradient;
      if (!factor.factor(system)) continue;
      factor.solve_system(step);
      if (std::ranges::all_of(as_span(step), [](double x) { return std::abs(x) <= max_move; }))
        break;
    }
    Vector to = from;
    add_scaled(to.head(gauss_newton_count_), 1, step);
    return to;
  }

  Random random_;
  Index level_;
  double inverse_temperature_;
  Index gauss_newton_count_;  // The leading coordinates, which take Gauss-Newton steps.
  Vector difference_steps_;
  Matrix precision_;
  Cholesky factor_;
  Evaluation best_;
  Vector z_;
  double log_density_ = -infinity;
  double last_log_density_ = -infinity;
  double damping_ = 0;
  int stall_count_ = 0;
  bool is_converged_ = false;
  bool has_full_hessian_ = false;
};

}  // namespace artesian::detail
