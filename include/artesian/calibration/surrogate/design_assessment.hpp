#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <artesian/calibration/multilevel_likelihood_evaluator.hpp>
#include <artesian/calibration/surrogate/acquisition.hpp>
#include <artesian/calibration/surrogate/evaluator.hpp>
#include <artesian/calibration/surrogate/pilot.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/optimization/negligible_mode.hpp>

namespace artesian::detail {

/// The draws that represent a posterior between the rounds of a design.
inline constexpr Index posterior_point_count = 200;

/// What the finished runs say about the posterior, and where further runs would help. Three
/// densities treat the emulator's error in three ways: as noise, as a loss, and as an opportunity.
class DesignAssessment {
 public:
  /// `problem` and `likelihood` must outlive it.
  DesignAssessment(const Problem& problem, const LikelihoodEvaluator& likelihood,
                   const RunSet& runs, const GpOptions& options, std::uint64_t seed,
                   const ExecutorRef& executor)
      : probe_{problem, likelihood, runs.successes.outputs, seed},
        problem_{&problem},
        likelihood_{&likelihood},
        seed_{seed},
        fit_{std::make_shared<SurrogateFit>(
            fit_focused_gp(problem.model_parameters, runs, probe_, options, seed, executor))} {
    // The first runs are from the prior, and the fit's first ones are the best.
    const Index count = std::min(dimension() + 4, fit_->validation_runs.inputs.rows());
    Vector first = probe_.run_log_likelihoods().head(count);
    sort_values(as_span(first));
    prior_misfit_ = probe_.best_log_likelihood() - compute_quantile(as_span(first), 0.5);
    for (Index i = 0; i < count; ++i) {
      highest_log_density_ = std::max(
          highest_log_density_, compute_log_density(get_row(fit_->validation_runs.inputs, i),
                                                    get_row(fit_->validation_runs.outputs, i)));
    }
  }

  Index dimension() const { return problem_->model_parameters.dimension(); }

  /// Among the runs, as `compute_log_density` gives it.
  double highest_log_density() const { return highest_log_density_; }

  /// How far the log-likelihood of a typical draw from the prior is below the best.
  double prior_misfit() const { return prior_misfit_; }

  const std::shared_ptr<const SurrogateFit>& fit() const { return fit_; }
  const LikelihoodProbe& probe() const { return probe_; }

  /// Draws of the tempered posterior, in random order. The same resampled to the posterior itself.
  const std::vector<Vector>& tempered_points() const { return tempered_points_; }
  const std::vector<Vector>& posterior_points() const { return posterior_points_; }

  /// Samples the tempered posterior, with the emulator's error near `previous_points` as noise, so
  /// that the outputs which it predicts well locate the posterior first. Returns the result of
  /// cross-validation on the new posterior.
  ErrorBound sample_posterior(std::vector<Vector> previous_points, Index batch_size) {
    if (previous_points.empty()) previous_points = select_starts(1);
    const StageConfig config{
        .surrogate = std::make_shared<SurrogateEvaluator>(
            make_focused_evaluator(fit_, std::move(previous_points), SurrogateError::correlated,
                                   FailureClassifier::sure_probability)),
        .uses_model = false};
    Target target = config.make_target(*problem_);
    target.inverse_temperature = get_inverse_temperature();
    MultilevelLikelihoodEvaluator likelihood{*problem_, *likelihood_};
    const auto evaluate = [&](Evaluation& evaluation) {
      likelihood.set_point(evaluation);
      likelihood.evaluate_without_model(evaluation, config);
    };
    std::vector<double> weights;
    for (const Draw& draw :
         run_pilot(target, evaluate, std::max(min_draw_count, 4 * batch_size), seed_)) {
      weights.push_back((1 - target.inverse_temperature) * draw.log_likelihood);
      tempered_points_.emplace_back(draw.point.head(dimension()));
    }
    if (weights.empty()) return {};
    const double max_weight = std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - max_weight);
    for (const std::size_t index : resample_indices(weights, posterior_point_count))
      posterior_points_.push_back(tempered_points_[index]);
    return cross_validate(*fit_, probe_, posterior_points_, seed_);
  }

  /// Draws from the tempered expected log-likelihood. They stay near the best runs, and step as far
  /// as the predicted gain exceeds the error, as in a trust region method.
  std::vector<Vector> sample_near_best_runs() {
    const auto density = [&](double log_ratio, double squared_error) {
      return Tempered{log_ratio - squared_error / 2, get_inverse_temperature()};
    };
    return get_points(run_pilot(make_target(select_starts(4)), make_evaluate(density),
                                min_draw_count, seed_ + 1));
  }

  /// Points outside the posterior at which the emulator's error could hide a fit as good as the
  /// best run's. Empty if they hold a negligible part of that optimistic density.
  std::vector<Candidate> find_unresolved_points() {
    constexpr double max_negligible_fraction = 0.05;
    const std::vector<Draw> draws =
        run_pilot(make_target(draw_prior_points()), make_evaluate(temper_by_error), min_draw_count,
                  seed_ + 2);
    std::vector<Candidate> candidates = select_unresolved(get_points(draws));
    if (static_cast<double>(candidates.size()) <
        max_negligible_fraction * static_cast<double>(draws.size()))
      candidates.clear();
    return candidates;
  }

  /// The emulator's local optima at which its error could hide such a fit. They may be too narrow
  /// to show in the optimistic density.
  std::vector<Candidate> find_unresolved_optima() {
    constexpr Index optimizer_count = 48;
    constexpr Index max_iterations = 15;
    const Target target = make_target({});
    const auto density = [](double log_ratio, double /*squared_error*/) {
      return Tempered{log_ratio, 1};
    };
    ModeSearch search = run_mode_search(
        target, make_evaluate(density), optimizer_count,
        max_iterations * ModeSearch::count_runs_per_round(target, optimizer_count), seed_ + 3);
    std::vector<Vector> points;
    for (Index i = 0; i < optimizer_count; ++i) {
      if (search.get_optimizer(i).has_started())
        points.push_back(search.get_optimizer(i).best().point);
    }
    return select_unresolved(points);
  }

  /// The draws of the posterior at which the model may or may not fail. Empty if they are few.
  std::vector<Vector> find_ambiguous_points() const {
    constexpr double max_negligible_fraction = 0.15;
    std::vector<Vector> points = posterior_points_;
    std::erase_if(points, [&](const Vector& point) {
      return !fit_->classifier.is_ambiguous(as_span(point));
    });
    if (static_cast<double>(points.size()) <
        max_negligible_fraction * static_cast<double>(posterior_points_.size()))
      points.clear();
    return points;
  }

  Vector predict(const Vector& point) const {
    Vector outputs(problem_->table().size());
    fit_->predict(as_span(point), as_span(outputs));
    return outputs;
  }

  /// The log posterior density of a run's outputs, in the priors' standard normal space.
  double compute_log_density(const Vector& point, const Vector& outputs) {
    return probe_.compute_log_likelihood(outputs) -
           squared_norm(problem_->model_parameters.to_standard_normal(point.head(dimension()))) / 2;
  }

 private:
  static constexpr Index min_draw_count = 400;
  static constexpr int start_count = 256;

  struct Tempered {
    double log_likelihood;
    double inverse_temperature;
  };

  // About a third of the tempered draws are effective for the posterior.
  double get_inverse_temperature() const {
    return 1 / (1 + 2 / std::sqrt(static_cast<double>(dimension())));
  }

  // The runs are in descending order of fit, so a higher `power` selects better ones.
  std::vector<Vector> select_starts(double power) const {
    const Matrix& inputs = fit_->validation_runs.inputs;
    std::vector<Vector> starts;
    for (int i = 0; i < start_count; ++i) {
      const double fraction = std::pow(static_cast<double>(i) / start_count, power);
      starts.push_back(
          get_row(inputs, static_cast<Index>(fraction * static_cast<double>(inputs.rows()))));
    }
    return starts;
  }

  std::vector<Vector> draw_prior_points() const {
    Random random{seed_, "prior points"};
    std::vector<Vector> points(start_count);
    for (Vector& point : points) point = problem_->model_parameters.draw(random);
    return points;
  }

  static Tempered temper_by_error(double log_ratio, double squared_error) {
    constexpr double error_dimension = 4;  // An emulator's error has few effective directions.
    return {std::min(log_ratio, 0.0), 1 / (1 + squared_error / error_dimension)};
  }

  // Those that could fit, and whose error is well above that in the posterior.
  std::vector<Candidate> select_unresolved(std::span<const Vector> points) {
    const double min_log_density = -get_negligible_log_ratio(dimension());
    const double max_squared_error =
        std::max(1.0, 4 * compute_mean_squared_error(fit_->error_field, tempered_points_));
    std::vector<Candidate> candidates;
    for (const Vector& point : points) {
      const double squared_error = fit_->error_field.estimate(as_span(point)).squared_error;
      if (squared_error <= max_squared_error) continue;
      const auto [log_ratio, inverse_temperature] =
          temper_by_error(probe_.approximate_log_ratio(predict(point)), squared_error);
      if (inverse_temperature * log_ratio > min_log_density)
        candidates.push_back({point, std::exp(inverse_temperature * log_ratio)});
    }
    return candidates;
  }

  Target make_target(std::vector<Vector> starts) const {
    const Index output_count = problem_->table().size();
    const double seconds =
        estimate_emulator_seconds(fit_->validation_runs.inputs.size(), output_count);
    return {.prior = problem_->model_parameters,
            .levels = {{seconds, output_count, seconds + problem_->gp_solve_seconds}},
            .model_dimension = dimension(),
            .gaussian = problem_->is_gaussian,
            .training_points = std::move(starts)};
  }

  // `density` takes the emulator's log-likelihood minus that of the best run, and its squared error
  // in units of the noise. The hyperparameters stay fixed.
  template <std::invocable<double, double> Density>
  std::function<void(Evaluation&)> make_evaluate(Density density) {
    return [this, density](Evaluation& evaluation) {
      const std::span<const double> point = as_span(evaluation.point);
      if (fit_->classifier.predict(point) > FailureClassifier::sure_probability) {
        evaluation.failure = "the model is expected to fail";
        return set_log_likelihood(evaluation, -infinity);
      }
      evaluation.failure.clear();
      if (evaluation.runs_model()) evaluation.outputs = predict(evaluation.point);
      if (evaluation.kind == Evaluation::Kind::model_only) return;
      const Tempered tempered = density(probe_.approximate_log_ratio(evaluation.outputs),
                                        fit_->error_field.estimate_pinned(point));
      set_log_likelihood(evaluation, tempered.inverse_temperature * tempered.log_likelihood);
      if (evaluation.kind == Evaluation::Kind::linearize_likelihood && problem_->is_gaussian &&
          evaluation.log_likelihood > -infinity)
        evaluation.linearized = probe_.linearize(evaluation.outputs, tempered.inverse_temperature);
    };
  }

  LikelihoodProbe probe_;
  const Problem* problem_;
  const LikelihoodEvaluator* likelihood_;
  std::uint64_t seed_;
  std::shared_ptr<const SurrogateFit> fit_;
  double highest_log_density_ = -infinity;
  double prior_misfit_ = 0;
  std::vector<Vector> tempered_points_;
  std::vector<Vector> posterior_points_;
};

}  // namespace artesian::detail
