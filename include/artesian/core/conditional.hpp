#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/prior.hpp>

namespace artesian {

/// A prior whose arguments are the values of earlier parameters, as in a hierarchical model:
/// `Conditional{{"mu", "tau"}, [](auto given) { return Normal{given[0], given[1]}; }}`.
struct Conditional {
  std::vector<std::string> parents;  ///< The names of those earlier parameters.
  /// Takes the parents' values. It is called from several threads.
  std::function<Prior(std::span<const double> given)> make_prior;
};

/// Restricts a prior to the values for which `is_satisfied` is true.
struct Constraint {
  std::string name;  ///< For messages and checkpoints.
  /// Takes the values of the parameters that were added before it. It is called from several
  /// threads.
  std::function<bool(std::span<const double> theta)> is_satisfied;
};

}  // namespace artesian
