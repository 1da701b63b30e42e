#include <filesystem>
#include <iostream>
#include <vector>

#include <artesian/io/report.hpp>

#include "outputs.hpp"

#ifdef EXAMPLES_HAVE_NETCDF
#include <artesian/io/netcdf.hpp>
#endif

void example::write_outputs(const CommandLine& arguments,
                            const std::vector<DeferredResults>& calibrations,
                            const artesian::ReportOptions& options) {
  const auto output_directory = arguments.create_output_directory();
  if (!output_directory) return;
  std::vector<artesian::Results> results;
  results.reserve(calibrations.size());
  for (const DeferredResults& deferred : calibrations) results.push_back(deferred.gather());
  if (results.size() == 1) results.front().label.clear();

  std::filesystem::rename(*output_directory / (calibrations.back().label + "_draws.csv"),
                          *output_directory / "draws.csv");
  artesian::write_report({results.begin(), results.end()}, *output_directory / "report.html",
                         options);
#ifdef EXAMPLES_HAVE_NETCDF
  artesian::write_netcdf(results.back(), *output_directory / "posterior.nc");
#endif
  std::cerr << "The report is " << (*output_directory / "report.html").string() << '\n';
}
