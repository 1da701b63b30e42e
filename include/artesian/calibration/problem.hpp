#pragma once

#include <cmath>
#include <iomanip>
#include <span>
#include <vector>

#include <artesian/calibration/likelihood_evaluator.hpp>
#include <artesian/checkpoint/manifest.hpp>
#include <artesian/model/model_ref.hpp>
#include <artesian/numerics/cost_model.hpp>

namespace artesian::detail {

struct ProblemLevel {
  Observations table;
  double cost;
  double assumed_run_seconds;
  bool is_stochastic;
  bool has_declared_cost;
};

/// The data that is constant throughout a calibration.
struct Problem {
  Parameters model_parameters = {};
  Parameters parameters = {};                   ///< With the hyperparameters.
  std::vector<ProblemLevel> levels = {};        ///< The cheapest first.
  std::vector<SerialError> serial_errors = {};  ///< For each group.
  ModelTraits model_traits = {};                ///< Of the finest level.
  bool is_gaussian = false;
  bool is_informal = false;
  bool has_correlated_errors = false;  ///< A GP, or autoregressive noise.
  double gp_factor_seconds = 0;
  double gp_solve_seconds = 0;

  const Observations& table() const { return levels.back().table; }
  Index level_count() const { return std::ssize(levels); }
};

/// Validates the levels' options, and fills in the defaults.
inline std::vector<ProblemLevel> make_problem_levels(std::span<const ModelRef> models,
                                                     const Observations& table) {
  constexpr double default_cost_ratio = 8;  // Of adjacent levels; see `LevelOptions::cost`.
  std::vector<ProblemLevel> levels;
  for (const ModelRef& model : models) {
    const auto& [cost, rows] = model.options;
    const Index index = std::ssize(levels);
    const Index finer_count = std::ssize(models) - 1 - index;
    if (cost.has_value() != models.front().options.cost.has_value())
      fail("declare a cost for every level or for none; level ", index, " differs from level 0");
    if (cost) check_positive(concat("the cost of level ", index), *cost);
    if (cost && index > 0 && *cost < levels.back().cost) {
      fail("levels go from the cheapest to the finest, but level ", index, " costs ", *cost,
           " and level ", index - 1, " costs ", levels.back().cost);
    }
    if (finer_count == 0 && !rows.empty())
      fail("the last level must be the finest, and fill every row");
    for (const Index row : rows) {
      check_option(row >= 0 && row < table.size(), concat("a row of level ", index), row,
                   concat("from 0 to ", table.size() - 1));
    }
    levels.push_back({rows.empty() ? table : table.subset(rows),
                      cost.value_or(std::pow(default_cost_ratio, -finer_count)),
                      cost.value_or(estimate_seconds(Operation::model_call, 1) +
                                    estimate_seconds(Operation::model_output, table.size())),
                      model.traits.stochastic, cost.has_value()});
    if (!rows.empty() && levels.back().table.fitted_rows().empty())
      fail("level ", index, " has no fitted row");
  }
  return levels;
}

/// Verifies that a posterior has the parameters and hyperparameters of a calibrator.
inline void require_same_names(const std::vector<std::string>& posterior_names,
                               const std::vector<std::string>& names) {
  if (posterior_names == names) return;
  fail("the posterior is from other policies: it has ", format_quoted_list(posterior_names),
       ", and this calibrator has ", format_quoted_list(names));
}

inline Vector get_median_point(const Parameters& parameters) {
  return parameters.from_standard_normal(Vector::Zero(parameters.dimension()));
}

/// The policies are identified by their hyperparameters and their log-likelihood of test outputs.
inline void describe_problem(const Problem& problem, LikelihoodEvaluator likelihood,
                             Manifest& manifest) {
  const Observations& table = problem.table();
  manifest.add_observations(table);
  manifest.add_parameters(problem.parameters);
  manifest.add_entry("the number of levels", problem.levels.size());
  for (Index index = 0; const ProblemLevel& level : problem.levels) {
    manifest.add_entry(concat("level ", index++), level.table.size(), " rows at a cost of ",
                       level.cost);
  }
  Random random{0, "manifest"};
  Vector outputs(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    outputs[row] = (table.fitted(row) ? table.value(row) : 1) * random.uniform(1, 1.01) + 1e-6;
    if (!table.fitted(row) || !table.is_inequality(row)) continue;
    // A satisfied inequality would hide its noise level.
    const double distance = std::abs(outputs[row] - table.value(row));
    outputs[row] = table.at_most(row) < infinity ? table.at_most(row) + distance
                                                 : table.at_least(row) - distance;
  }
  const Vector median = get_median_point(problem.parameters);
  manifest.add_entry(std::string{likelihood.may_approximate() ? Manifest::approximate_score_topic
                                                              : Manifest::score_topic},
                     std::setprecision(6),
                     likelihood.log_likelihood(problem.parameters.values(median), outputs, {}));
}

}  // namespace artesian::detail
