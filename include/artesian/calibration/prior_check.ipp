#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <artesian/analysis/scores.hpp>
#include <artesian/calibration/ensembles.hpp>
#include <artesian/calibration/prior_check.hpp>
#include <artesian/calibration/prior_replicator.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian::detail {

/// For each group, evenly spaced fitted measurements: few enough to draw a GP jointly.
inline std::vector<std::vector<Index>> select_tested_rows(const Observations& table) {
  constexpr Index max_count = 256;
  std::vector<std::vector<Index>> selected(table.groups().size());
  for (Index group = 0; group < std::ssize(selected); ++group) {
    std::vector<Index> rows = table.fitted_rows(group);
    std::erase_if(rows, [&](Index row) { return !table.is_measurement(row); });
    const Index count = std::min(max_count, std::ssize(rows));
    for (Index k = 0; k < count; ++k)
      at(selected, group).push_back(at(rows, k * std::ssize(rows) / count));
  }
  return selected;
}

PriorCheck run_prior_check(const ModelRef& model, const ErrorPolicies& policies,
                           const Parameters& parameters, const Observations& observations,
                           const PriorCheckOptions& options, const RunOptions& run_options,
                           const ExecutorRef& executor) {
  constexpr Index min_run_count = 20;
  check_option(options.runs >= min_run_count && options.runs <= 1'000'000, "runs", options.runs,
               "from 20 to 1000000");
  Parameters extended = parameters;
  const LikelihoodEvaluator likelihood = [&] {
    const FloatingPointGuard guard;
    return bind_policies(policies, observations, extended);
  }();
  const Ensemble ensemble =
      evaluate_design(model, parameters, observations, options.runs, {}, run_options, executor);
  const FloatingPointGuard guard;
  PriorCheck check{.observations = observations, .runs = ensemble.run_statistics()};
  if (ensemble.size() < min_run_count) {
    fail("a prior check needs ", min_run_count, " runs that succeed, but has ", ensemble.size(),
         check.runs.failures > 0 ? ". The first failure: " + check.runs.first_failure : "");
  }
  if (check.runs.failures > 0)
    check.notes.push_back(
        concat(check.runs.failures,
               " runs failed and are left out. The first reason: ", check.runs.first_failure));

  const std::vector<std::vector<Index>> tested_rows = select_tested_rows(observations);
  std::vector<PriorReplicator> workers(to_size(executor.workers()),
                                       {likelihood, observations, tested_rows});
  Matrix replicates(ensemble.size(), observations.size());
  executor.for_each(ensemble.size(), [&](Index run, Index worker) {
    Random random{run_options.seed, "prior check", run};
    Vector values = extended.values(extended.draw(random));
    assign(values, get_row(ensemble.values(), run));
    set_row(replicates, run,
            at(workers, worker).replicate(values, get_row(ensemble.outputs(), run), random));
  });
  Index failed_count = 0;
  for (const PriorReplicator& worker : workers) failed_count += worker.failed_factorization_count();
  if (failed_count > 0) {
    check.notes.push_back(warning("In ", failed_count,
                                  " draws, a GP's covariance was not positive definite, so its "
                                  "rows were drawn independently. Check the kernel."));
  }
  for (Index group = 0; const std::vector<Index>& rows : tested_rows) {
    const std::string& name = at(observations.groups(), group++);
    if (rows.empty()) continue;
    Vector observed(std::ssize(rows));
    for (Index i = 0; const Index row : rows) observed[i++] = observations.value(row);
    add_prior_statistics(name, observed, take_columns(ensemble.outputs(), rows),
                         take_columns(replicates, rows), check.statistics);
  }
  test_prior_statistics(check);
  executor.for_each(observations.size(),
                    [&](Index row, Index) { sort_values(as_span(replicates.col(row))); });
  for (Index row = 0; row < observations.size(); ++row) {
    check.medians.push_back(compute_quantile(as_span(replicates.col(row)), 0.5));
    check.intervals.push_back(compute_central_interval(as_span(replicates.col(row)), 0.95));
  }
  return check;
}

}  // namespace artesian::detail
