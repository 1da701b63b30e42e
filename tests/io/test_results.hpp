#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <artesian/calibration/gather_results.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/error_model/gp_error.hpp>

#include "linear_problem.hpp"

/// Results for the tests of the writers.
namespace test_results {

using art::Index;
using Model = std::function<void(Theta, std::span<double>)>;

inline auto make_calibrator() {
  return art::BayesianCalibrator{Model{LinearProblem{}},
                                 art::GpError{art::SquaredExponential{}, {.inputs = {"t"}}},
                                 art::DreamZs{{.stop = {.rhat = 1.05, .ess = 200}}}};
}

/// A real calibration, with names that are markup, paths, formulas and not ASCII.
inline const art::Results& get_special_name_results() {
  static const art::Results results = [] {
    const LinearProblem problem;
    art::Observations table;
    for (Index row = 0; row < LinearProblem::rows; ++row) {
      table.add({.name = "<i>Brévenne</i> " + std::to_string(row),
                 .value = problem.observed[row],
                 .sd = LinearProblem::sd,
                 .group = "<u>flow",
                 .held_out = row >= LinearProblem::fitted,
                 .covariates = {{"t", problem.time[row]}},
                 .labels = {{"site", "\"><script>"}}});
    }
    const art::Parameters parameters{{"<b>k</b>", art::Normal{}},
                                     {"a/b", art::LogUniform{0.01, 10}},
                                     {"=1+1", art::Truncated{art::Normal{}, -3, 2}},
                                     {"Brévenne", art::Exponential{2}}};
    return art::gather_results(make_calibrator(), make_calibrator().calibrate(parameters, table),
                               {.label = "<s>first", .draws = 400});
  }();
  return results;
}

/// Four draws of one parameter, of which the first has nearly three quarters of the weight.
inline art::Posterior make_weighted_posterior() {
  art::Draws draws{.chains = {{}}, .weighted = true, .ending = art::Ending::complete};
  for (const auto& [x, weight] : {std::pair{0.25, 74.0}, {0.5, 1.0}, {0.75, 24.0}, {0.125, 1.0}})
    draws.chains[0].push_back({art::Vector::Constant(1, x), -x, weight});
  return {make_iid_parameters(1, art::Uniform{0, 1}), std::move(draws), {}};
}

/// `visit_count` heads at each of `well_count`, of which the last fifth is held out.
inline art::Observations make_well_observations(Index well_count, Index visit_count) {
  art::Random random{1, "field"};
  art::Observations table;
  for (Index well = 0; well < well_count; ++well) {
    const double x = 6e5 + 4e4 * random.uniform();
    const double y = 4.5e6 + 2e4 * random.uniform();
    for (Index visit = 0; visit < visit_count; ++visit) {
      const auto month = static_cast<double>(visit);
      table.add({.value = 1715 + (x - 6e5) / 1e3 + std::sin(month / 2) + 0.2 * random.normal(),
                 .sd = 0.2,
                 .group = "head",
                 .held_out = 5 * visit >= 4 * visit_count,
                 .covariates = {{"x", x}, {"y", y}, {"date", 16'000 + 30.4 * month}},
                 .labels = {{"site", "well " + std::to_string(well + 1)}}});
    }
  }
  return table;
}

/// Synthetic draws of many parameters, with a surrogate.
inline art::Posterior make_posterior(const art::Observations& table, Index parameter_count,
                                     Index length, art::Random random) {
  art::Parameters parameters;
  for (Index p = 0; p < parameter_count; ++p)
    parameters.add("horizontal_conductivity_" + std::to_string(p + 1), art::LogUniform{1e-9, 1e9});
  const auto draw_normals = [&](Index count) {
    art::Vector result(count);
    for (double& z : result) z = random.normal();
    return result;
  };
  const art::Vector centre =
      art::Vector::LinSpaced(parameter_count, -12, 12) + draw_normals(parameter_count);
  const art::Vector sd = draw_normals(parameter_count).array().exp() / 8;
  art::Draws draws{.ending = art::Ending::budget,
                   .notes = {art::warning("Mind <this>."), "A remark."}};
  for (int chain = 0; chain < 8; ++chain) {
    auto& chain_draws = draws.chains.emplace_back();
    while (std::ssize(chain_draws) < length)
      chain_draws.push_back(
          {centre + sd.cwiseProduct(draw_normals(parameter_count)), random.normal()});
    art::Vector outputs = draw_normals(table.size());
    for (Index row = 0; row < table.size(); ++row) outputs[row] += table.value(row);
    draws.draws_with_outputs.push_back({chain_draws.back().point, 0, 1, outputs});
  }
  const art::Vector rmse = draw_normals(table.size()).array().exp() / 50;
  const art::SurrogateReport surrogate{
      .accuracy = {rmse, 1 - rmse.array().square(), draw_normals(table.size()).array().exp()},
      .check_sd = 0.3,
      .passed = true,
      .by_surrogate = {-4, -2.5, -1},
      .by_model = {-4.2, -2.1, -1},
      .mean_error_bound = 0.2,
      .sd_error_bound = 0.1,
      .overdue_count = 2,
      .next_points = art::Matrix::Ones(3, parameter_count),
      .model_outputs = art::Matrix::Identity(20, table.size()),
      .surrogate_outputs = art::Matrix::Zero(20, table.size())};
  return {parameters,
          std::move(draws),
          {.levels = {{400, 3, "dry cells"}}, .surrogate = {90'000}},
          std::make_shared<art::CalibrationData>(art::CalibrationData{
              parameters, table, {art::Matrix::Ones(table.size(), 2), rmse}, surrogate})};
}

/// With a synthetic forecast, whose correction is sin(x / 5000 m).
inline art::Results make_results(const art::Observations& table, Index parameter_count,
                                 const std::string& label) {
  art::Random random{1, label};
  art::Forecast::Data data{.table = std::make_shared<art::Observations>(table),
                           .samples = art::Matrix(41, table.size())};
  for (Index row = 0; row < table.size(); ++row) {
    const double mean = table.value(row) + 0.3 * random.normal();
    data.rows.push_back(row);
    data.fitted.push_back(table.fitted(row));
    data.mean.push_back(mean);
    data.model_mean.push_back(mean - std::sin(art::detail::at(table.covariate("x"), row) / 5000));
    data.variances.push_back({0.01, 0.04, 0.01, 0.02, 0.02});
    data.samples.col(row) = art::Vector::LinSpaced(41, mean - 0.65, mean + 0.65);
  }
  return {make_posterior(table, parameter_count, 300, random), label,
          art::Forecast{std::move(data)}};
}

}  // namespace test_results
