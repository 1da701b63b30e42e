#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <artesian/calibration/model_evaluator.hpp>
#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

// A few runs are repeated, to detect a model whose outputs depend on more than its parameters.

namespace artesian::detail {

/// Selects the runs to repeat from those of one worker, at geometrically growing intervals.
class RepeatSchedule {
 public:
  RepeatSchedule() = default;

  /// Repeats are more frequent if threads share the model, since a data race corrupts only some
  /// runs.
  RepeatSchedule(Index worker_count, bool is_shared)
      : next_repeat_{std::max<Index>(2, first_repeat / worker_count)}, is_shared_{is_shared} {}

  /// Counts a run. If a repeat is due, returns the best fit among the last few runs.
  std::optional<Evaluation> observe(const Evaluation& evaluation) {
    if (!evaluation.failure.empty() || ++run_count_ <= next_repeat_ - window_size)
      return std::nullopt;
    if (!best_ || evaluation.log_likelihood > best_->log_likelihood) best_ = evaluation;
    if (run_count_ < next_repeat_) return std::nullopt;
    next_repeat_ += is_shared_ ? std::max(window_size, next_repeat_ / 4) : 3 * next_repeat_;
    return std::exchange(best_, std::nullopt);
  }

 private:
  static constexpr Index first_repeat = 16;
  static constexpr Index window_size = 8;

  Index run_count_ = 0;
  Index next_repeat_ = first_repeat;
  bool is_shared_ = false;
  std::optional<Evaluation> best_;
};

[[noreturn]] inline void throw_unrepeatable(const Vector& first, const Vector& second,
                                            const Observations& table) {
  Index row = 0;
  (first - second).cwiseAbs().maxCoeff(&row);
  fail("the model does not repeat itself: for the same parameters, observation '", table.name(row),
       "' was simulated as ", std::setprecision(9), first[row], " and then as ", second[row],
       ". Either its state is not reset between runs, or threads share one simulator (give each "
       "its own with PerWorker). If it is random on purpose, declare it as Stochastic{model}");
}

/// Runs a model where no likelihood defines a significant difference: in a design or a scenario. A
/// difference counts if it is large relative to the rows' sds and to the variation between runs.
class RepeatCheckedRunner {
 public:
  RepeatCheckedRunner(ModelEvaluator& evaluator, const Observations& table, Index worker_count)
      : evaluator_{&evaluator}, table_{&table}, schedule_{worker_count, evaluator.is_shared()} {}

  /// Like `ModelEvaluator::run`.
  std::string run(Index worker, std::span<const double> theta, Vector& outputs) {
    std::string failure = evaluator_->run(worker, theta, outputs);
    if (worker != 0 || !failure.empty() || evaluator_->is_stochastic()) return failure;
    const auto original = schedule_.observe({.point = as_vector(theta), .outputs = outputs});
    Vector repeat;
    if (original && evaluator_->run_uncached(0, as_span(original->point), repeat).empty() &&
        differ_significantly(original->outputs, repeat, outputs))
      throw_unrepeatable(original->outputs, repeat, *table_);
    return failure;
  }

 private:
  bool differ_significantly(const Vector& original, const Vector& repeat,
                            const Vector& other) const {
    const Vector difference = repeat - original;
    double chi_square = 0;
    for (Index row = 0; row < difference.size(); ++row) {
      const double sd = table_->sd(row) > 0 ? table_->sd(row) : 1e-3 * std::abs(original[row]);
      if (difference[row] != 0) chi_square += std::pow(difference[row] / sd, 2);
    }
    return chi_square > 1 && difference.norm() > 0.1 * (other - original).norm();
  }

  ModelEvaluator* evaluator_;
  const Observations* table_;
  RepeatSchedule schedule_;
};

}  // namespace artesian::detail
