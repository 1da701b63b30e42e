#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/problem.hpp"
#include "common/errors.hpp"

namespace accuracy {

/// Throws unless `name`, the value of `--problem`, is unset or is among `problems` or
/// `other_names`.
inline void check_problem_name(const std::optional<std::string>& name,
                               const std::vector<Problem>& problems,
                               const std::vector<std::string>& other_names = {}) {
  std::vector<std::string> names = other_names;
  for (const Problem& problem : problems) names.push_back(problem.name);
  if (name && std::ranges::find(names, *name) == names.end())
    example::throw_error("--problem is '", *name, "', but must be one of ",
                         example::format_choices(names));
}

}  // namespace accuracy
