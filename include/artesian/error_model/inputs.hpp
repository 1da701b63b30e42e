#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/covariance.hpp>

namespace artesian {

/// A covariate column or `simulated`, as an input of a GP.
struct Input {
  std::string name;  ///< Of the column, or `simulated`.
  /// The unit of length scales, in the input's own units. By default the input's range over the
  /// group's fitted rows, or that of the observed values for `simulated`.
  std::optional<double> scale;

  /// A column with the default scale.
  Input(const char* column) : name{column} {}

  /// A column with the default scale.
  Input(std::string column) : name{std::move(column)} {}

  /// A column whose `scale` is `unit`.
  Input(std::string column, double unit) : name{std::move(column)}, scale{unit} {}
};

/// The inputs of a GP or a kernel, such as `{"x", "y", simulated}`.
using Inputs = std::vector<Input>;

}  // namespace artesian
