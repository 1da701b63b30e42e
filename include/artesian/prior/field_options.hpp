#pragma once

#include <string>
#include <vector>

#include <artesian/core/distributions.hpp>
#include <artesian/support/arrays.hpp>

namespace artesian {

/// Geometric anisotropy in the plane of the first two coordinates.
struct Anisotropy {
  double angle = 0;  ///< Of the major axis, in degrees from the first coordinate toward the second.
  double ratio = 1;  ///< The kernel's length, along the major axis, divided by that across it.
};

/// A known value of a field, such as a conductivity from a pumping test.
struct FieldCondition {
  /// Its coordinates, one for each column of `FieldOptions::points`.
  std::vector<double> point = {};
  double value = 0;  ///< In the field's own units, also for a logarithmic field.
  double sd = 0;     ///< Of its error; for a logarithmic field, of the natural logarithm.
};

/// The points, the mean, the bounds and the conditioning data of a random field.
struct FieldOptions {
  std::string name = "field";  ///< The parameters are NAME_1, NAME_2 and so on.
  Matrix points = {};          ///< A row of coordinates for each value.
  /// The names of the coordinates, by which a kernel selects inputs. By default x, y and z.
  std::vector<std::string> coordinates = {};
  double mean = 0;             ///< The constant part of the prior mean.
  Vector trend = {};           ///< Added to `mean`: one entry for each point, or none.
  bool logarithmic = false;    ///< The mean and the kernel are those of the natural logarithm.
  Interval bounds = {};        ///< In the field's own units. Each marginal is truncated to them.
  Anisotropy anisotropy = {};  ///< By default isotropic.
  /// The known values on which the field is conditioned.
  std::vector<FieldCondition> conditions = {};
};

}  // namespace artesian
