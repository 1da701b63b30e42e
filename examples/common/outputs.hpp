#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <artesian/calibration/gather_results.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/io/report/options.hpp>

#include "command_line.hpp"

namespace example {

/// Gathers a calibration's results when they are written, so that no timing includes that.
struct DeferredResults {
  std::string label = {};
  std::function<artesian::Results()> gather = {};
};

/// Empty without `--out`.
template <class Calibrator>
DeferredResults defer_results(const std::string& label, const Calibrator& calibrator,
                              const artesian::Posterior& posterior, const CommandLine& arguments) {
  if (!arguments.create_output_directory()) return {};
  std::string title = label;
  std::ranges::replace(title, '_', '-');
  // At most 4 million numbers in each array of draws by rows.
  const artesian::Index draws = std::clamp<artesian::Index>(
      4'000'000 / posterior.calibration_data().observations.size(), 200, 1000);
  const artesian::ResultsOptions options{title, arguments.seed(), draws};
  return {label, [calibrator, posterior, options, threads = arguments.thread_count()] {
            return artesian::gather_results(calibrator, posterior, options,
                                            artesian::Threads{threads});
          }};
}

/// The values that are known, by the names of their parameters.
inline std::map<std::string, double> map_by_name(const artesian::Parameters& parameters,
                                                 std::span<const double> values) {
  std::map<std::string, double> result;
  for (std::size_t p = 0; p < values.size(); ++p) {
    if (!std::isnan(values[p])) result[parameters.names()[p]] = values[p];
  }
  return result;
}

/// Under `--out`, writes report.html with all the calibrations overlaid, and, if netCDF was found,
/// the last of them as posterior.nc. Renames the last one's LABEL_draws.csv to draws.csv.
void write_outputs(const CommandLine& arguments, const std::vector<DeferredResults>& calibrations,
                   const artesian::ReportOptions& options);

}  // namespace example
