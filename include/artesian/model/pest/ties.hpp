#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <artesian/model/pest/control.hpp>
#include <artesian/model/pest/entries.hpp>

// The options that change which parameters are tied, and how far their parents range.
namespace artesian::detail {

/// Ties each adjustable parameter to the first of its group. The parents of existing ties stay
/// independent, as in PEST++.
inline void tie_by_group(std::span<PestParameter> parameters) {
  std::set<std::string> existing_parents;
  for (const PestParameter& parameter : parameters) {
    if (parameter.tied()) existing_parents.insert(parameter.parent);
  }
  std::map<std::string, const PestParameter*> group_parents;
  for (PestParameter& parameter : parameters) {
    if (!parameter.adjustable() || existing_parents.contains(parameter.name)) continue;
    const auto [entry, is_first] = group_parents.try_emplace(parameter.group, &parameter);
    if (is_first) continue;
    const PestParameter& parent = *entry->second;
    if (parent.initial == 0) {
      throw_entry_error(parameter, "is tied to ", excerpt(parent.name),
                        " by tie_by_group, but an initial value of zero gives no ratio");
    }
    parameter.transform = PestParameter::Transform::tied;
    parameter.parent = parent.name;
  }
}

/// Narrows the bounds of each parent until its children stay within theirs.
inline void enforce_tied_bounds(std::vector<PestParameter>& parameters) {
  const NameIndex index = index_names(parameters);
  for (const PestParameter& child : parameters) {
    if (!child.tied()) continue;
    if (child.initial < child.lower || child.initial > child.upper) {
      throw_entry_error(child, "starts at ", child.initial, ", outside its bounds, ", child.lower,
                        " to ", child.upper, ", which enforce_tied_bounds enforces");
    }
    if (child.initial == 0) continue;
    PestParameter& parent = parameters[index.at(child.parent)];
    const auto [lower, upper] = std::minmax({child.lower / child.initial * parent.initial,
                                             child.upper / child.initial * parent.initial});
    parent.lower = std::max(parent.lower, lower);
    parent.upper = std::min(parent.upper, upper);
  }
}

}  // namespace artesian::detail
