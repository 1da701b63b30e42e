#pragma once

#include <algorithm>

#include <artesian/analysis/heavy_tails.hpp>
#include <artesian/analysis/posterior.hpp>
#include <artesian/analysis/warnings.hpp>

namespace artesian {

Posterior::Posterior(Parameters parameters, Draws draws, RunCounts runs,
                     std::shared_ptr<const CalibrationData> calibration_data)
    : parameters_{std::move(parameters)},
      draws_with_outputs_{std::make_shared<std::vector<Draw>>(std::move(draws.draws_with_outputs))},
      forecast_draws_{std::make_shared<std::vector<Draw>>(std::move(draws.forecast_draws))},
      calibration_data_{std::move(calibration_data)},
      details_{std::move(draws.details)},
      acceptance_{draws.acceptance},
      summary_{.chains = std::ssize(draws.chains),
               .draws = draws.chains.empty() ? 0 : std::ssize(draws.chains.front()),
               .weighted = draws.weighted,
               .ending = draws.ending,
               .runs = std::move(runs),
               .notes = std::move(draws.notes)} {
  store_chains(draws.chains);
  for (const ParameterGroup& group : parameters_.groups()) {
    if (!group.note.empty()) add_note(group.note);
  }
}

Tensor<2> Posterior::draws(const std::string& name) const {
  Tensor<2> result(weights_.shape());
  std::ranges::copy(detail::as_span(get_trace(parameters_.position(name))), result.data());
  return result;
}

void Posterior::recalibrate(std::vector<Recalibration> recalibrations) {
  CalibrationData data = calibration_data();
  for (const auto& [group, coverage, width_factor] : recalibrations) {
    data.observations.group(group);  // Rejects an unknown name.
    detail::check_option(coverage >= 0 && coverage <= 1, "coverage", coverage, "from 0 to 1");
    detail::check_positive("width_factor", width_factor);
  }
  data.recalibrations = std::move(recalibrations);
  calibration_data_ = std::make_shared<CalibrationData>(std::move(data));
}

Summary Posterior::summary() const {
  const detail::FloatingPointGuard guard;
  Summary result = summary_;
  for (Index index = 0; index < parameters_.size(); ++index) {
    Estimate row;
    if (weights_.size() > 0) {
      row = detail::compute_estimate(get_trace(index), {weights_.data(), weights_.size()},
                                     weighted());
    }
    row.name = detail::at(names(), index);
    row.fixed = parameters_.prior(index).fixed();
    result.estimates.push_back(std::move(row));
  }
  for (const ParameterGroup& group : parameters_.groups())
    result.groups.push_back(detail::summarize_group(group.name, group.indices, result.estimates));
  if (calibration_data_) {
    for (const Recalibration& recalibration : calibration_data_->recalibrations)
      result.notes.push_back(recalibration.describe());
  }
  detail::mark_heavy_tails(result, parameters_);
  detail::add_warnings(
      result, parameters_,
      (calibration_data_ ? calibration_data_->model_parameters : parameters_).size(),
      {draws_.data(), draws_.size()},
      calibration_data_ && calibration_data_->surrogate && calibration_data_->surrogate->passed);
  return result;
}

const SurrogateReport& Posterior::surrogate() const {
  const std::optional<SurrogateReport>& report = calibration_data().surrogate;
  if (!report) detail::fail("no surrogate was used for this posterior");
  return *report;
}

const CalibrationData& Posterior::calibration_data() const {
  if (!calibration_data_)
    detail::fail("this posterior came from a plain density, and has no observations");
  return *calibration_data_;
}

void Posterior::store_chains(const std::vector<std::vector<Draw>>& chains) {
  const std::size_t length = detail::to_size(summary_.draws);
  draws_.resize({chains.size(), length, detail::to_size(parameters_.size())});
  log_likelihood_.resize({chains.size(), length});
  weights_.resize({chains.size(), length});
  Vector values;
  double total_weight = 0;
  std::size_t i = 0;
  for (const std::vector<Draw>& chain : chains) {
    if (chain.size() != length) detail::fail("the sampler returned chains of unequal length");
    for (const Draw& draw : chain) {
      parameters_.to_values(draw.point, values);
      std::ranges::copy(values, draws_.data() + i * detail::to_size(values.size()));
      log_likelihood_.data()[i] = draw.log_likelihood;
      total_weight += weights_.data()[i++] = draw.weight;
    }
  }
  for (double& weight : weights_.storage()) weight /= total_weight;
  if (i > 0 && std::ranges::max(log_likelihood_.storage()) == -infinity) {
    detail::fail(
        "none of the sampler's draws has any likelihood; an Evaluation gets its log_likelihood "
        "only when its task yields it");
  }
}

Matrix Posterior::get_trace(Index index) const {
  Matrix result(summary_.draws, summary_.chains);
  for (Index i = 0; i < result.size(); ++i)
    result(i) = draws_.data()[i * parameters_.size() + index];
  return result;
}

}  // namespace artesian
