#pragma once

#include <artesian/model/pest/control.hpp>
#include <artesian/model/pest/entries.hpp>

namespace artesian {

namespace detail {

inline void check_bounds(const PestParameter& parameter) {
  if (parameter.lower > parameter.upper) {
    throw_entry_error(parameter, "has a lower bound, ", parameter.lower,
                      ", above its upper bound, ", parameter.upper);
  }
  if (parameter.logarithmic() && parameter.lower <= 0) {
    throw_entry_error(parameter, "is log-transformed, so its lower bound must be positive, not ",
                      parameter.lower);
  }
  if (parameter.initial < parameter.lower || parameter.initial > parameter.upper) {
    throw_entry_error(parameter, "starts at ", parameter.initial, ", outside its bounds, ",
                      parameter.lower, " to ", parameter.upper);
  }
  if (parameter.scale == 0) throw_entry_error(parameter, "has a scale of zero");
  if (parameter.sd && *parameter.sd <= 0)
    throw_entry_error(parameter, "has a standard deviation that is not positive");
}

inline void check_tie(const PestParameter& child, const PestParameter* parent) {
  if (child.parent.empty()) throw_entry_error(child, "is tied, but no row names its parent");
  const std::string tie = "is tied to " + excerpt(child.parent);
  if (parent == nullptr) throw_entry_error(child, tie, ", which is no parameter");
  if (parent->transform == child.transform) throw_entry_error(child, tie, ", which is tied itself");
  if (parent->initial == 0)
    throw_entry_error(child, tie, ", whose initial value of zero gives no ratio");
}

inline void check_weight(const PestObservation& observation) {
  if (observation.weight < 0 || !std::isfinite(observation.weight * observation.weight)) {
    throw_entry_error(observation, "has the weight ", observation.weight,
                      ", but a weight must be from 0 to 1e154");
  }
  if (observation.weight == 0) return;
  const auto& lower = observation.greater_than;
  const auto& upper = observation.less_than;
  if (!observation.value && !lower && !upper) {
    throw_entry_error(observation, "has a weight but no value");
  }
  if (lower && upper && *lower > *upper) {
    throw_entry_error(observation, "has greater_than ", *lower, " above less_than ", *upper);
  }
  if (observation.sd && *observation.sd <= 0)
    throw_entry_error(observation, "has a standard deviation that is not positive");
}

inline void check_term(const PestEquation& equation, const PestEquation::Term& term,
                       const PestParameter* parameter) {
  const std::string use = "uses " + excerpt(term.parameter);
  if (parameter == nullptr) throw_entry_error(equation, use, ", which is no parameter");
  if (!parameter->logarithmic() && parameter->transform != PestParameter::Transform::none) {
    throw_entry_error(equation, use, ", which is not adjustable");
  }
  if (term.logarithmic != parameter->logarithmic()) {
    throw_entry_error(equation, use, term.logarithmic ? " with" : " without", " log(), but it is ",
                      term.logarithmic ? "not " : "", "log-transformed");
  }
}

}  // namespace detail

void PestControl::check() const {
  for (const auto& [missing, what] : {std::pair{parameters.empty(), "parameter data"},
                                      {observations.empty(), "observation data"},
                                      {commands.empty(), "model command line"}}) {
    if (missing) detail::fail(source, " has no ", what);
  }
  const detail::NameIndex index = detail::index_names(parameters);
  const auto find = [&](const std::string& name) {
    const auto found = index.find(name);
    return found == index.end() ? nullptr : &parameters[found->second];
  };
  for (const PestParameter& parameter : parameters) {
    if (parameter.tied()) {
      detail::check_tie(parameter, find(parameter.parent));
    } else if (parameter.transform != PestParameter::Transform::fixed) {
      detail::check_bounds(parameter);
    }
  }
  detail::index_names(equations, detail::index_names(observations));
  for (const PestObservation& observation : observations) detail::check_weight(observation);
  for (const PestEquation& equation : equations) {
    detail::check_weight(equation);
    for (const auto& term : equation.terms)
      detail::check_term(equation, term, find(term.parameter));
  }
}

}  // namespace artesian
