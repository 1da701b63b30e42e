#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/io/npy.hpp>
#include <artesian/io/table.hpp>
#include <artesian/model/ensemble.hpp>

namespace artesian {

/// How `read_ensemble` parses its two tables and pairs their rows.
struct EnsembleOptions {
  /// The column that identifies each run in both tables; "" pairs the rows by position. By default
  /// it is found by its name, such as `real_name`, or is the first column.
  std::optional<std::string> id_column = {};
  TableOptions values = {};   ///< For the table of parameter values.
  TableOptions outputs = {};  ///< For the table of outputs.
};

/// Reads the runs' parameter values and their outputs, a row for each run. A `.npy` file has its
/// columns in order. Any other is a table with columns named as the parameters or the observations,
/// and both can be the same file. Rows are paired by their identifiers if both files have them, and
/// otherwise by position. A run without outputs counts as failed; one without values is left out.
ARTESIAN_DECL Ensemble read_ensemble(const std::filesystem::path& values,
                                     const std::filesystem::path& outputs,
                                     const Parameters& parameters, const Observations& observations,
                                     const EnsembleOptions& options = {});

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/read_ensemble.ipp>
#endif
