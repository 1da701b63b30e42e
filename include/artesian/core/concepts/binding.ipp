#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/concepts/binding.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian {

Binding::Binding(const Observations& observations, Parameters& parameters)
    : observations_{&observations},
      parameters_{&parameters},
      has_gp_(observations.groups().size()),
      serial_errors_{std::make_shared<std::vector<detail::SerialError>>(has_gp_.size())} {
  std::vector<bool> is_fitted(observations.groups().size());
  for (const Index row : observations.fitted_rows())
    detail::at(is_fitted, observations.get_group_index(row)) = true;
  for (Index group = 0; group < std::ssize(is_fitted); ++group) {
    if (detail::at(is_fitted, group)) groups_.push_back(group);
  }
}

Binding Binding::restrict_to_groups(std::vector<Index> groups) const {
  Binding restricted = *this;
  restricted.groups_ = std::move(groups);
  return restricted;
}

Index Binding::fitted_group(const std::string& name) const {
  const Index group = observations_->group(name);
  if (observations_->fitted_rows(group).empty()) {
    detail::fail("group '", name, "' has no fitted observation");
  }
  if (std::find(groups_.begin(), groups_.end(), group) == groups_.end()) {
    detail::fail("the likelihood of another group names group '", name, "'");
  }
  return group;
}

Index Binding::add_hyperparameter(Index group, const std::string& name, Prior prior) {
  const std::string& prefix = detail::at(observations_->groups(), group);
  return parameters_->add(prefix.empty() ? name : prefix + "." + name, std::move(prior));
}

Index Binding::add_within(Index group, const std::string& name, Prior prior, Interval range) {
  const Interval support = prior.support();
  const Index index = add_hyperparameter(group, name, std::move(prior));
  if (support.lower < range.lower || support.upper > range.upper) {
    detail::fail("the prior of '", detail::at(parameters_->names(), index), "' allows ",
                 support.lower < 0 && range.lower == 0 ? "negative values" : "other values",
                 "; truncate it to the range from ", range.lower, " to ", range.upper);
  }
  return index;
}

Index Binding::add_scale(Index group, const std::string& name, Prior prior) {
  return add_within(group, name, std::move(prior), {0, infinity});
}

double Binding::spread(Index group) const {
  const std::vector<Index> rows = observations_->fitted_rows(group);
  Vector values(std::ssize(rows));
  for (Index i = 0; i < values.size(); ++i) values[i] = observations_->value(detail::at(rows, i));
  if (detail::is_constant(values)) return values[0] == 0 ? 1 : std::abs(values[0]);
  detail::shift(values, -detail::compute_mean(values));
  return std::sqrt(detail::squared_norm(values) / static_cast<double>(values.size()));
}

void Binding::mark_gp(Index group) {
  const std::string& name = detail::at(observations_->groups(), group);
  if (has_gp(group)) {
    detail::fail("group '", name, "' has two GPs; give it one, with the sum of their kernels");
  }
  detail::at(has_gp_, group) = true;
}

}  // namespace artesian
