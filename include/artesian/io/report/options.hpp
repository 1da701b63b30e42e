#pragma once

#include <map>
#include <optional>
#include <string>

#include <artesian/support/config.hpp>

namespace artesian {

/// The options of `write_report`. Columns that are not named here are found by their default names.
struct ReportOptions {
  std::string title = "Calibration report";  ///< The heading of the page.
  /// A text column; by default `site`, or else the coordinates.
  std::optional<std::string> site = {};
  std::optional<std::string> time = {};  ///< A numeric column, such as `date`, `day` or `month`.
  std::optional<std::string> x = {};     ///< The numeric column of the map's horizontal axis.
  std::optional<std::string> y = {};     ///< The numeric column of the map's vertical axis.
  std::map<std::string, double> truth = {};  ///< Known parameter values, in a synthetic study.
};

}  // namespace artesian
