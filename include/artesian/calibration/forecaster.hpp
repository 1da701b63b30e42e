#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/forecast.hpp>
#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/draw_forecast.hpp>
#include <artesian/calibration/draw_selection.hpp>
#include <artesian/calibration/model_evaluator.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/calibration/scenario.hpp>
#include <artesian/calibration/validation/width_factor.hpp>
#include <artesian/core/concepts/executor.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian::detail {

/// Builds a forecast from a posterior's stored outputs, one draw at a time.
class Forecaster {
 public:
  /// For a scenario, `run_scenario` must supply the outputs for all of `table`. Otherwise `table`
  /// is the calibration's.
  Forecaster(const Posterior& posterior, const LikelihoodEvaluator& likelihood,
             const Observations& table, const ForecastOptions& options, bool is_scenario = false)
      : posterior_{&posterior},
        likelihood_{&likelihood},
        options_{options},
        takes_forecast_draws_{(is_scenario || !options.fitted_too) &&
                              likelihood.residuals().blocks().empty() &&
                              posterior.calibration_data().error.factor.cols() == 0 &&
                              !posterior.forecast_draws().empty()},
        draws_{select_draws(posterior, options.draws, takes_forecast_draws_)},
        data_{.table = std::make_shared<Observations>(table)} {
    data_.rows =
        table.rows([&](Index i) { return is_scenario || options.fitted_too || !table.fitted(i); });
    if (data_.rows.empty()) {
      fail(
          "there is nothing to forecast: add rows that are held out or have no value, or set "
          ".fitted_too");
    }
    if (is_scenario) {
      data_.fitted = match_fitted_rows(table, posterior.calibration_data().observations);
    } else {
      for (const Index row : data_.rows) data_.fitted.push_back(table.fitted(row));
    }
    const OutputError& error = posterior.calibration_data().error;
    marginal_error_.variance = error.variance;
    for (Index i = 0; i < error.factor.rows(); ++i)
      marginal_error_.variance[i] += squared_norm(get_row(error.factor, i));
  }

  void run_scenario(ModelEvaluator& model, const ExecutorRef& executor) {
    scenario_runs_.emplace(model, *data_.table, *posterior_, draws_, executor);
    data_.model = scenario_runs_->count_runs();
  }

  Forecast make_forecast(const ExecutorRef& executor) && {
    // Several noise draws for each posterior draw reduce the error of tail quantiles, where memory
    // allows.
    const Index repeat_count =
        choose_repeat_count(std::ssize(draws_), row_count(), target_samples_per_row);
    return Forecast{std::move(*this).make_data(repeat_count, executor)};
  }

  static Index choose_repeat_count(Index draw_count, Index row_count, Index samples_per_row) {
    return std::clamp<Index>(max_total_samples / (draw_count * row_count), 1,
                             (samples_per_row + draw_count - 1) / draw_count);
  }

  /// `repeat_count` is the number of samples of each row from each draw.
  Forecast::Data make_data(Index repeat_count, const ExecutorRef& executor) && {
    repeat_count_ = repeat_count;
    allocate_samples();
    std::vector<DrawForecast> workers(
        to_size(executor.workers()),
        {*likelihood_, posterior_->calibration_data().observations, *data_.table, data_.rows,
         repeat_count_, options_, data_.fitted});
    std::vector<DrawOutcome> block(to_size(get_draw_block_size(executor)));
    for (Index first = 0; first < std::ssize(draws_); first += std::ssize(block)) {
      const Index count = std::min(std::ssize(block), std::ssize(draws_) - first);
      executor.for_each(count, [&](Index i, Index worker) {
        at(block, i) = forecast_draw(first + i, at(workers, worker));
      });
      const std::span outcomes = std::span{block}.first(to_size(count));
      store_samples(outcomes);
      for (Index i = 0; i < count; ++i) accumulate_outcome(at(block, i), *at(draws_, first + i));
    }
    finalize_samples(executor);
    recalibrate(executor);
    return std::move(data_);
  }

 private:
  static constexpr Index target_samples_per_row = 8000;
  static constexpr Index max_total_samples = Index{1} << 24;

  Index row_count() const { return std::ssize(data_.rows); }

  void allocate_samples() {
    const Index draw_count = std::ssize(draws_);
    data_.mean.resize(data_.rows.size());
    data_.model_mean.resize(data_.rows.size());
    data_.variances.resize(data_.rows.size());
    data_.samples.resize(draw_count * repeat_count_, row_count());
    data_.noise_free.resize(draw_count, row_count());
    data_.replicates.resize(draw_count, row_count());
    data_.points.resize(posterior_->calibration_data().model_parameters.dimension(), draw_count);
  }

  DrawOutcome forecast_draw(Index draw_index, DrawForecast& worker) const {
    const CalibrationData& calibration_data = posterior_->calibration_data();
    const Draw& draw = *at(draws_, draw_index);
    const Vector values = posterior_->parameters().values(draw.point);
    Vector outputs;
    if (scenario_runs_) {
      const FinishedRun& run = scenario_runs_->get_run(draw_index);
      if (!run.failure.empty()) return {run.failure};
      outputs = run.outputs;
    } else if (takes_forecast_draws_) {
      outputs.resize(data_.table->size());  // The fitted rows are not read.
      for (Index i = 0; const Index row : data_.rows) outputs[row] = draw.outputs[i++];
    } else {
      outputs = draw.outputs;
    }
    if (!takes_forecast_draws_) worker.condition(values, draw.outputs, calibration_data.error);
    // The surrogate's correlated error can be conditioned only on Gaussian rows.
    const OutputError& error =
        likelihood_->residuals().rows().empty() ? marginal_error_ : calibration_data.error;
    Random random{options_.seed, "forecast", draw_index};
    DrawOutcome outcome =
        worker.forecast(values, outputs, scenario_runs_ ? no_error_ : error, random);
    outcome.outputs.resize(row_count());
    for (Index i = 0; const Index row : data_.rows) outcome.outputs[i++] = outputs[row];
    return outcome;
  }

  // Each row's samples are contiguous, so a block of draws shares its cache lines.
  void store_samples(std::span<const DrawOutcome> outcomes) {
    for (Index i = 0; i < row_count(); ++i) {
      Index draw_index = used_draw_count_;
      for (const DrawOutcome& outcome : outcomes) {
        if (!outcome.failure.empty()) continue;
        for (Index r = 0; r < repeat_count_; ++r)
          data_.samples(draw_index * repeat_count_ + r, i) = outcome.samples(r, i);
        data_.noise_free(draw_index, i) = outcome.noise_free[i];
        data_.replicates(draw_index++, i) = outcome.samples(0, i);
      }
    }
  }

  void accumulate_outcome(const DrawOutcome& outcome, const Draw& draw) {
    if (!outcome.failure.empty()) return;
    assign(data_.points.col(used_draw_count_), draw.point.head(data_.points.rows()));
    for (const double x : outcome.realisation) realisations_.push_back(x);
    const double weight = 1 / static_cast<double>(++used_draw_count_);
    const auto update_mean = [weight](double& mean, double x) { mean += weight * (x - mean); };
    for (Index i = 0; i < row_count(); ++i) {
      VarianceShares& variances = at(data_.variances, i);
      const double deviation = outcome.moments.mean[i] - at(data_.mean, i);
      update_mean(at(data_.mean, i), outcome.moments.mean[i]);
      update_mean(at(data_.model_mean, i), outcome.outputs[i]);
      update_mean(variances.parameters, (1 - weight) * deviation * deviation);
      update_mean(variances.structure, outcome.moments.structure[i]);
      update_mean(variances.surrogate, outcome.moments.surrogate[i]);
      update_mean(variances.unresolvable, at(outcome.noise, i).unresolvable);
      update_mean(variances.measurement, at(outcome.noise, i).measurement);
    }
  }

  void finalize_samples(const ExecutorRef& executor) {
    if (2 * used_draw_count_ < std::ssize(draws_)) {
      fail("the scenario's model failed for ", std::ssize(draws_) - used_draw_count_, " of ",
           draws_.size(), " draws, too many to forecast from the rest. The first reason: ",
           data_.model.first_failure);
    }
    data_.samples.conservativeResize(used_draw_count_ * repeat_count_, Eigen::NoChange);
    data_.noise_free.conservativeResize(used_draw_count_, Eigen::NoChange);
    data_.replicates.conservativeResize(used_draw_count_, Eigen::NoChange);
    data_.points.conservativeResize(Eigen::NoChange, used_draw_count_);
    executor.for_each(row_count(),
                      [&](Index i, Index) { sort_values(as_span(data_.samples.col(i))); });
    if (!options_.joint) return;
    Tensor<2> joint(Tensor<2>::shape_type{to_size(used_draw_count_), to_size(row_count())});
    std::ranges::copy(realisations_, joint.data());
    data_.realisations = std::move(joint);
  }

  void recalibrate(const ExecutorRef& executor) {
    const CalibrationData& calibration_data = posterior_->calibration_data();
    if (calibration_data.recalibrations.empty()) return;
    const Observations& fitted_table = calibration_data.observations;
    std::vector<double> factors(fitted_table.groups().size(), 1);
    for (const Recalibration& entry : calibration_data.recalibrations)
      at(factors, fitted_table.group(entry.group)) = entry.width_factor;
    const RowTransforms transforms{
        likelihood_->noise(), posterior_->parameters().values(draws_.front()->point), fitted_table};
    executor.for_each(row_count(), [&](Index i, Index) {
      const Index group = fitted_table.group(data_.table->group_name(at(data_.rows, i)));
      if (at(factors, group) != 1)
        scale_forecast_row(data_, i, transforms, group, at(factors, group));
    });
  }

  const Posterior* posterior_;
  const LikelihoodEvaluator* likelihood_;
  std::optional<ScenarioRuns> scenario_runs_;
  ForecastOptions options_;
  OutputError no_error_;
  OutputError marginal_error_;  // The diagonal of the surrogate's error.
  bool takes_forecast_draws_;
  std::vector<const Draw*> draws_;
  Forecast::Data data_;
  std::vector<double> realisations_;
  Index repeat_count_ = 1;
  Index used_draw_count_ = 0;
};

}  // namespace artesian::detail
