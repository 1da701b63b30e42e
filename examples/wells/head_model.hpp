#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "../common/errors.hpp"
#include "../common/snowpack.hpp"
#include "forcing.hpp"
#include "moments.hpp"

namespace wells {

/// Water is counted in days of mean rain, so that no parameter depends on the forcing's units.
struct HeadParameters {
  double mean_head = 0;           ///< Over the fitted days.
  double weather_amplitude = 1;   ///< The standard deviation of the heads' response to weather.
  double evaporation_factor = 1;  ///< Mean evaporation as a fraction of mean rain.
  double surplus = 0;             ///< The mean net inflow when the head is at the drains.
  double delay_fraction = 0.05;   ///< The time constant of percolation, relative to the next one.
  double recession_days = 100;    ///< Of the aquifer.
  double drain_days = 10;         ///< Of the water above the drains.
  double river_amplitude = 0;     ///< Like `weather_amplitude`, with a sign.
  double river_days = 10;         ///< Of the response to the stage.
  double melt_rate = 1;           ///< For each degree-day.
  double melt_temperature = 0;    ///< In degrees Celsius.

  /// From values in the order of the members.
  static HeadParameters from_values(std::span<const double> v) {
    return {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10]};
  }
};

/// The fraction of its content that a linear reservoir loses in a step. Both are in days.
inline double compute_loss_fraction(double step, double time_constant) {
  return -std::expm1(-step / time_constant);
}

/// Interpolates linearly at a fractional index.
inline double interpolate(const std::vector<double>& series, double position) {
  const auto index = std::min(static_cast<std::size_t>(position), series.size() - 2);
  return series[index] +
         (position - static_cast<double>(index)) * (series[index + 1] - series[index]);
}

/// Heads from weather and river stage, by a chain of reservoirs: snow, percolation, and an aquifer
/// that drains faster above a threshold. It keeps no state, so threads can share it.
class HeadModel {
 public:
  /// Gives one head for each of `days`, which ascend within the forcing. Responses are scaled to
  /// unit variance over the rows `fitted`, which decouples the amplitudes from the time constants.
  HeadModel(const Forcing& forcing, std::span<const double> days, std::vector<std::size_t> fitted)
      : step_days_{forcing.step}, fitted_{std::move(fitted)} {
    const auto row_count = static_cast<double>(forcing.rain.size());
    const double year_count = std::floor(row_count * forcing.step / 364);
    if (year_count < 1 || row_count < 2)
      example::throw_error("the forcing must cover at least one year");
    const double rain = compute_mean(forcing.rain);
    const double evaporation = compute_mean(forcing.evaporation);
    const double stage = forcing.stage.empty() ? 0 : compute_mean(forcing.stage);
    constexpr double snow_free_temperature = 100;

    const long start = std::lround(forcing.get_position(days.front() - warm_up_days));
    const long end =
        std::lround(std::min(std::ceil(forcing.get_position(days.back())) + 1, row_count));
    const long period = std::lround(std::min(year_count * 365.25 / forcing.step, row_count));
    for (long row = start; row < end; ++row) {
      // Before the record starts, its whole years repeat.
      const auto i = static_cast<std::size_t>(row < 0 ? (row % period + period) % period : row);
      steps_.push_back(
          {forcing.rain[i] / rain, forcing.evaporation[i] / evaporation,
           forcing.temperature.empty() ? snow_free_temperature : forcing.temperature[i],
           forcing.stage.empty() ? 0 : forcing.stage[i] - stage});
    }
    for (const double day : days)
      positions_.push_back(forcing.get_position(day) - static_cast<double>(start));
  }

  void operator()(std::span<const double> theta, std::span<double> heads) const {
    const auto p = HeadParameters::from_values(theta);
    const double percolation =
        compute_loss_fraction(step_days_, p.delay_fraction * p.recession_days);
    const double recession = compute_loss_fraction(step_days_, p.recession_days);
    const double drainage = compute_loss_fraction(step_days_, p.drain_days);
    const double river_response = compute_loss_fraction(step_days_, p.river_days);

    std::vector<double> storages(steps_.size());
    std::vector<double> river_levels(steps_.size());
    using Snowpack = example::Snowpack<1>;
    Snowpack snowpack;
    double recharge = 0;
    double storage = 0;  // Above the level of the drains.
    double river = 0;
    for (std::size_t i = 0; const Step& step : steps_) {
      const double water = snowpack.step(
          step.rain, Snowpack::Bands{step.temperature - p.melt_temperature}, p.melt_rate);
      const double net = water - 1 - p.evaporation_factor * (step.evaporation - 1) + p.surplus;
      recharge += percolation * (net - recharge);
      storage = (1 - recession) * storage + recharge;
      storages[i] = storage = std::min(storage, (1 - drainage) * storage);
      river_levels[i++] = river += river_response * (step.stage - river);
    }
    std::ranges::fill(heads, p.mean_head);
    add_response(storages, p.weather_amplitude, heads);
    if (p.river_amplitude != 0) add_response(river_levels, p.river_amplitude, heads);
  }

 private:
  static constexpr double warm_up_days = 3650;

  struct Step {
    double rain;
    double evaporation;
    double temperature;
    double stage;
  };

  // `series` has a value for each step. It is scaled to the sd `amplitude` over the fitted rows.
  void add_response(const std::vector<double>& series, double amplitude,
                    std::span<double> heads) const {
    std::vector<double> response(positions_.size());
    std::ranges::transform(positions_, response.begin(),
                           [&](double position) { return interpolate(series, position); });
    std::vector<double> fitted_values(fitted_.size());
    std::ranges::transform(fitted_, fitted_values.begin(),
                           [&](std::size_t row) { return response[row]; });
    const double centre = compute_mean(fitted_values);
    const double sd = compute_sd(fitted_values);
    const double scale = sd > 0 ? amplitude / sd : 0;
    for (std::size_t row = 0; row < heads.size(); ++row)
      heads[row] += (response[row] - centre) * scale;
  }

  double step_days_;
  std::vector<Step> steps_;
  std::vector<double> positions_;  // The fractional index of each row in `steps_`.
  std::vector<std::size_t> fitted_;
};

}  // namespace wells
