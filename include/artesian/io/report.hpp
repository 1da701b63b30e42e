#pragma once

#include <filesystem>
#include <string>

#include <artesian/analysis/prior_check.hpp>
#include <artesian/analysis/results.hpp>
#include <artesian/calibration/gather_results.hpp>
#include <artesian/io/report/options.hpp>

// Not part of artesian.hpp, so that only the programs that write a report compile it.

namespace artesian {

/// Writes one HTML file that needs no other file, no script and no network.
ARTESIAN_DECL void write_report(const Overlay& calibrations, const std::filesystem::path& path,
                                const ReportOptions& options = {});

/// Writes the HTML report of one calibration.
ARTESIAN_DECL void write_report(const Results& results, const std::filesystem::path& path,
                                const ReportOptions& options = {});

/// Writes the HTML report of a prior predictive check.
ARTESIAN_DECL void write_report(const PriorCheck& check, const std::filesystem::path& path,
                                const std::string& title = "Prior predictive check");

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/report.ipp>
#endif
