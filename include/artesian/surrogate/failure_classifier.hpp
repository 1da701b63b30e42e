#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include <artesian/surrogate/gp/predictor.hpp>
#include <artesian/surrogate/gp/training.hpp>
#include <artesian/surrogate/input_warp.hpp>

namespace artesian::detail {

/// Predicts where a model fails, by a GP regression of the failure indicator. Failures that do not
/// depend on the parameters, such as node outages, are fitted by its nugget and exclude no region.
class FailureClassifier {
 public:
  static constexpr double sure_probability = 0.8;

  /// Each matrix has a row for each run.
  FailureClassifier(InputWarp warp, const Matrix& successes, const Matrix& failures,
                    std::uint64_t seed, const ExecutorRef& executor)
      : warp_{std::move(warp)} {
    constexpr Index base_run_limit = 1000;
    if (failures.rows() == 0) return;
    TrainingSet runs{warp_.apply_to_rows(join_rows(failures, successes))};
    runs.outputs = Matrix::Zero(runs.inputs.rows(), 1);
    std::fill_n(runs.outputs.data(), failures.rows(), 1.0);
    const Index max_run_count = std::max(base_run_limit, 4 * successes.cols());
    runs = sample_distinct_runs(runs, max_run_count, {seed, "failures"});
    const Vector labels = runs.outputs.col(0);
    const GpFocus focus{Vector::Ones(labels.size()), Vector::Zero(labels.size())};
    GpTrainer trainer{std::move(runs), {}, seed, focus};
    GpModel model = trainer.train(executor);
    const Matrix residuals = trainer.compute_leave_one_out_residuals();
    Index error_count = 0;
    for (Index i = 0; i < labels.size(); ++i) error_count += std::abs(residuals(i)) > 0.5 ? 1 : 0;
    if (static_cast<double>(error_count) < max_error_ratio * compute_sum(labels))
      predictor_ = std::make_shared<GpPredictor>(std::move(model));
  }

  /// Whether the failures depend on the parameters.
  bool has_region() const { return predictor_ != nullptr; }

  /// An estimate of the probability of failure, which may lie somewhat outside 0 to 1.
  double predict(std::span<const double> point) const {
    double probability = 0;
    if (predictor_) predictor_->predict(as_span(warp_.apply(point)), {&probability, 1});
    return probability;
  }

  /// Whether neither failure nor success has `sure_probability` at `point`.
  bool is_ambiguous(std::span<const double> point) const {
    return std::abs(predict(point) - 0.5) < sure_probability - 0.5;
  }

 private:
  // The leave-one-out misclassifications, divided by those of always predicting success.
  static constexpr double max_error_ratio = 0.85;

  InputWarp warp_;
  std::shared_ptr<const GpPredictor> predictor_;
};

}  // namespace artesian::detail
