#pragma once

#include <algorithm>
#include <vector>

#include <artesian/analysis/pointwise.hpp>
#include <artesian/calibration/draw_selection.hpp>
#include <artesian/calibration/likelihood_evaluator.hpp>

namespace artesian::detail {

/// Scores every fitted row under the stored outputs of each selected draw.
inline Pointwise score_fitted_rows(const Posterior& posterior,
                                   const LikelihoodEvaluator& likelihood,
                                   const PointwiseOptions& options, const ExecutorRef& executor) {
  const CalibrationData& calibration_data = posterior.calibration_data();
  const std::vector<const Draw*> draws = select_draws(posterior, options.draws);
  Pointwise result{.rows = calibration_data.observations.fitted_rows()};
  const std::size_t row_count = result.rows.size();
  std::vector<std::size_t> columns;
  for (const Index row : likelihood.rows()) {
    columns.push_back(to_size(std::ranges::lower_bound(result.rows, row) - result.rows.begin()));
  }
  for (Index group = 0; group < std::ssize(calibration_data.observations.groups()); ++group)
    result.one_step_ahead |= !likelihood.noise().get_time_column(group).empty();
  for (const Draw* draw : draws)
    result.draws.push_back(draw - posterior.draws_with_outputs().data());

  result.log_likelihood.resize({draws.size(), row_count});
  result.pit.resize(row_count);
  std::vector<LikelihoodEvaluator> likelihoods(to_size(executor.workers()), likelihood);
  std::vector<std::vector<RowScore>> block(to_size(get_draw_block_size(executor)));
  for (Index first = 0; first < std::ssize(draws); first += std::ssize(block)) {
    const Index count = std::min(std::ssize(block), std::ssize(draws) - first);
    executor.for_each(count, [&](Index d, Index worker) {
      const Draw& draw = *at(draws, first + d);
      at(block, d) = at(likelihoods, worker)
                         .score_rows(posterior.parameters().values(draw.point), draw.outputs,
                                     calibration_data.error);
    });
    for (Index d = 0; d < count; ++d) {
      for (std::size_t i = 0; const RowScore& score : at(block, d)) {
        result.log_likelihood.data()[to_size(first + d) * row_count + columns[i]] =
            score.log_density;
        result.pit[columns[i++]] += score.probability;
      }
    }
  }
  for (double& sum : result.pit) sum /= static_cast<double>(draws.size());
  return result;
}

}  // namespace artesian::detail
