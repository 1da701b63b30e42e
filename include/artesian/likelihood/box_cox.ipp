#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <artesian/likelihood/box_cox.hpp>

namespace artesian::detail {

inline Transform make_box_cox_transform(const Observations& table, Index group,
                                        std::optional<double> requested_offset) {
  const std::vector<Index> rows = table.fitted_rows(group);
  Eigen::ArrayXd values(std::ssize(rows));
  for (Index i = 0; i < values.size(); ++i) values[i] = table.value(at(rows, i));
  const double offset = requested_offset.value_or(std::max(values.mean() / 100, 0.0));
  check_finite("the offset of BoxCox", offset);
  const std::span<const double> entries = as_span(values);
  const Index min_index = std::min_element(entries.begin(), entries.end()) - entries.begin();
  const double min_value = values[min_index];
  if (min_value + offset <= 0) {
    fail("observation '", table.name(at(rows, min_index)), "' is ", min_value,
         ", but BoxCox with the offset ", offset, " needs values above ", 0 - offset,
         "; set a larger .offset");
  }
  const double domain_floor = 1e-6 * (min_value + offset) - offset;  // Slightly above −offset.
  return {.offset = offset,
          .centre = std::exp((values + offset).log().mean()),
          .floor = min_value < 0 ? domain_floor : std::max(domain_floor, 0.0)};
}

BoxCoxTransforms::BoxCoxTransforms(const BoxCoxOptions& options, Binding& binding)
    : groups_(binding.observations().groups().size()) {
  for (const Index group : binding.fitted_groups()) {
    at(groups_, group) =
        Group{make_box_cox_transform(binding.observations(), group, options.offset),
              binding.add_within(group, "power", options.power, {0, 2})};
  }
}

}  // namespace artesian::detail
