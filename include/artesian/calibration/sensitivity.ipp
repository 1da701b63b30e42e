#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/calibration/model_only_run.hpp>
#include <artesian/calibration/sensitivity.hpp>
#include <artesian/calibration/sensitivity/radial_design.hpp>

namespace artesian::detail {

/// One factor's measure for one output. That of a group is the ratio of the sums over its outputs.
struct Ratio {
  double numerator;
  double denominator = 1;
};

using RatioEstimator = Ratio (*)(const EffectSums& sums, Index row, Index factor);

/// A row for each factor, and a column for each output and then for each group.
inline Matrix evaluate_measure(RatioEstimator estimate, const EffectSums& sums,
                               const Observations& table) {
  Matrix values(sums.effects.cols(), table.size() + std::ssize(table.groups()));
  for (Index factor = 0; factor < values.rows(); ++factor) {
    std::vector<Ratio> groups(table.groups().size(), {0, 0});
    for (Index output = 0; output < table.size(); ++output) {
      const auto [numerator, denominator] = estimate(sums, output, factor);
      values(factor, output) = numerator / denominator;
      at(groups, table.get_group_index(output)).numerator += numerator;
      at(groups, table.get_group_index(output)).denominator += denominator;
    }
    for (Index column = table.size(); const Ratio& group : groups)
      values(factor, column++) = group.numerator / group.denominator;
  }
  return values;
}

/// The errors are by the jackknife over the replicates.
inline SensitivityMeasure estimate_measure(RatioEstimator estimate,
                                           const std::vector<EffectSums>& replicates,
                                           const Observations& table) {
  EffectSums total{table.size(), replicates.front().effects.cols()};
  for (const EffectSums& replicate : replicates) total.add(1, replicate);
  const Matrix values = evaluate_measure(estimate, total, table);
  Matrix errors = Matrix::Zero(values.rows(), values.cols());
  for (const EffectSums& replicate : replicates) {
    EffectSums others = total;
    others.add(-1, replicate);
    Matrix changes = evaluate_measure(estimate, others, table);
    add_scaled(changes, -1, values);
    multiply(changes, changes);
    add_scaled(errors, 1 - 1 / static_cast<double>(replicates.size()), changes);
  }
  for (double& error : as_span(errors)) error = std::sqrt(error);
  const std::vector<Index> outputs = make_index_range(0, table.size());
  const std::vector<Index> groups = make_index_range(table.size(), values.cols());
  return {take_columns(values, outputs), take_columns(errors, outputs),
          take_columns(values, groups), take_columns(errors, groups)};
}

/// Fills `study`, and returns the sums of the replicates.
inline std::vector<EffectSums> run_radial_design(
    RadialDesign::Method method, const BoundModel& bound, const SensitivityOptions& options,
    const RunOptions& run_options, const ExecutorRef& executor, SensitivityStudy& study) {
  const FloatingPointGuard guard;
  require_free_parameters(bound.parameters);
  const std::vector<Factor> factors = make_factors(bound.parameters, options.by_parameter_group);
  RadialDesign design{bound.parameters, factors,      bound.observations.size(),
                      method,           options.runs, run_options.seed};
  const auto result = design.result();
  SamplerDriver driver{std::move(design), 1};
  run_without_likelihood(driver, nullptr, "a sensitivity analysis", bound, run_options, executor,
                         guard.host());
  for (const Factor& factor : factors) study.factors.push_back(factor.name);
  study.groups = bound.observations.groups();
  study.runs = driver.level_statistics().front();
  Index used_count = 0;
  for (const EffectSums& sums : result->replicates) used_count += std::lround(sums.count);
  if (used_count < 2 && study.runs.failures > 0) {
    fail("a run failed at ", result->done_count - used_count, " of ", result->done_count,
         " base points, which leaves too few. The first reason: ", study.runs.first_failure);
  }
  if (used_count < result->done_count) {
    study.notes.push_back(warning(result->done_count - used_count, " of ", result->done_count,
                                  " base points had a failed run and are left out, which biases "
                                  "the result beyond its errors."));
  }
  if (!driver.finished()) study.notes.emplace_back("The observer stopped the analysis early.");
  return result->replicates;
}

/// Of one output, times the count.
inline double compute_output_scatter(const EffectSums& sums, Index row) {
  return sums.outputs(row, 1) - std::pow(sums.outputs(row, 0), 2) / sums.count;
}

SobolIndices run_sobol_analysis(const ModelRef& model, const Parameters& parameters,
                                const Observations& observations, const SensitivityOptions& options,
                                const RunOptions& run_options, const ExecutorRef& executor) {
  SobolIndices result;
  const std::vector<EffectSums> replicates =
      run_radial_design(RadialDesign::Method::sobol, {model, parameters, observations}, options,
                        run_options, executor, result);
  const FloatingPointGuard guard;
  // The estimators of Saltelli et al. (2010), on centred outputs, and of Jansen (1999).
  const auto first_order = [](const EffectSums& sums, Index row, Index factor) {
    return Ratio{
        sums.products(row, factor) - sums.outputs(row, 0) * sums.effects(row, factor) / sums.count,
        compute_output_scatter(sums, row)};
  };
  const auto total = [](const EffectSums& sums, Index row, Index factor) {
    return Ratio{sums.squared_effects(row, factor) / 2, compute_output_scatter(sums, row)};
  };
  result.first_order = estimate_measure(first_order, replicates, observations);
  result.total = estimate_measure(total, replicates, observations);
  return result;
}

MorrisEffects run_morris_analysis(const ModelRef& model, const Parameters& parameters,
                                  const Observations& observations,
                                  const SensitivityOptions& options, const RunOptions& run_options,
                                  const ExecutorRef& executor) {
  MorrisEffects result;
  const std::vector<EffectSums> replicates =
      run_radial_design(RadialDesign::Method::morris, {model, parameters, observations}, options,
                        run_options, executor, result);
  const FloatingPointGuard guard;
  const auto mean_absolute = [](const EffectSums& sums, Index row, Index factor) {
    return Ratio{sums.products(row, factor), sums.count};
  };
  const auto mean = [](const EffectSums& sums, Index row, Index factor) {
    return Ratio{sums.effects(row, factor), sums.count};
  };
  const auto sd = [](const EffectSums& sums, Index row, Index factor) {
    const double scatter =
        sums.squared_effects(row, factor) - std::pow(sums.effects(row, factor), 2) / sums.count;
    return Ratio{std::sqrt(std::max(scatter, 0.0) / (sums.count - 1))};
  };
  result.mean_absolute = estimate_measure(mean_absolute, replicates, observations);
  result.mean = estimate_measure(mean, replicates, observations);
  result.sd = estimate_measure(sd, replicates, observations);
  return result;
}

}  // namespace artesian::detail
