#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/support/text.hpp>

namespace artesian::detail {

/// Whether one insertion, deletion, substitution or transposition turns `a` into `b`. A difference
/// in a digit numbers the groups, and is no typing error.
inline bool differ_by_typo(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a.remove_suffix(1), b.remove_suffix(1);
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
  };
  if (has_digit(a) || has_digit(b)) return false;
  return std::max(a.size(), b.size()) == 1 ||
         (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

/// A note for each group whose name looks like a misspelling of one with three times its rows.
inline std::vector<std::string> find_mistyped_groups(const Observations& table) {
  const std::vector<std::string>& names = table.groups();
  std::vector<Index> row_counts(names.size());
  for (Index row = 0; row < table.size(); ++row) ++at(row_counts, table.get_group_index(row));
  std::vector<std::string> notes;
  for (std::size_t large = 0; large < names.size(); ++large) {
    for (std::size_t small = 0; small < names.size() && names[large].size() >= 3; ++small) {
      if (row_counts[small] == 0 || 3 * row_counts[small] > row_counts[large] ||
          !differ_by_typo(to_lower(names[small]), to_lower(names[large])))
        continue;
      notes.push_back(concat("Group '", names[small], "' (", row_counts[small],
                             " rows) may be a misspelling of '", names[large], "' (",
                             row_counts[large], " rows). It was treated as a separate group."));
    }
  }
  return notes;
}

}  // namespace artesian::detail
