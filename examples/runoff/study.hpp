#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <artesian/error_model/gp_error.hpp>

#include "../common/columns.hpp"
#include "../common/errors.hpp"
#include "flow_bias.hpp"
#include "gr4j.hpp"

// The record, the priors and the error model. They are the same for every catchment.
namespace runoff {

namespace art = artesian;

inline constexpr std::size_t warm_up_days = 365;

/// Columns that are not named are found by their common names.
struct RecordOptions {
  std::optional<std::string> date = {};
  std::optional<std::string> rain = {};
  std::optional<std::string> evaporation = {};
  std::optional<std::string> flow = {};
  std::optional<double> area = {};  ///< In km². With it the flows are in m³/s, and else in mm/d.
  std::optional<std::string> temperature = {};  ///< "none" leaves out snow.
};

/// In millimetres, for each day. A flow may be missing.
struct Record {
  double first_day = 0;  ///< Since 1970-01-01.
  std::vector<double> rain = {};
  std::vector<double> evaporation = {};
  std::vector<std::optional<double>> flow = {};
  std::vector<double> temperature = {};  ///< In degrees Celsius; empty if unknown.
};

/// GR4J's stores are in millimetres, so a fit to flows in another unit would be meaningless.
inline void check_balance(const Record& record, const std::string& column) {
  double rain = 0;
  double flow = 0;
  for (std::size_t day = 0; day < record.flow.size(); ++day) {
    const std::optional<double>& known = record.flow[day];
    rain += known ? record.rain[day] : 0;
    flow += known.value_or(0);
  }
  if (flow > 2 * rain) {
    example::throw_error(column, " adds up to ", flow / rain,
                         " times the rain; give rain, evaporation ",
                         "and flow in mm a day, or flow in m3/s with --area");
  }
}

/// Writes the selected columns to `log`.
inline Record read_record(const art::Table& table, const RecordOptions& options,
                          std::ostream& log) {
  const std::ptrdiff_t dates =
      options.date ? table.column(*options.date) : art::find_date_column(table);
  const art::SeriesOptions daily{.dates = dates, .add_times = false, .step = 1};
  const auto rain = example::read_rain(table, options.rain, log, daily);
  const auto evaporation = example::read_evaporation(table, options.evaporation, log, daily);
  const auto temperature = example::read_temperature(table, options.temperature, log, daily);
  const auto [first, last] =
      example::find_common_period(table, {&rain, &evaporation, &temperature}, log);
  Record record{.first_day = first,
                .rain = example::slice_days(rain, first, last),
                .evaporation = example::slice_days(evaporation, first, last),
                .temperature = example::slice_days(temperature, first, last)};

  const std::ptrdiff_t column = example::require_column(
      table, "flow", options.flow,
      {"qmm", "qmmd", "q_mm", "flow", "streamflow", "runoff", "discharge", "qobs", "q"});
  log << "flow: " << table.format_column(column)
      << (options.area ? ", in m3/s\n" : ", in mm a day\n");
  const art::Series flows =
      art::read_series(table, column, {.dates = dates, .least = 0, .add_times = false});
  record.flow.resize(record.rain.size());
  std::size_t excluded_count = 0;
  for (std::size_t i = 0; i < flows.days.size(); ++i) {
    const double day = std::floor(flows.days[i]);
    if (day < first || day > last) {
      ++excluded_count;
    } else {
      record.flow[static_cast<std::size_t>(day - first)] =
          flows.values[i] * (options.area ? 86.4 / *options.area : 1);
    }
  }
  if (excluded_count > 0)
    log << "warning: " << excluded_count << " flows lie outside the forcing and are left out\n";
  check_balance(record, table.source() + ": " + table.format_column(column));
  return record;
}

/// Appends the snow's parameters to those of a model, if the record has temperatures.
inline art::Parameters add_snow_priors(art::Parameters priors, const Record& record) {
  if (record.temperature.empty()) return priors;
  // Slower melt would make the snow a store of groundwater.
  priors.add("melt_rate", art::Truncated{art::LogNormal{std::log(3), 0.5}, 0.7});
  priors.add("melt_temperature", art::Normal{0, 1.5});
  return priors;
}

/// In the order of `Gr4j`, and in millimetres and days.
inline art::Parameters make_priors(const Record& record) {
  return add_snow_priors({{"production_capacity", art::LogNormal{std::log(350), 1}},
                          {"exchange", art::Normal{0, 3}},
                          {"routing_capacity", art::LogNormal{std::log(90), 1.3}},
                          {"time_base", art::LogUniform{0.5, 20}}},
                         record);
}

inline Forcing make_forcing(const Record& record) {
  return {record.rain, record.evaporation, warm_up_days, record.temperature};
}

/// A bias that changes with the flow, which a forecast can correct, and an error that drifts in
/// time.
inline auto make_structural_error() {
  return art::GpError{FlowBias{} + art::Matern12{{.inputs = {"day"}, .name = "drift"}},
                      {.always_limit_nugget = true}};
}

/// Everything that a calibration of one catchment needs.
struct Study {
  art::Parameters parameters;
  art::Observations observations;
  Gr4j model;
};

/// The first year warms the model up. Each later day is a row, and the last third of their flows
/// is held out.
inline Study make_study(const Record& record) {
  constexpr std::size_t min_flow_count = 90;
  std::size_t flow_count = 0;
  for (std::size_t day = warm_up_days; day < record.flow.size(); ++day)
    flow_count += record.flow[day] ? 1U : 0U;
  if (flow_count < min_flow_count) {
    example::throw_error("the record has ", flow_count, " flows after the ", warm_up_days,
                         " days that warm the model up, but needs at least ", min_flow_count);
  }
  art::Observations table;
  double max_flow = 0;
  for (std::size_t day = warm_up_days, seen_count = 0; day < record.flow.size(); ++day) {
    const double date = record.first_day + static_cast<double>(day);
    const std::optional<double>& flow = record.flow[day];
    const bool held_out = 3 * seen_count >= 2 * flow_count;
    table.add({.name = art::format_date(date),
               .value = flow,
               .held_out = held_out,
               .covariates = {{"day", date}}});
    seen_count += flow ? 1U : 0U;
    if (!held_out) max_flow = std::max(max_flow, flow.value_or(0));
  }
  if (max_flow == 0) example::throw_error("every flow that is to be fitted is zero");
  return {make_priors(record), std::move(table), Gr4j{make_forcing(record)}};
}

}  // namespace runoff
