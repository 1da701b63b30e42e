#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/checks/repeatability.hpp>
#include <artesian/support/text.hpp>

// A scenario is another model of the calibrated parameters, which fills another table.

namespace artesian::detail {

/// For each row of `scenario`, whether it holds an observation that `calibrated` fitted: one of the
/// same value, and of the same name or at the same covariates.
inline std::vector<bool> match_fitted_rows(const Observations& scenario,
                                           const Observations& calibrated) {
  std::vector<std::pair<std::span<const double>, std::span<const double>>> columns;
  for (const std::string& name : calibrated.covariate_names()) {
    if (find_name(scenario.covariate_names(), name))
      columns.emplace_back(scenario.covariate(name), calibrated.covariate(name));
  }
  const auto is_same = [&](Index row, Index fitted_row) {
    const bool has_same_covariates = std::ranges::all_of(columns, [&](const auto& column) {
      const double x = at(column.first, row);
      const double y = at(column.second, fitted_row);
      return x == y || (std::isnan(x) && std::isnan(y));
    });
    if (!equals_ignore_case(scenario.name(row), calibrated.name(fitted_row)))
      return has_same_covariates && !columns.empty();
    return has_same_covariates || scenario.has_name(row);
  };
  std::multimap<double, Index> fitted_by_value;
  for (const Index row : calibrated.fitted_rows())
    fitted_by_value.emplace(calibrated.value(row), row);
  std::vector<bool> fitted(to_size(scenario.size()));
  for (Index row = 0; row < scenario.size(); ++row) {
    if (std::isnan(scenario.value(row))) continue;
    const auto [first, last] = fitted_by_value.equal_range(scenario.value(row));
    at(fitted, row) =
        std::any_of(first, last, [&](const auto& entry) { return is_same(row, entry.second); });
  }
  return fitted;
}

/// A scenario's outputs for some draws. The model runs once for each distinct parameter set.
class ScenarioRuns {
 public:
  ScenarioRuns(ModelEvaluator& evaluator, const Observations& table, const Posterior& posterior,
               const std::vector<const Draw*>& draws, const ExecutorRef& executor) {
    const Index parameter_count = posterior.calibration_data().model_parameters.size();
    std::map<std::vector<double>, Index> index_of;
    for (const Draw* draw : draws) {
      const Vector theta = posterior.parameters().values(draw->point).head(parameter_count);
      if (evaluator.is_stochastic()) index_of.clear();
      const auto [entry, is_new] =
          index_of.try_emplace({theta.begin(), theta.end()}, std::ssize(runs_));
      if (is_new) runs_.push_back({.theta = theta});
      run_indices_.push_back(entry->second);
    }
    RepeatCheckedRunner runner{evaluator, table, executor.workers()};
    executor.for_each(std::ssize(runs_), [&](Index i, Index worker) {
      FinishedRun& run = at(runs_, i);
      run.failure = runner.run(worker, as_span(run.theta), run.outputs);
    });
  }

  const FinishedRun& get_run(Index draw_index) const {
    return at(runs_, at(run_indices_, draw_index));
  }

  RunStatistics count_runs() const {
    RunStatistics run_statistics;
    for (const FinishedRun& run : runs_) run_statistics.record_run(run.failure);
    return run_statistics;
  }

 private:
  std::vector<FinishedRun> runs_;
  std::vector<Index> run_indices_;  // For each draw.
};

}  // namespace artesian::detail
