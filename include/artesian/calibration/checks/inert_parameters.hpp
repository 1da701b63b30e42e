#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <artesian/calibration/stage.hpp>

namespace artesian::detail {

/// Finds parameters that change no output. Each one whose posterior resembles its prior is varied
/// alone from the best draw, as long as that adds at most 10 % to the model's runs.
class InertParameterCheck {
 public:
  /// Empty if no parameter needs a run.
  std::optional<Stage> make_stage(const Problem& problem, const std::vector<Draw>& draws,
                                  Index model_run_count) {
    if (draws.empty()) return std::nullopt;
    const Parameters& prior = problem.parameters;
    const Vector best = std::ranges::max_element(draws, {}, &Draw::log_likelihood)->point;
    std::vector<Vector> points{best};
    for (const Index axis : find_uninformed_axes(problem, draws)) {
      if (10 * (std::ssize(points) + 1) > model_run_count) break;
      const Prior& marginal = prior.prior(prior.parameter_index(axis));
      const bool is_low = marginal.cdf(marginal.value(best[axis])) < 0.5;
      Vector point = best;
      point[axis] = marginal.coordinate(marginal.quantile(is_low ? 0.95 : 0.05));
      if (prior.log_prior(point) == -infinity) continue;
      points.push_back(std::move(point));
      names_.push_back(at(prior.names(), prior.parameter_index(axis)));
    }
    if (names_.empty()) return std::nullopt;
    Stage stage = make_batch_stage(problem, points, "checking the parameters");
    stage.is_check = true;
    return stage;
  }

  /// Adds a note if the `runs` of that stage show inert parameters.
  void add_note(const std::vector<Draw>& runs, std::vector<std::string>& notes) const {
    std::vector<std::string> inert;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (runs.front().outputs.size() > 0 && equal(runs[i + 1].outputs, runs.front().outputs))
        inert.push_back(names_[i]);
    }
    if (inert.empty()) return;
    notes.push_back(concat("No output moved when ", inert.size() > 1 ? "each of " : "",
                           format_quoted_list(inert, inert.size()),
                           " was changed, so the data say nothing about it. Check that the model "
                           "uses it, or make it Fixed."));
  }

 private:
  // The prior's CDF is uniform under the prior, with sd 0.29; the threshold allows for the Monte
  // Carlo error of few draws.
  static constexpr double min_uninformed_sd = 0.2;

  // A parameter with a correlated prior is informed through the others, so it is always tested.
  static std::vector<Index> find_uninformed_axes(const Problem& problem,
                                                 const std::vector<Draw>& draws) {
    constexpr Index sample_count = 128;
    const Parameters& prior = problem.parameters;
    const std::vector<const Draw*> sample = resample_systematic(draws, sample_count);
    std::vector<Index> axes;
    for (Index axis = 0; axis < problem.model_parameters.dimension(); ++axis) {
      // A parent is informed through its children, whether or not the model reads it.
      if (prior.is_hierarchical(prior.parameter_index(axis))) continue;
      const Prior& marginal = prior.prior(prior.parameter_index(axis));
      Vector probabilities(std::ssize(sample));
      for (Index i = 0; const Draw* draw : sample)
        probabilities[i++] = marginal.cdf(marginal.value(draw->point[axis]));
      shift(probabilities, -compute_mean(probabilities));
      const double sd =
          std::sqrt(squared_norm(probabilities) / static_cast<double>(probabilities.size()));
      if (sd > min_uninformed_sd || prior.correlated(prior.parameter_index(axis)))
        axes.push_back(axis);
    }
    return axes;
  }

  std::vector<std::string> names_;  // Of the parameters that the stage changes, in order.
};

}  // namespace artesian::detail
