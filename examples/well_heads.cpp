// Forecasts the heads in a well from weather and river stage: classically, and with the model's
// structural error made explicit. See docs/well_heads.md.

#include <filesystem>
#include <iostream>
#include <utility>
#include <vector>

#include <artesian/artesian.hpp>

#include "common/sites.hpp"
#include "common/table_flags.hpp"
#include "wells/study.hpp"

namespace art = artesian;

namespace {

/// Without held-out heads, the scores have the count 0.
example::SiteResult study_well(const std::filesystem::path& directory,
                               const example::CommandLine& arguments, std::ostream& out) {
  const wells::Record record =
      wells::read_record(directory,
                         {.rain = arguments.get_text("--rain"),
                          .evaporation = arguments.get_text("--evaporation"),
                          .stage = arguments.get_text("--stage"),
                          .temperature = arguments.get_text("--temperature")},
                         std::cerr,
                         {.head = arguments.get_text("--head"),
                          .heads = example::parse_table_flags(arguments, "--heads-"),
                          .forcing = example::parse_table_flags(arguments)});
  const auto [parameters, observations, model, head_sd] = wells::make_study(record);
  std::cerr << "heads: " << record.training.days.size() << " fitted, "
            << record.held_out.days.size() << " held out\n";

  const art::DreamZs sampler{{.stop = {.rhat = 1.03, .ess = 300, .max_evaluations = 400'000}}};
  const auto classical =
      example::calibrate_and_forecast("classical", art::BayesianCalibrator{model, sampler},
                                      parameters, observations, arguments, {.out = &out});
  const auto corrected = example::calibrate_and_forecast(
      "error_explicit",
      art::BayesianCalibrator{model, sampler, wells::make_structural_error(head_sd)}, parameters,
      observations, arguments, {.validation_column = "day", .out = &out});

  example::write_outputs(arguments, {classical.deferred, corrected.deferred},
                         {.title = "Heads in " + directory.string()});
  example::print_variance_fractions(corrected.forecast, out);
  if (record.held_out.days.empty()) return {{}, {}, classical.summary, corrected.summary};
  return {classical.forecast.scores(), corrected.forecast.scores(), classical.summary,
          corrected.summary};
}

void forecast_heads(const example::CommandLine& arguments) {
  const std::filesystem::path directory = arguments.operand();
  const auto is_well = [](const std::filesystem::path& path) { return exists(path / "heads.csv"); };
  if (const auto sites = example::find_sites(directory, is_well);
      !sites.empty() && !is_well(directory))
    return example::score_sites(sites, arguments, study_well);

  const example::SiteResult result = study_well(directory, arguments, std::cout);
  if (result.scores.count == 0) {
    std::cout << "There is nothing to score without later heads in heads_full.csv.\n";
  } else {
    std::cout << "Classical, " << result.classical << "\nError-explicit, " << result.scores
              << "\n\n";
    example::print_key("nse_classical", result.classical.nse);
    example::print_key("nse", result.scores.nse);
    example::print_key("coverage", result.scores.coverage);
  }
  example::print_sampling_keys({&result.classical_summary, &result.summary});
}

std::vector<example::Flag> make_flags() {
  auto flags =
      example::add_table_flags({{"--rain", "COL", "precipitation, in any unit"},
                                {"--evaporation", "COL", "potential evaporation, in any unit"},
                                {"--stage", "COL", "river stage, or 'none'"},
                                {"--temperature", "COL", "degrees Celsius, for snow, or 'none'"},
                                {"--head", "COL", "heads, in heads.csv and heads_full.csv"}});
  return example::add_table_flags(std::move(flags), "--heads-");
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "well_heads",
       .purpose =
           "Forecasts a well's heads, classically and with explicit structural error.\n"
           "DIR holds heads.csv, regular forcing in input_data.csv and, for scoring only,\n"
           "heads_full.csv; or it holds such a directory for each well, and all are scored.\n"
           "Columns that no flag names are found by their common names.\n"
           "Table flags apply to input_data.csv, and with the prefix --heads- to the heads.",
       .operand = "DIR",
       .flags = make_flags()},
      argc, argv, forecast_heads);
}
