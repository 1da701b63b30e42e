#pragma once

#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/io/read_ensemble.hpp>
#include <artesian/io/run_pairs.hpp>
#include <artesian/support/excerpt.hpp>

namespace artesian {

namespace detail {

/// A row for each run and a column for each name.
struct RunFile {
  Matrix runs = {};
  std::optional<Table> table = {};  ///< Absent for a `.npy` file.
};

/// In a table, the cells of a failed run are NaN if `may_fail`, and otherwise an error.
inline RunFile read_runs(const std::filesystem::path& path, const TableOptions& options,
                         const std::vector<std::string>& names, std::string_view kind,
                         bool may_fail) {
  if (equals_ignore_case(path.extension().string(), ".npy")) {
    Matrix runs = read_npy(path);
    if (runs.cols() != std::ssize(names)) {
      fail(path.string(), " has ", runs.cols(), " columns, but there are ", names.size(), ' ',
           kind);
    }
    return {std::move(runs)};
  }
  Table table = read_table(path, options);
  std::vector<Index> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(table.column(name));
  Matrix runs(table.rows(), std::ssize(names));
  for (Index row = 0; row < runs.rows(); ++row) {
    for (Index j = 0; const Index column : columns) {
      const double plain = parse_number(table.text(row, column)).value_or(0);
      runs(row, j++) =
          std::isfinite(plain) ? table.number(row, column).value_or(not_a_number) : plain;
      if (!may_fail && !std::isfinite(runs(row, j - 1)))
        table.throw_cell_error(row, column, "is not a finite number, which each run's ", kind,
                               " must be");
    }
  }
  return {std::move(runs), std::move(table)};
}

inline std::vector<IdColumn> find_id_columns(const RunFile& file,
                                             const std::vector<std::string>& names,
                                             const std::optional<std::string>& id_column) {
  if (!id_column)
    return file.table ? find_id_candidates(*file.table, names) : std::vector<IdColumn>{};
  if (id_column->empty()) return {};
  check_option(file.table.has_value(), "EnsembleOptions::id_column", excerpt(*id_column),
               "unset for a .npy file, which has no column names");
  return {{&*file.table, file.table->column(*id_column)}};
}

/// The runs in the order of `values`. One without outputs has failed.
inline Ensemble join_runs(Matrix values, Matrix outputs, IdColumn value_ids, IdColumn output_ids) {
  const auto pairs = pair_rows(value_ids, output_ids);
  Matrix paired = Matrix::Constant(values.rows(), outputs.cols(), not_a_number);
  for (Index j = 0; j < paired.cols(); ++j) {
    for (Index row = 0; row < paired.rows(); ++row) {
      if (const auto source = at(pairs, row)) paired(row, j) = outputs(*source, j);
    }
  }
  outputs.resize(0, 0);  // Frees the memory before `Ensemble` copies the successful runs.
  std::string first_failure;
  for (Index row = 0; row < paired.rows() && first_failure.empty(); ++row) {
    if (paired.row(row).allFinite()) continue;
    first_failure =
        concat("run ", excerpt(value_ids.table->text(row, value_ids.column)),
               at(pairs, row) ? " has a missing or non-finite output in " : " has no row in ",
               output_ids.table->source());
  }
  return {std::move(values), std::move(paired), std::move(first_failure)};
}

}  // namespace detail

Ensemble read_ensemble(const std::filesystem::path& values, const std::filesystem::path& outputs,
                       const Parameters& parameters, const Observations& observations,
                       const EnsembleOptions& options) {
  auto value_file =
      detail::read_runs(values, options.values, parameters.names(), "parameters", false);
  auto output_file =
      detail::read_runs(outputs, options.outputs, observations.names(), "observations", true);
  std::vector<std::string> data_names = parameters.names();
  data_names.insert(data_names.end(), observations.names().begin(), observations.names().end());
  const auto ids = detail::select_id_columns(
      detail::find_id_columns(value_file, data_names, options.id_column),
      detail::find_id_columns(output_file, data_names, options.id_column));
  if (ids) {
    return detail::join_runs(std::move(value_file.runs), std::move(output_file.runs), ids->first,
                             ids->second);
  }
  if (value_file.runs.rows() != output_file.runs.rows()) {
    detail::fail("the ensemble has parameters for ", value_file.runs.rows(), " runs in ",
                 values.string(), ", but outputs for ", output_file.runs.rows(), " in ",
                 outputs.string(), "; to pair them, give both a column 'real_name', or set ",
                 "EnsembleOptions::id_column");
  }
  return {std::move(value_file.runs), std::move(output_file.runs)};
}

}  // namespace artesian
