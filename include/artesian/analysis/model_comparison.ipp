#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <utility>

#include <artesian/analysis/model_comparison.hpp>
#include <artesian/core/draws.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/statistics/log_sum_exp.hpp>

namespace artesian {
namespace detail {

/// Proportional to exp(`log_weights`), with a sum of one.
inline std::vector<double> normalize_log_weights(std::vector<double> log_weights) {
  const double log_total = log_sum_exp(log_weights);
  for (double& weight : log_weights) weight = std::exp(weight - log_total);
  return log_weights;
}

/// By expectation maximization. It ends when the optimality condition bounds the remaining gain.
inline std::vector<double> compute_stacking_weights(const std::vector<ScoredModel>& models) {
  constexpr int max_iterations = 100'000;
  constexpr double max_gain = 1e-4;  // In ELPD.
  const Index row_count = std::ssize(models.front().leave_one_out.value().by_row);
  Matrix densities(std::ssize(models), row_count);
  std::vector<double> terms(models.size());
  for (Index row = 0; row < row_count; ++row) {
    for (std::size_t k = 0; k < models.size(); ++k)
      terms[k] = at(models[k].leave_one_out.value().by_row, row);
    assign(densities.col(row), as_vector(normalize_log_weights(terms)));
  }
  Vector weights = Vector::Constant(densities.rows(), 1 / static_cast<double>(models.size()));
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    Vector gradient = Vector::Zero(weights.size());
    for (Index row = 0; row < row_count; ++row)
      add_scaled(gradient, 1 / dot(weights, densities.col(row)), densities.col(row));
    multiply(weights, gradient);
    divide(weights, compute_sum(weights));
    if (!(gradient.maxCoeff() - static_cast<double>(row_count) > max_gain)) break;
  }
  return {weights.begin(), weights.end()};
}

inline void check_scored_models(const std::vector<ScoredModel>& models) {
  check_option(models.size() >= 2, "the number of models to compare", models.size(), "at least 2");
  const ScoredModel& first = models.front();
  if (!first.evidence && !first.leave_one_out)
    fail("model '", first.name, "' has neither an evidence nor a leave-one-out score");
  for (const ScoredModel& model : models) {
    if (model.evidence.has_value() != first.evidence.has_value() ||
        model.leave_one_out.has_value() != first.leave_one_out.has_value())
      fail("models '", first.name, "' and '", model.name, "' must have the same kinds of scores");
    check_positive("the prior_weight of model '" + model.name + "'", model.prior_weight);
    if (model.evidence)
      check_finite("the log evidence of model '" + model.name + "'", model.evidence->log_value);
  }
}

}  // namespace detail

ModelComparison compare_models(std::vector<ScoredModel> models) {
  const detail::FloatingPointGuard guard;
  detail::check_scored_models(models);
  ModelComparison result;
  if (models.front().evidence) {
    for (const ScoredModel& model : models)
      result.probabilities.push_back(model.evidence.value().log_value +
                                     std::log(model.prior_weight));
    result.probabilities = detail::normalize_log_weights(result.probabilities);
  }
  if (models.front().leave_one_out) {
    const ScoredModel& best = *std::ranges::max_element(models, {}, [](const ScoredModel& model) {
      return model.leave_one_out.value().score.value;
    });
    for (const ScoredModel& model : models)
      result.elpd_differences.push_back(
          advantage(model.leave_one_out.value(), best.leave_one_out.value()));
    result.stacking_weights = detail::compute_stacking_weights(models);
  }
  result.models = std::move(models);
  return result;
}

std::ostream& operator<<(std::ostream& stream, const ModelComparison& comparison) {
  const detail::FloatingPointGuard guard;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  const auto print = [&](double x, int width, int decimals) {
    out << std::fixed << std::setprecision(decimals) << std::setw(width) << x;
  };
  std::string notes;
  if (!comparison.probabilities.empty()) out << "log evidence  error probability";
  if (!comparison.stacking_weights.empty()) out << "    elpd_loo  difference  error stacking";
  out << "  model\n";
  for (std::size_t k = 0; k < comparison.models.size(); ++k) {
    const auto& [name, evidence, loo, prior_weight] = comparison.models[k];
    if (evidence) {
      print(evidence->log_value, 12, 2);
      print(evidence->standard_error, 7, 2);
      print(comparison.probabilities[k], 12, 3);
      if (!evidence->is_reliable) notes += warning("The evidence of '", name, "' is unreliable.\n");
    }
    if (loo) {
      print(loo->score.value, 12, 1);
      print(comparison.elpd_differences[k].value, 12, 1);
      print(comparison.elpd_differences[k].standard_error, 7, 1);
      print(comparison.stacking_weights[k], 9, 3);
      if (loo->unreliable_row_count() > 0)
        notes += detail::concat("The leave-one-out score of '", name, "' is too high for ",
                                loo->unreliable_row_count(), " influential rows.\n");
    }
    out << "  " << name << '\n';
  }
  return stream << out.str() << notes;
}

}  // namespace artesian
