#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/support/text.hpp>

namespace artesian::detail {

/// For each of `names`, its index in `candidates`, or -1. An exact match comes before one in
/// another letter case.
inline std::vector<Index> find_indices(std::span<const std::string> names,
                                       std::span<const std::string> candidates) {
  std::unordered_map<std::string, Index> index_of;
  for (Index i = 0; const std::string& name : candidates) index_of.try_emplace(name, i++);
  for (Index i = 0; const std::string& name : candidates) index_of.try_emplace(to_lower(name), i++);
  std::vector<Index> indices;
  for (const std::string& name : names) {
    auto found = index_of.find(name);
    if (found == index_of.end()) found = index_of.find(to_lower(name));
    indices.push_back(found == index_of.end() ? -1 : found->second);
  }
  return indices;
}

/// The names under which the calibrated parameters are matched. They are `model_names` if
/// the counts are equal and none of those is at another index in `prior_names`.
inline std::vector<std::string> resolve_parameter_names(
    const std::vector<std::string>& model_names, const std::vector<std::string>& prior_names) {
  if (model_names.size() != prior_names.size()) return prior_names;
  for (Index i = 0; const Index index : find_indices(model_names, prior_names)) {
    if (index >= 0 && index != i) return prior_names;
    ++i;
  }
  return model_names;
}

/// For each parameter that a model names, its index among the calibrated ones. Empty if the model
/// takes them in the same order.
inline std::vector<Index> match_parameters(std::span<const std::string> model_names,
                                           std::span<const std::string> calibrated_names) {
  if (std::ranges::equal(model_names, calibrated_names)) return {};
  std::vector<Index> indices = find_indices(model_names, calibrated_names);
  if (const auto missing = std::ranges::find(indices, -1); missing != indices.end()) {
    fail("the model has the parameter '", at(model_names, missing - indices.begin()),
         "', which is not among the calibrated ones: ", format_quoted_list(calibrated_names));
  }
  return indices;
}

/// For each row of `table`, its index among the outputs that a model names. Empty if the model
/// fills the rows in the same order, or if the rows are unnamed.
inline std::vector<Index> match_outputs(std::span<const std::string> model_names,
                                        const Observations& table) {
  if (model_names.empty() || std::ranges::equal(model_names, table.names())) return {};
  std::vector<Index> indices = find_indices(table.names(), model_names);
  const auto missing = std::ranges::find(indices, -1);
  if (missing == indices.end()) return indices;
  if (table.rows([&](Index row) { return table.has_name(row); }).empty()) return {};
  fail("observation '", table.name(missing - indices.begin()),
       "' is not among the model's outputs: ", format_quoted_list(model_names));
}

}  // namespace artesian::detail
