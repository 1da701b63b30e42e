#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numbers>
#include <utility>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/error_model/gp_error.hpp>

#include "../common/errors.hpp"
#include "head_model.hpp"
#include "moments.hpp"
#include "record.hpp"

// The priors, the observations and the error model. They are the same for every well.
namespace wells {

/// How wet the `memory_days` before each step were, in standard deviations.
inline std::vector<double> compute_wetness(const Forcing& forcing, double memory_days) {
  const double rain = compute_mean(forcing.rain);
  const double evaporation = compute_mean(forcing.evaporation);
  const double fraction = compute_loss_fraction(forcing.step, memory_days);
  std::vector<double> index;
  double level = 0;
  for (std::size_t i = 0; i < forcing.rain.size(); ++i) {
    const double net =
        forcing.rain[i] / rain - 1 - 0.7 * (forcing.evaporation[i] / evaporation - 1);
    level += fraction * (net - level);
    index.push_back(level);
  }
  const double sd = compute_sd(index);
  for (double& value : index) value = sd > 0 ? value / sd : 0;
  return index;
}

/// A log-normal prior by its median.
inline art::LogNormal make_log_normal(double median, double log_sd) {
  return {std::log(median), log_sd};
}

/// In the order of `HeadParameters`. Those of an absent river or temperature are fixed.
inline art::Parameters make_priors(const Forcing& forcing, const art::Series& heads) {
  const double sd = compute_sd(heads.values);
  const auto fix_if_absent = [](const std::vector<double>& series, const art::Prior& prior,
                                double value = 1) {
    return series.empty() ? art::Prior{art::Fixed{value}} : prior;
  };
  return {{"mean_head", art::Normal{compute_mean(heads.values), sd}},
          {"weather_amplitude", make_log_normal(sd, 0.5)},
          {"evaporation_factor", make_log_normal(0.7, 0.5)},
          {"surplus", art::Normal{-0.15, 0.1}},
          // Two reservoirs can swap their time constants, which would make a second mode.
          {"delay_fraction", art::Truncated{make_log_normal(0.05, 1.2), 0, 1}},
          {"recession_days", make_log_normal(100, 1.2)},
          {"drain_days", make_log_normal(10, 1.2)},
          {"river_amplitude", fix_if_absent(forcing.stage, art::Normal{0, sd / 2}, 0)},
          {"river_days", fix_if_absent(forcing.stage, make_log_normal(15, 1.2))},
          {"melt_rate", fix_if_absent(forcing.temperature, make_log_normal(1.2, 0.5))},
          {"melt_temperature", fix_if_absent(forcing.temperature, art::Uniform{-2, 2})}};
}

/// One row for each head, and one for each step of the forcing after the last fitted head.
inline art::Observations make_observations(const Record& record) {
  const auto& [forcing, fitted, held_out] = record;
  std::map<double, art::Observation> rows;
  for (std::size_t i = 0; i < forcing.rain.size(); ++i) {
    if (forcing.get_day(i) > fitted.days.back()) rows[forcing.get_day(i)] = {};
  }
  for (std::size_t i = 0; i < held_out.days.size(); ++i) {
    rows[held_out.days[i]] = {.value = held_out.values[i], .held_out = true};
  }
  for (std::size_t i = 0; i < fitted.days.size(); ++i) {
    rows[fitted.days[i]] = {.value = fitted.values[i]};
  }

  const std::vector<double> week = compute_wetness(forcing, 7);
  const std::vector<double> month = compute_wetness(forcing, 30);
  const std::vector<double> season = compute_wetness(forcing, 120);
  art::Observations table;
  for (auto& [day, row] : rows) {
    const double angle = 2 * std::numbers::pi * day / 365.2425;
    const double position = forcing.get_position(day);
    row.name = art::format_date(day);
    row.covariates = {{"day", day},
                      {"season_sin", std::numbers::sqrt2 * std::sin(angle)},
                      {"season_cos", std::numbers::sqrt2 * std::cos(angle)},
                      {"wetness_week", interpolate(week, position)},
                      {"wetness_month", interpolate(month, position)},
                      {"wetness_season", interpolate(season, position)}};
    table.add(row);
  }
  return table;
}

/// The model's error has a part that recurs with the state of the well, which a forecast can
/// correct, and a part that drifts in time, which widens its intervals. Each input's scale is two
/// of its sds.
inline auto make_structural_error(double head_sd) {
  const art::Input head{art::simulated, 2 * head_sd};
  const art::Inputs state{head,
                          {"season_sin", 2},
                          {"season_cos", 2},
                          {"wetness_week", 2},
                          {"wetness_month", 2},
                          {"wetness_season", 2}};
  return art::GpError{art::Linear{{.inputs = state, .name = "state"}} *
                              art::Linear{{.inputs = {head}, .name = "level"}} +
                          art::Matern12{{.inputs = {"day"}, .name = "drift"}},
                      {.always_limit_nugget = true}};
}

/// Everything that a calibration of one well needs.
struct Study {
  art::Parameters parameters;
  art::Observations observations;
  HeadModel model;
  double head_sd;
};

inline Study make_study(const Record& record) {
  constexpr std::size_t min_head_count = 20;
  const auto& [forcing, training, held_out] = record;
  if (training.days.size() < min_head_count) {
    example::throw_error("heads.csv has ", training.days.size(), " days with heads within the ",
                         "forcing's dates, but the model needs at least ", min_head_count);
  }
  if (training.days.back() == forcing.last_day()) {
    example::throw_error(
        "there is nothing to forecast: input_data.csv must go on after the last head, ",
        art::format_date(training.days.back()));
  }
  if (std::ranges::min(training.values) == std::ranges::max(training.values)) {
    example::throw_error("the heads in heads.csv never change");
  }
  const art::Observations table = make_observations(record);
  const auto rows = table.fitted_rows();
  return {make_priors(forcing, training), table,
          HeadModel{forcing, table.covariate("day"), {rows.begin(), rows.end()}},
          compute_sd(training.values)};
}

}  // namespace wells
