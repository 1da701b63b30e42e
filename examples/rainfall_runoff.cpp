// Calibrates GR4J on a catchment's daily flows, with independent and with autocorrelated errors,
// and forecasts the last third of the record. See docs/rainfall_runoff.md.

#include <filesystem>
#include <iostream>

#include <artesian/artesian.hpp>

#include "common/errors.hpp"
#include "common/sites.hpp"
#include "runoff/record_flags.hpp"

namespace art = artesian;

namespace {

void print_diagnostics(const art::Posterior& posterior, std::ostream& out) {
  const art::Residuals residuals = art::residuals(posterior);
  const auto days = residuals.select(posterior.calibration_data().observations.covariate("day"));
  for (const art::CurvePoint& lag : art::autocorrelation(residuals.values, days, 1))
    out << "Residuals " << lag.x << " day apart have the correlation " << lag.y << ".\n";
  const art::Curve scale = art::spread_against_level(residuals.values, residuals.simulated, 5);
  out << "Their size grows from " << scale.front().y << " to " << scale.back().y
      << " mm a day, from the lowest fifth of the flows to the highest.\n\n";
}

example::SiteResult study_river(const std::filesystem::path& file,
                                const example::CommandLine& arguments, std::ostream& out) {
  const runoff::Record record = runoff::read_record(file, arguments);
  const auto [parameters, observations, model] = runoff::make_study(record);
  const auto independent =
      example::calibrate_and_forecast("independent", art::BayesianCalibrator{model, art::BoxCox{}},
                                      parameters, observations, arguments, {.out = &out});
  print_diagnostics(independent.posterior, out);
  const auto correlated = example::calibrate_and_forecast(
      "lasting", art::BayesianCalibrator{model, runoff::make_structural_error(), art::BoxCox{}},
      parameters, observations, arguments, {.validation_column = "day", .out = &out});

  example::write_outputs(arguments, {independent.deferred, correlated.deferred},
                         {.title = "Flows in " + file.string()});
  example::print_variance_fractions(correlated.forecast, out);
  return {independent.forecast.scores(), correlated.forecast.scores(), independent.summary,
          correlated.summary};
}

void forecast_flows(const example::CommandLine& arguments) {
  if (std::filesystem::is_directory(arguments.operand())) {
    const auto sites =
        example::find_sites(arguments.operand(), [](const std::filesystem::path& path) {
          return example::normalize_name(path.extension().string()) == ".csv";
        });
    if (sites.empty())
      example::throw_error("the directory ", arguments.operand(), " has no .csv file");
    return example::score_sites(sites, arguments, study_river);
  }
  const example::SiteResult result = study_river(arguments.operand(), arguments, std::cout);
  std::cout << "Independent errors, " << result.classical << "\nLasting errors, " << result.scores
            << "\n\n";
  example::print_key("nse", result.scores.nse);
  example::print_key("coverage", result.scores.coverage);
  example::print_sampling_keys({&result.classical_summary, &result.summary});
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "rainfall_runoff",
       .purpose =
           "Calibrates GR4J on the daily record in FILE. The first year warms it up, and the\n"
           "last third of the flows is held out. Columns that no flag names are found by\n"
           "their common names. If FILE is a directory, all its .csv files are scored.",
       .operand = "FILE",
       .flags = runoff::make_record_flags()},
      argc, argv, forecast_flows);
}
