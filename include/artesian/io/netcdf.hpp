#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/resample.hpp>
#include <artesian/calibration/gather_results.hpp>
#include <artesian/io/netcdf_file.hpp>

// Needs netCDF-C: link the target artesian::netcdf.

namespace artesian {
namespace detail {

/// Valid names are unchanged. The others are sanitized, and get a suffix if they collide.
inline std::vector<std::string> make_variable_names(const std::vector<std::string>& names) {
  std::set<std::string> used_names{"chain", "draw"};
  std::vector<std::string> result(names.size());
  for (const bool only_valid : {true, false}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string sanitized = make_netcdf_name(names[i]);
      if (!result[i].empty() ||
          (only_valid && (sanitized != names[i] || used_names.contains(sanitized))))
        continue;
      result[i] = sanitized;
      for (int suffix = 2; !used_names.insert(result[i]).second; ++suffix)
        result[i] = concat(sanitized, '_', suffix);
    }
  }
  return result;
}

/// A variable for each parameter. That is too slow for thousands of them, so then each group is one
/// variable, and so are the other parameters if there are many.
inline void write_parameter_draws(NetcdfFile& file, const Posterior& posterior,
                                  const std::vector<std::size_t>& draws) {
  constexpr std::size_t max_variable_count = 1000;
  std::vector<std::string> names;
  std::vector<std::vector<Index>> variables;
  std::vector<Index> others = make_index_range(0, posterior.parameters().size());
  for (const ParameterGroup& group : posterior.parameters().groups()) {
    if (others.size() <= max_variable_count) break;
    names.push_back(group.name);
    variables.push_back(group.indices);
    for (const Index index : group.indices) at(others, index) = -1;
  }
  std::erase(others, -1);
  if (others.size() > max_variable_count) {
    names.emplace_back("parameters");
    variables.push_back(std::exchange(others, {}));
  }
  const std::size_t array_count = variables.size();
  for (const Index index : others) {
    names.push_back(at(posterior.names(), index));
    variables.push_back({index});
  }
  for (std::size_t v = 0; v < array_count; ++v) names.push_back(names[v] + "_parameter");
  const std::vector<std::string> valid_names = make_variable_names(names);
  for (std::size_t v = 0; v < variables.size(); ++v) {
    std::vector<double> values;
    values.reserve(draws.size() * variables[v].size());
    for (const std::size_t draw : draws) {
      for (const Index index : variables[v])
        values.push_back(get_draw_value(posterior, draw, index));
    }
    if (v >= array_count) {
      file.write_variable(valid_names[v], {"chain", "draw"}, values, names[v]);
      continue;
    }
    std::vector<std::string> labels;
    labels.reserve(variables[v].size());
    for (const Index index : variables[v]) labels.push_back(at(posterior.names(), index));
    const char* dimension = valid_names[variables.size() + v].c_str();
    file.write_label_dimension(dimension, labels);
    file.write_variable(valid_names[v], {"chain", "draw", dimension}, values, names[v]);
  }
}

inline void write_draw_groups(NetcdfFile& file, const Posterior& posterior) {
  const std::vector<std::size_t> draws = select_exported_draws(posterior);
  std::vector<double> column(draws.size());
  const auto begin_draw_group = [&](const char* name) {
    file.begin_group(name);
    file.write_index_dimension("chain", 0, posterior.draws().shape()[0]);
    file.write_index_dimension("draw", 0, posterior.draws().shape()[1]);
  };

  begin_draw_group("posterior");
  write_parameter_draws(file, posterior, draws);
  file.write_attribute("ending", describe_ending(posterior.ending()));

  begin_draw_group("sample_stats");
  std::ranges::transform(draws, column.begin(),
                         [&](std::size_t draw) { return posterior.log_likelihood().data()[draw]; });
  file.write_variable("total_log_likelihood", {"chain", "draw"}, column);
}

/// Begins a group with the dimension `observation`, whose coordinates are the rows' names.
inline void begin_row_group(NetcdfFile& file, const char* name, const Observations& table,
                            const std::vector<Index>& rows) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const Index row : rows) names.push_back(table.name(row));
  file.begin_group(name);
  file.write_label_dimension("observation", names);
}

/// `values` are indexed by draw and row. They cover fewer draws than the posterior, so their draw
/// indices continue from its last, and no tool pairs a draw with the wrong parameters.
inline void write_row_draws(NetcdfFile& file, const Posterior& posterior, std::size_t draw_count,
                            std::span<const double> values) {
  const std::size_t posterior_chain_count = posterior.draws().shape()[0];
  const std::size_t chain_count =
      draw_count % posterior_chain_count == 0 ? posterior_chain_count : 1;
  file.write_index_dimension("chain", 0, chain_count);
  file.write_index_dimension("draw", posterior.draws().shape()[1], draw_count / chain_count);
  file.write_variable("value", {"chain", "draw", "observation"}, values);
}

/// The fitted rows of a forecast, or the others.
inline void write_replicates(NetcdfFile& file, const Posterior& posterior, const Forecast& forecast,
                             bool fitted) {
  std::vector<Index> entries;
  std::vector<Index> rows;
  for (Index i = 0; i < forecast.size(); ++i) {
    if (forecast.fitted(i) != fitted) continue;
    entries.push_back(i);
    rows.push_back(at(forecast.rows(), i));
  }
  if (rows.empty()) return;
  const Matrix& replicates = forecast.replicates();
  std::vector<double> values;
  values.reserve(to_size(replicates.rows()) * rows.size());
  for (Index draw = 0; draw < replicates.rows(); ++draw) {
    for (const Index i : entries) values.push_back(replicates(draw, i));
  }
  begin_row_group(file, fitted ? "posterior_predictive" : "predictions", forecast.table(), rows);
  write_row_draws(file, posterior, to_size(replicates.rows()), values);
}

}  // namespace detail

/// Writes a netCDF-4 file for ArviZ, with each of its groups for which `results` has the data.
/// netCDF-C is not thread-safe, so no other thread may use it meanwhile.
inline void write_netcdf(const Results& results, const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  const Posterior& posterior = results.posterior;
  if (posterior.draws().size() == 0)
    detail::fail("cannot write ", path.string(), ": the posterior has no draws");
  detail::NetcdfFile file{path};
  detail::write_draw_groups(file, posterior);
  if (posterior.has_calibration_data()) {
    const Observations& table = posterior.calibration_data().observations;
    const std::vector<Index> rows = table.fitted_rows();
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(), [&](Index row) { return table.value(row); });
    detail::begin_row_group(file, "observed_data", table, rows);
    file.write_variable("value", {"observation"}, values);
  }
  if (results.pointwise) {
    const Tensor<2>& terms = results.pointwise->log_likelihood;
    detail::begin_row_group(file, "log_likelihood", posterior.calibration_data().observations,
                            results.pointwise->rows);
    detail::write_row_draws(file, posterior, terms.shape()[0], {terms.data(), terms.size()});
  }
  if (results.forecast) {
    for (const bool fitted : {true, false})
      detail::write_replicates(file, posterior, *results.forecast, fitted);
  }
  file.commit();
}

}  // namespace artesian
