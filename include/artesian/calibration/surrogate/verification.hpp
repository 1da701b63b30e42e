#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/run_list.hpp>
#include <artesian/calibration/surrogate/acquisition.hpp>
#include <artesian/calibration/surrogate/cross_validation.hpp>

namespace artesian::detail {

/// Tests a surrogate's posterior: against runs of the model at some draws, or by cross-validation.
class Verification {
 public:
  /// `draws` are the posterior's draws with outputs; there are some. They and `problem` must
  /// outlive it.
  Verification(const Problem& problem, const std::vector<Draw>& draws, std::uint64_t seed)
      : problem_{&problem},
        seed_{seed},
        draws_{resample(draws, seed)},
        estimator_{stack_rows(get_points(draws_), problem.parameters.dimension())} {}

  const ErrorBound& bound() const { return bound_; }
  Index comparison_count() const { return std::ssize(ratios_); }

  /// Overdue runs may be those of one part of the posterior, which is then unchecked.
  bool has_too_few_comparisons() const {
    constexpr double min_fraction = 0.85;
    return static_cast<double>(ratios_.size()) <
           min_fraction * static_cast<double>(selected_.size());
  }

  /// The model's coordinates of equally weighted draws, in random order.
  std::vector<Vector> collect_model_points() const {
    std::vector<Vector> points = get_points(draws_);
    for (Vector& point : points) point.conservativeResize(dimension());
    return points;
  }

  /// Selects up to `count` new draws at which to run the model. Half of the probability goes with
  /// their squared distance from the mean, since the tails decide an sd.
  std::vector<Vector> select_check_points(Index count) {
    Vector extremeness(std::ssize(draws_));
    for (Index i = 0; const Draw* draw : draws_)
      extremeness[i++] = estimator_.compute_extremeness(draw->point);
    shift(extremeness, std::max(compute_mean(extremeness), 1.0));
    std::vector<Index> order = sort_descending(extremeness);
    std::erase_if(order, [&](Index i) { return is_selected(at(draws_, i)->point); });
    std::vector<double> weights;
    weights.reserve(order.size());
    for (const Index i : order) weights.push_back(extremeness[i]);
    std::vector<Vector> points;
    const double offset = Random{seed_, "check", std::ssize(selected_)}.uniform();
    for (const std::size_t position : resample_indices(weights, count, offset)) {
      Draw draw = *at(draws_, order[position]);
      draw.weight = 1 / weights[position];
      if (!points.empty() && equal(points.back(), draw.point)) {
        selected_.back().weight += draw.weight;
      } else {
        points.push_back(draw.point);
        selected_.push_back(std::move(draw));
      }
    }
    return points;
  }

  /// Selects the draws at `points` instead, as a checkpoint has recorded them, and returns them.
  std::vector<Vector> select_draws_at(const std::vector<Vector>& points) {
    for (const Vector& point : points) {
      const auto found =
          std::ranges::find_if(draws_, [&](const Draw* draw) { return equal(draw->point, point); });
      if (found == draws_.end()) fail("the checkpoint's check does not match its draws");
      selected_.push_back(**found);
    }
    return points;
  }

  /// Takes the runs at the last selected points. A failed run has no posterior probability, unless
  /// the failures are within `random_failure_rate` of the runs, and unrelated to the parameters.
  void compare(const RunList& runs, LikelihoodEvaluator likelihood, double random_failure_rate,
               SurrogateReport& report) {
    const auto draws = std::span{selected_}.last(runs.evaluations.size());
    for (std::size_t i = 0; i < draws.size(); ++i) {
      const Evaluation& run = runs.evaluations[i];
      if (run.failure == overdue_failure) continue;
      const double by_model =
          run.failure.empty()
              ? likelihood.log_likelihood(problem_->parameters.values(run.point), run.outputs, {})
              : -infinity;
      report.by_model.push_back(by_model < infinity ? by_model : -infinity);
      report.by_surrogate.push_back(draws[i].log_likelihood);
      ratios_.push_back(
          {run.point, report.by_model.back() - draws[i].log_likelihood, draws[i].weight});
      if (run.failure.empty()) {
        outputs_.emplace_back(run.outputs, draws[i].outputs);
      } else {
        ++failure_count_;
      }
    }
    const double expected = random_failure_rate * static_cast<double>(ratios_.size());
    std::vector<LogRatio> ratios = ratios_;
    if (static_cast<double>(failure_count_) <= expected + 3 * std::sqrt(expected) &&
        !are_failures_clustered())
      std::erase_if(ratios, [](const LogRatio& ratio) { return ratio.difference == -infinity; });
    bound_ = ratios.empty() ? ErrorBound{} : estimator_.estimate(ratios, true);
  }

  /// Uses the errors at the finished runs nearest to the draws instead.
  void cross_validate(const SurrogateFit& fit, LikelihoodProbe& probe) {
    constexpr std::size_t point_count = 400;
    std::vector<Vector> points = collect_model_points();
    points.resize(point_count);
    bound_ = detail::cross_validate(fit, probe, points, seed_);
    std::vector<Index> runs = choose_nearby_runs(fit, points, {seed_, "cross-validation"});
    std::ranges::sort(runs);
    runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
    for (const Index run : runs) {
      auto& [by_model, by_surrogate] = outputs_.emplace_back();
      by_surrogate = by_model = get_row(fit.validation_runs.outputs, run);
      add_scaled(by_surrogate, -1, get_row(fit.residuals, run));
    }
  }

  /// Sets the bounds and the compared outputs.
  void fill_report(SurrogateReport& report) const {
    constexpr Index max_run_count = 100;
    report.check_sd = bound_.difference_sd;
    report.mean_error_bound = bound_.mean_error;
    report.sd_error_bound = bound_.sd_error;
    const Index count = std::min(max_run_count, std::ssize(outputs_));
    report.model_outputs = report.surrogate_outputs = Matrix(count, problem_->table().size());
    for (Index i = 0; i < count; ++i) {
      const auto& [by_model, by_surrogate] = at(outputs_, i * std::ssize(outputs_) / count);
      set_row(report.model_outputs, i, by_model);
      set_row(report.surrogate_outputs, i, by_surrogate);
    }
  }

  /// The bound in words, without a full stop.
  std::string describe() const {
    std::string text = selected_.empty()
                           ? concat("by cross-validation on ", outputs_.size(), " nearby runs")
                           : concat("against the model at ", ratios_.size(), " draws");
    if (failure_count_ > 0) text += concat(", of which ", failure_count_, " failed");
    if (!(bound_.mean_error < 1)) return text + ", its error can move a mean by over 1 sd";
    return concat(text, ", its error moves no mean by more than ",
                  std::ceil(100 * bound_.mean_error) / 100, " sd, and no sd by more than ",
                  std::ceil(100 * bound_.sd_error), " %");
  }

 private:
  static std::vector<const Draw*> resample(const std::vector<Draw>& draws, std::uint64_t seed) {
    constexpr Index min_count = 1000;
    std::vector<const Draw*> result =
        resample_systematic(draws, std::max(min_count, std::ssize(draws)));
    Random{seed, "verification"}.shuffle(std::span{result});
    return result;
  }

  Index dimension() const { return problem_->model_parameters.dimension(); }

  // Whether a coordinate's mean differs between the failed runs and all, by three standard errors.
  bool are_failures_clustered() const {
    constexpr double max_z = 3;
    if (failure_count_ == 0) return false;
    const Matrix inputs = stack_rows(get_points(ratios_), dimension());
    Vector is_failure(inputs.rows());
    for (Index i = 0; const LogRatio& ratio : ratios_)
      is_failure[i++] = ratio.difference == -infinity ? 1 : 0;
    const Vector sums = multiply_vector_t(Standardizer::fit(inputs).apply(inputs), is_failure);
    const double variance = compute_sum(is_failure) * (1 - compute_mean(is_failure));
    return variance == 0 || entries(sums).abs().maxCoeff() > max_z * std::sqrt(variance);
  }

  bool is_selected(const Vector& point) const {
    return std::ranges::any_of(selected_,
                               [&](const Draw& draw) { return equal(draw.point, point); });
  }

  const Problem* problem_;
  std::uint64_t seed_;
  std::vector<const Draw*> draws_;
  ErrorBoundEstimator estimator_;
  std::vector<Draw> selected_;  // Their weights correct for the selection.
  std::vector<LogRatio> ratios_;
  std::vector<std::pair<Vector, Vector>> outputs_;  // Of the model and of the surrogate.
  Index failure_count_ = 0;
  ErrorBound bound_;
};

}  // namespace artesian::detail
