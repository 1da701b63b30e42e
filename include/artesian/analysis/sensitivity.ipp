#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string_view>

#include <artesian/analysis/sensitivity.hpp>
#include <artesian/analysis/summary.hpp>
#include <artesian/numerics/statistics/spacing.hpp>

namespace artesian {
namespace detail {

/// A table for each group, in descending order of `ranked`.
inline std::string format_sensitivity(const SensitivityStudy& study, std::string_view header,
                                      const SensitivityMeasure& ranked,
                                      const SensitivityMeasure& other) {
  constexpr std::size_t max_line_count = 30;
  const FloatingPointGuard guard;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (Index group = 0; group < std::ssize(study.groups); ++group) {
    if (!at(study.groups, group).empty()) out << "Group '" << at(study.groups, group) << "':\n";
    out << header << "  factor\n";
    Vector keys = ranked.by_group.col(group);
    for (double& key : keys) key = std::isnan(key) ? infinity : -key;
    std::vector<std::size_t> order = argsort(as_span(keys));
    order.resize(std::min(order.size(), max_line_count));
    for (const std::size_t factor : order) {
      for (const SensitivityMeasure* measure : {&ranked, &other}) {
        out << std::setprecision(4) << std::setw(12)
            << measure->by_group(static_cast<Index>(factor), group) << std::setprecision(2)
            << std::setw(9) << measure->by_group_error(static_cast<Index>(factor), group);
      }
      out << "  " << study.factors[factor] << '\n';
    }
    if (order.size() < study.factors.size())
      out << "And " << study.factors.size() - order.size() << " lesser factors.\n";
  }
  print_runs(out, {{study.runs}});
  for (const std::string& note : study.notes) out << note << '\n';
  return out.str();
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const SobolIndices& indices) {
  return out << detail::format_sensitivity(indices, "       total    error first order    error",
                                           indices.total, indices.first_order);
}

std::ostream& operator<<(std::ostream& out, const MorrisEffects& effects) {
  return out << detail::format_sensitivity(effects, "         mu*    error       sigma    error",
                                           effects.mean_absolute, effects.sd);
}

}  // namespace artesian
