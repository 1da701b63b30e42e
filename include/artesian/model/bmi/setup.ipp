#pragma once

#include <cmath>
#include <limits>

#include <artesian/model/bmi/setup.hpp>

namespace artesian {

std::vector<BmiOutput> make_bmi_outputs(const Observations& table, const BmiColumns& columns) {
  const detail::FloatingPointGuard guard;
  const std::span<const double> times = table.covariate(columns.time);
  std::span<const double> indices;
  if (columns.index || detail::find_name(table.covariate_names(), "index"))
    indices = table.covariate(columns.index.value_or("index"));
  std::span<const std::string> variables;
  if (columns.variable.empty()) variables = table.label("variable");

  std::vector<BmiOutput> outputs;
  for (Index row = 0; row < table.size(); ++row) {
    const double index = indices.empty() ? 0 : detail::at(indices, row);
    if (!(index >= 0 && index <= std::numeric_limits<int>::max() && index == std::floor(index))) {
      detail::fail("observation '", table.name(row), "' has the index ", index,
                   ", which must be an integer from 0");
    }
    outputs.push_back({variables.empty() ? columns.variable : detail::at(variables, row),
                       static_cast<Index>(index), detail::at(times, row)});
    if (std::isnan(outputs.back().time))
      detail::fail("observation '", table.name(row), "' has no '", columns.time, "'");
    if (outputs.back().variable.empty())
      detail::fail("observation '", table.name(row), "' has no 'variable'");
  }
  return outputs;
}

}  // namespace artesian
