#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/excerpt.hpp>

namespace artesian::detail {

using NameIndex = std::unordered_map<std::string, std::size_t>;

template <class Entry, class... Parts>
[[noreturn]] void throw_entry_error(const Entry& entry, const Parts&... reason) {
  fail(entry.location, ": ", excerpt(entry.name), ' ', reason...);
}

/// Adds the entries' names to `index`, numbering on from its size.
template <class Entry>
NameIndex index_names(const std::vector<Entry>& entries, NameIndex index = {}) {
  for (const Entry& entry : entries) {
    if (!index.emplace(entry.name, index.size()).second)
      throw_entry_error(entry, "is listed twice");
  }
  return index;
}

}  // namespace artesian::detail
