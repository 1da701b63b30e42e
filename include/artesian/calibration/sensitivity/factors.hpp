#pragma once

#include <set>
#include <string>
#include <vector>

#include <artesian/core/parameters.hpp>

namespace artesian::detail {

/// Coordinates that a sensitivity analysis varies together.
struct Factor {
  std::string name;
  std::vector<Index> axes = {};
};

/// Replaces the labels of `axes` by the smallest of them, wherever they occur. Returns those
/// labels.
inline std::set<Index> merge_labels(std::vector<Index>& labels, const std::vector<Index>& axes) {
  std::set<Index> merged;
  for (const Index axis : axes) merged.insert(at(labels, axis));
  for (Index& label : labels) label = merged.contains(label) ? *merged.begin() : label;
  return merged;
}

/// Factors with independent priors, in the order of their first coordinates.
inline std::vector<Factor> make_factors(const Parameters& parameters, bool by_parameter_group) {
  if (parameters.has_conditionals() || !parameters.constraints().empty()) {
    fail(
        "sensitivity indices need independent priors, which a Conditional prior or a constraint is "
        "not; give each parameter its own range");
  }
  // A factor's label is its first coordinate.
  std::vector<Index> labels = make_index_range(0, parameters.dimension());
  std::vector<std::string> names(labels.size());
  for (const Index axis : labels)
    at(names, axis) = at(parameters.names(), parameters.parameter_index(axis));
  for (const ParameterGroup& group : parameters.groups()) {
    std::vector<Index> axes;
    for (const Index index : group.indices) {
      if (by_parameter_group && !parameters.prior(index).fixed())
        axes.push_back(parameters.get_axis(index));
    }
    if (!axes.empty()) at(names, *merge_labels(labels, axes).begin()) = group.name;
  }
  for (const auto& block : parameters.blocks()) {
    const std::set<Index> merged = merge_labels(labels, block->axes);
    if (merged.size() == 2) at(names, *merged.begin()) += " and " + at(names, *merged.rbegin());
    if (merged.size() > 2)
      at(names, *merged.begin()) += concat(" and ", merged.size() - 1, " others");
  }
  std::vector<Factor> factors;
  std::vector<std::size_t> factor_indices(labels.size());
  for (Index axis = 0; const Index label : labels) {
    if (label == axis) {
      at(factor_indices, label) = factors.size();
      factors.push_back({at(names, label)});
    }
    factors[at(factor_indices, label)].axes.push_back(axis++);
  }
  return factors;
}

}  // namespace artesian::detail
