#pragma once

#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <iomanip>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <artesian/artesian.hpp>

#include "calibrate.hpp"
#include "outputs.hpp"

namespace example {

/// A finished calibration and its forecast.
struct Result {
  std::string label;
  artesian::Posterior posterior;
  artesian::Summary summary;
  artesian::Forecast forecast;
  DeferredResults deferred;  ///< For `write_outputs`.
};

inline void print_coverage_warning(const artesian::Forecast& forecast,
                                   std::ostream& out = std::cout) {
  const artesian::Observations& table = forecast.table();
  const auto is_held_out = [&](artesian::Index row) {
    return table.is_measurement(row) && !table.fitted(row);
  };
  if (table.rows(is_held_out).empty()) return;
  const artesian::Scores scores = forecast.scores();
  if (scores.is_overconfident()) out << artesian::warning(scores.describe_coverage()) << "\n\n";
}

/// Writes LABEL_draws.csv, LABEL_summary.csv and LABEL_forecast.csv under `--out`.
inline void write_tables(const std::string& label, const artesian::Posterior& posterior,
                         const artesian::Forecast& forecast, const CommandLine& arguments) {
  const auto output_directory = arguments.create_output_directory();
  if (!output_directory) return;
  artesian::write_csv(posterior, *output_directory / (label + "_draws.csv"));
  artesian::write_csv(posterior.summary(), *output_directory / (label + "_summary.csv"));
  artesian::write_csv(forecast, *output_directory / (label + "_forecast.csv"));
}

struct StudyOptions {
  std::string model_version = {};       ///< A checkpoint with another one is not resumed.
  std::vector<std::string> notes = {};  ///< For the summary and the report.
  bool forecasts_fitted_rows = false;
  std::string validation_column = {};  ///< If set, forecasts are recalibrated by blocks of it.
  std::ostream* out = &std::cout;
};

/// Calibrates and forecasts with progress on standard error, prints the summary, and writes the
/// tables.
template <class Calibrator>
Result calibrate_and_forecast(const std::string& label, const Calibrator& calibrator,
                              const artesian::Parameters& parameters,
                              const artesian::Observations& observations,
                              const CommandLine& arguments, const StudyOptions& options = {}) {
  const artesian::Threads threads{arguments.thread_count()};
  auto posterior =
      calibrate(label, calibrator, parameters, observations, arguments, options.model_version);
  for (const std::string& note : options.notes) posterior.add_note(note);
  if (!options.validation_column.empty() && posterior.calibration_data().recalibrations.empty()) {
    posterior.recalibrate(calibrator
                              .validate(posterior,
                                        {.by = options.validation_column, .seed = arguments.seed()},
                                        threads)
                              .recalibrations);
  }
  auto summary = posterior.summary();
  *options.out << "== " << label << " ==\n" << summary << '\n';
  const bool all_fitted = std::ssize(observations.fitted_rows()) == observations.size();
  auto forecast = calibrator.predict(
      posterior,
      {.seed = arguments.seed(), .fitted_too = all_fitted || options.forecasts_fitted_rows},
      threads);
  print_coverage_warning(forecast, *options.out);
  write_tables(label, posterior, forecast, arguments);
  auto deferred = defer_results(label, calibrator, posterior, arguments);
  return {label, std::move(posterior), std::move(summary), std::move(forecast),
          std::move(deferred)};
}

/// The keys that every sampling example prints: the worst diagnostics, and the total run count.
inline void print_sampling_keys(const std::vector<const artesian::Summary*>& summaries) {
  artesian::Summary combined;
  artesian::Index runs = 0;
  for (const artesian::Summary* summary : summaries) {
    combined.estimates.insert(combined.estimates.end(), summary->estimates.begin(),
                              summary->estimates.end());
    runs += summary->runs.model().runs;
  }
  print_key("max_rhat", combined.max_rhat());
  print_key("min_ess", combined.min_ess());
  print_key("model_runs", runs);
}

/// The variance fractions, averaged over the forecast's rows.
inline void print_variance_fractions(const artesian::Forecast& forecast,
                                     std::ostream& out = std::cout) {
  using Fractions = artesian::VarianceShares;
  const auto rows = forecast.variance_decomposition();
  out << "Forecast variance in per cent:";
  for (const auto& [name, fraction] : {std::pair{"parameters", &Fractions::parameters},
                                       {"structure", &Fractions::structure},
                                       {"surrogate", &Fractions::surrogate},
                                       {"unresolvable", &Fractions::unresolvable},
                                       {"measurement", &Fractions::measurement},
                                       {"models", &Fractions::models}}) {
    double sum = 0;
    for (const Fractions& row : rows) sum += row.*fraction;
    if (sum > 0)
      out << ' ' << name << ' ' << std::lround(100 * sum / static_cast<double>(rows.size()));
  }
  out << "\n\n";
}

/// Each calibration's estimates beside the true values. A star marks a 95 % interval that excludes
/// it.
inline void print_against_truth(std::span<const double> truth,
                                std::initializer_list<const Result*> results) {
  std::cout << std::setprecision(3) << std::defaultfloat << std::left << std::setw(16)
            << "parameter" << std::setw(10) << "truth";
  for (const Result* result : results)
    std::cout << std::setw(34) << result->label + " (95 % interval)";
  for (std::size_t p = 0; p < truth.size(); ++p) {
    std::cout << '\n'
              << std::setw(16) << (*results.begin())->summary.estimates[p].name << std::setw(10)
              << truth[p];
    for (const Result* result : results) {
      const artesian::Estimate& estimate = result->summary.estimates[p];
      std::ostringstream cell;
      cell << std::setprecision(3) << estimate.median << " (" << estimate.lower << " to "
           << estimate.upper << ')'
           << (truth[p] < estimate.lower || truth[p] > estimate.upper ? " *" : "");
      std::cout << std::setw(34) << cell.str();
    }
  }
  std::cout << std::right << "\n* The interval misses the truth.\n\n";
}

}  // namespace example
