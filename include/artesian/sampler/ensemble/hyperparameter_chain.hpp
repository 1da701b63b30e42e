#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include <artesian/core/concepts/sampler_task.hpp>
#include <artesian/support/random.hpp>

namespace artesian::detail {

/// A slice sampler (Neal 2003) of the hyperparameters' normal scores. It needs no tuning, which
/// matters because the target changes with every fold and iteration.
class HyperparameterChain {
 public:
  /// A task that sets `log_likelihood` for the `scores`.
  using Evaluate = std::function<SamplerTask(const Vector& scores, double& log_likelihood)>;

  explicit HyperparameterChain(Index dimension)
      : scores_{Vector::Zero(dimension)}, widths_{Vector::Constant(dimension, max_width)} {}

  const Vector& scores() const { return scores_; }

  /// Updates each coordinate in turn. The arguments must outlive the task.
  SamplerTask sweep(const Evaluate& evaluate, Random& random) {
    double log_likelihood = 0;
    if (scores_.size() > 0) co_yield evaluate(scores_, log_likelihood);
    for (Index k = 0; k < scores_.size(); ++k) {
      const double current = scores_[k];
      const double level = log_likelihood - current * current / 2 + std::log(random.uniform());
      double lower = current - widths_[k] * random.uniform();
      double upper = lower + widths_[k];
      Vector proposal = scores_;
      for (int attempt = 0; attempt < max_attempt_count; ++attempt) {
        const double x = proposal[k] = random.uniform(lower, upper);
        double proposed = -infinity;
        if (std::abs(x) < max_score) co_yield evaluate(proposal, proposed);
        if (proposed - x * x / 2 > level) {
          scores_[k] = x;
          log_likelihood = proposed;
          break;
        }
        (x < current ? lower : upper) = x;
      }
      // About ten mean steps: an interval that is too wide costs only its logarithm.
      widths_[k] = std::min(0.8 * widths_[k] + 2 * std::abs(scores_[k] - current), max_width);
    }
  }

  void serialize(StateArchive& archive) {
    archive("scores", scores_);
    archive("widths", widths_);
  }

 private:
  static constexpr double max_width = 6;
  static constexpr double max_score = 7;  // Beyond it, a prior's quantile is not accurate.
  static constexpr int max_attempt_count = 40;

  Vector scores_;
  Vector widths_;
};

}  // namespace artesian::detail
