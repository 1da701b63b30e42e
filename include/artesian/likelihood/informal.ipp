#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <artesian/likelihood/informal.hpp>

namespace artesian {
namespace detail {

void Nse::check(const GroupSums& sums, const std::string& subject) {
  if (sums.observed_squares == 0) fail(subject, " are constant, so they have no NSE or KGE");
}

void Kge::check(const GroupSums& sums, const std::string& subject) {
  Nse::check(sums, subject);
  if (std::abs(sums.observed_mean()) <= 1e-12 * std::sqrt(sums.observed_scatter() / sums.count)) {
    fail(subject, " have a mean of zero, by which KGE would divide");
  }
}

std::vector<GroupSums> make_initial_sums(const Binding& binding, MeasureCheck check) {
  const Observations& table = binding.observations();
  std::vector<GroupSums> result(table.groups().size());
  for (const Index group : binding.fitted_groups()) {
    const std::vector<Index> rows = table.fitted_rows(group);
    GroupSums sums = at(result, group) = {.origin = table.value(rows.front())};
    for (const Index row : rows) sums.add(table.value(row), table.value(row));
    const std::string& name = at(table.groups(), group);
    check(sums, "the fitted values" + (name.empty() ? "" : " of group '" + name + "'"));
  }
  return result;
}

}  // namespace detail

LimitsOfAcceptability::LimitsOfAcceptability(const LimitOptions& options)
    : bound_{options.absolute, options.relative,
             options.sds.value_or(options.absolute + options.relative > 0 ? 0 : 2)} {
  for (const auto& [name, term] : {std::pair{"absolute", bound_.absolute},
                                   {"relative", bound_.relative},
                                   {"sds", bound_.sds}}) {
    detail::check_option(term >= 0 && term < infinity, name, term, "finite and at least 0");
  }
}

LimitsOfAcceptability::Bound LimitsOfAcceptability::bind(Binding& binding) const {
  const Observations& table = binding.observations();
  for (const Index group : binding.fitted_groups()) {
    for (const Index row : table.fitted_rows(group)) {
      if (bound_.compute_limit({table.value(row), table.sd(row)}) > 0) continue;
      detail::fail("observation '", table.name(row), "' has no limit of acceptability; give it ",
                   "a positive sd, or set .absolute and leave out .sds");
    }
  }
  return bound_;
}

}  // namespace artesian
