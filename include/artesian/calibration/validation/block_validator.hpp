#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/calibration/forecaster.hpp>
#include <artesian/calibration/linear_response.hpp>
#include <artesian/calibration/validation/blocks.hpp>
#include <artesian/calibration/validation/posterior_shift.hpp>

namespace artesian::detail {

/// Forecasts each block of fitted rows from the others, without running the model. The posterior's
/// draws are moved to where a calibration without the block would put them, by a Laplace
/// approximation with the linearized model. The hyperparameters keep their draws.
class BlockValidator {
 public:
  /// The likelihoods for each block grow with the square of this.
  static constexpr Index max_dimension = 200;

  static bool is_applicable(const Parameters& model_parameters, const std::vector<Draw>& draws) {
    return model_parameters.dimension() <= max_dimension &&
           std::ssize(draws) >= LinearResponse::get_min_draw_count(model_parameters);
  }

  /// The arguments must outlive it.
  BlockValidator(const Posterior& posterior, const LikelihoodEvaluator& likelihood,
                 const BlockValidationOptions& options)
      : posterior_{&posterior},
        likelihood_{&likelihood},
        options_{&options},
        fitted_rows_{data().observations.fitted_rows()},
        table_{data().observations.subset(fitted_rows_)},
        blocks_{make_blocks(table_, options)},
        error_{select_fitted_error()},
        draws_{select_fitted_outputs()},
        values_{compute_mean_values()},
        transforms_{likelihood.noise(), values_, table_},
        response_{data().model_parameters, transforms_,
                  resample_systematic(draws_, std::ssize(draws_))} {
    whiten_variates();
  }

  BlockValidation validate(const ExecutorRef& executor) const {
    const Index draw_count = std::min(options_->draws, std::ssize(draws_));
    const Index repeat_count =
        Forecaster::choose_repeat_count(draw_count, table_.size(), samples_per_row);
    const std::optional<LocalQuadratic> full = fit_quadratic(likelihood_->restrict_to(table_));
    Forecast::Data merged{.table = nullptr};
    std::vector<Index> row_blocks;
    std::vector<Scores> block_scores;
    Observations held_out_table = table_;
    for (const std::vector<Index>& block : blocks_) {
      Observations table = table_;
      for (const Index row : block) {
        table.hold_out(row);
        held_out_table.hold_out(row);
      }
      const bool has_measurement =
          std::ranges::any_of(block, [&](Index row) { return table.is_measurement(row); });
      Forecast::Data part =
          forecast_block(std::move(table), full, draw_count, repeat_count, executor);
      append_rows(merged, part);
      row_blocks.resize(merged.rows.size(), std::ssize(block_scores));
      block_scores.push_back(has_measurement ? Forecast{std::move(part)}.scores() : Scores{});
    }
    merged.table = std::make_shared<Observations>(std::move(held_out_table));
    BlockValidation result{
        Forecast{std::move(merged)}, std::move(row_blocks), std::move(block_scores), {}};
    add_recalibrations(result);
    return result;
  }

 private:
  static constexpr Index samples_per_row = 1000;

  const CalibrationData& data() const { return posterior_->calibration_data(); }
  Index dimension() const { return data().model_parameters.dimension(); }

  std::vector<Draw> select_fitted_outputs() const {
    const Index min_count = LinearResponse::get_min_draw_count(data().model_parameters);
    if (likelihood_->noise().is_informal()) fail("validation needs a formal likelihood");
    if (!is_applicable(data().model_parameters, posterior_->draws_with_outputs())) {
      fail("validation takes at most ", max_dimension, " parameters and needs ", min_count,
           " draws with outputs; the posterior has ", dimension(), " and ",
           posterior_->draws_with_outputs().size(), ". Hold rows out and calibrate again instead");
    }
    check_option(options_->draws >= 2, "draws", options_->draws, "at least 2");
    std::vector<Draw> draws;
    for (const Draw* draw : select_draws(*posterior_, std::max(options_->draws, 4 * min_count)))
      draws.push_back({.point = draw->point, .outputs = take_rows(draw->outputs, fitted_rows_)});
    return draws;
  }

  Vector compute_mean_values() const {
    Matrix points = stack_rows(get_points(draws_), draws_.front().point.size());
    return posterior_->parameters().values(centre_columns(points));
  }

  // In these coordinates the draws have unit covariance, which sets the steps of the differences.
  void whiten_variates() {
    Matrix covariance = multiply_tn(response_.variates, response_.variates);
    divide(covariance, static_cast<double>(draws_.size()));
    for (Index i = 0; i < dimension(); ++i) covariance(i, i) += 1e-10 * covariance(i, i) + 1e-30;
    Cholesky factor;
    if (!factor.factor(covariance)) fail("the covariance of the posterior's draws is singular");
    const Matrix lower = factor.lower();
    deviations_ = transposed(response_.variates);
    factor.solve(deviations_);
    slopes_ = multiply_nn(response_.slopes, lower);
    prior_precision_ = multiply_tn(lower, lower);
  }

  OutputError select_fitted_error() const {
    const auto& [factor, variance] = data().error;
    return {factor.size() > 0 ? take_rows(factor, fitted_rows_) : Matrix{},
            variance.size() > 0 ? Vector{take_rows(variance, fitted_rows_)} : Vector{}};
  }

  Vector move_outputs(Vector transformed, const Vector& change) const {
    add_scaled(transformed, 1, multiply_vector(slopes_, change));
    return transforms_.invert_table(std::move(transformed));
  }

  std::optional<LocalQuadratic> fit_quadratic(LikelihoodEvaluator likelihood) const {
    if (dimension() == 0) return std::nullopt;
    return LocalQuadratic::fit(dimension(), [&](const Vector& point) {
      return likelihood.log_likelihood(values_, move_outputs(response_.mean_outputs, point),
                                       error_);
    });
  }

  // `table` holds the block out.
  Forecast::Data forecast_block(Observations table, const std::optional<LocalQuadratic>& full,
                                Index draw_count, Index repeat_count,
                                const ExecutorRef& executor) const {
    const auto reduced_data = std::make_shared<CalibrationData>(
        CalibrationData{data().model_parameters, std::move(table), error_});
    const LikelihoodEvaluator likelihood = likelihood_->restrict_to(reduced_data->observations);
    const std::optional<LocalQuadratic> reduced = full ? fit_quadratic(likelihood) : std::nullopt;
    const Matrix changes =
        full && reduced ? compute_posterior_shift(*full, *reduced, prior_precision_, deviations_)
                        : Matrix::Zero(dimension(), deviations_.cols());
    Draws draws;
    for (Index k = 0; k < draw_count; ++k) {
      const Index d = k * std::ssize(draws_) / draw_count;
      draws.draws_with_outputs.push_back(
          {.point = at(draws_, d).point,
           .outputs = move_outputs(response_.outputs.col(d), changes.col(d))});
    }
    const Posterior posterior{posterior_->parameters(), std::move(draws), {}, reduced_data};
    return Forecaster{posterior,
                      likelihood,
                      reduced_data->observations,
                      {.seed = options_->seed, .draws = draw_count}}
        .make_data(repeat_count, executor);
  }

  static void append_rows(Forecast::Data& merged, const Forecast::Data& part) {
    const auto append = [](auto& to, const auto& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    append(merged.rows, part.rows);
    append(merged.fitted, part.fitted);
    append(merged.mean, part.mean);
    append(merged.model_mean, part.model_mean);
    append(merged.variances, part.variances);
    for (const auto samples :
         {&Forecast::Data::samples, &Forecast::Data::noise_free, &Forecast::Data::replicates}) {
      const Matrix& source = part.*samples;
      Matrix& destination = merged.*samples;
      // With the row count unchanged, this reallocates in place.
      destination.conservativeResize(source.rows(), std::ssize(merged.rows));
      std::copy_n(source.data(), source.size(),
                  destination.data() + destination.size() - source.size());
    }
    merged.points = part.points;
  }

  void add_recalibrations(BlockValidation& result) const {
    const Observations& table = result.forecast.table();
    for (Index group = 0; const std::string& name : table.groups()) {
      const bool is_scored = std::ranges::any_of(result.forecast.rows(), [&](Index row) {
        return table.get_group_index(row) == group && table.is_measurement(row);
      });
      if (is_scored)
        result.recalibrations.push_back({name, result.forecast.scores({.group = name}).coverage,
                                         compute_width_factor(result, transforms_, group)});
      ++group;
    }
  }

  const Posterior* posterior_;
  const LikelihoodEvaluator* likelihood_;
  const BlockValidationOptions* options_;
  std::vector<Index> fitted_rows_;
  Observations table_;  // Of those rows, as are all outputs here.
  std::vector<std::vector<Index>> blocks_;
  OutputError error_;
  std::vector<Draw> draws_;
  Vector values_;  // At the posterior mean.
  RowTransforms transforms_;
  LinearResponse response_;
  Matrix deviations_;  // The whitened variates; a column for each draw.
  Matrix slopes_;      // Of the transformed outputs, by those.
  Matrix prior_precision_;
};

}  // namespace artesian::detail
