#pragma once

#include <string>
#include <vector>

#include <artesian/prior/field_options.hpp>
#include <artesian/prior/fixed_kernel.hpp>

namespace artesian {

/// Correlates the parameters within each of some groups. Their sds are not the kernel's, but those
/// of the control file or of `parcov`.
struct PestVariogram {
  std::string groups;  ///< Names separated by blanks. A final * matches any suffix.
  FixedKernel kernel;  ///< Gives the correlation as a function of the coordinates.
  std::vector<std::string> coordinates = {"x", "y"};  ///< Columns of `PestOptions::coordinates`.
  Anisotropy anisotropy = {};                         ///< By default isotropic.
};

}  // namespace artesian
