#pragma once

#include <memory>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/core/serial_error.hpp>

namespace artesian {

/// The context in which an error model or a likelihood is bound before sampling: the observations,
/// and the parameter list to which it adds its hyperparameters.
class Binding {
 public:
  /// Binds to all groups that have a fitted row. Both arguments must outlive it.
  ARTESIAN_DECL Binding(const Observations& observations, Parameters& parameters);

  /// A binding for a policy that applies only to `groups`, which are fitted and in ascending order.
  ARTESIAN_DECL Binding restrict_to_groups(std::vector<Index> groups) const;

  /// The whole table, whatever groups the policy applies to.
  const Observations& observations() const { return *observations_; }

  /// The policy's groups that have a fitted row. The errors of the others cannot be inferred.
  std::vector<Index> fitted_groups() const { return groups_; }

  /// Like `Observations::group`, but also throws for a group without a fitted row.
  ARTESIAN_DECL Index fitted_group(const std::string& name) const;

  /// Adds the parameter "GROUP.NAME", and returns its index in the values.
  ARTESIAN_DECL Index add_hyperparameter(Index group, const std::string& name, Prior prior);

  /// Like `add_hyperparameter`, but throws unless the support of `prior` lies within `range`.
  ARTESIAN_DECL Index add_within(Index group, const std::string& name, Prior prior, Interval range);

  /// Like `add_within`, for a non-negative quantity such as a standard deviation or a length.
  ARTESIAN_DECL Index add_scale(Index group, const std::string& name, Prior prior);

  /// The standard deviation of a group's fitted values, which scales the default priors. For
  /// constant values it is their magnitude, or 1 if they are zero.
  ARTESIAN_DECL double spread(Index group) const;

  /// Whether the error model, which is bound first, gave this group a GP.
  bool has_gp(Index group) const { return detail::at(has_gp_, group); }

  /// For the library: records that the error model gave `group` a GP.
  ARTESIAN_DECL void mark_gp(Index group);

  /// For the library's policies: the hyperparameters of a group's serially correlated error.
  detail::SerialError& get_serial_error(Index group) { return detail::at(*serial_errors_, group); }

  /// For the library: `get_serial_error` of every group.
  const std::vector<detail::SerialError>& serial_errors() const { return *serial_errors_; }

 private:
  const Observations* observations_;
  Parameters* parameters_;
  std::vector<Index> groups_;
  std::vector<bool> has_gp_;  // For each group of the observations.
  std::shared_ptr<std::vector<detail::SerialError>> serial_errors_;  // Likewise. Copies share them.
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/core/concepts/binding.ipp>
#endif
