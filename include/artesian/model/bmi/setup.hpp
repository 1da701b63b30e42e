#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>

namespace artesian {

/// Sets a BMI variable from a parameter, after the model's `initialize`.
struct BmiParameter {
  std::string name = {};            ///< Of the calibrated parameter. Several entries may share it.
  std::string variable = {};        ///< By default `name`.
  std::optional<Index> index = {};  ///< One element, from 0. By default all get the value.
  bool is_multiplier = false;       ///< Multiplies the variable's initial values instead.
};

/// A BMI input over time. Each time step gets the record that is in force at its start.
struct BmiForcing {
  std::string variable = {};  ///< The name of the input variable.
  /// The ascending start of each record. The last lasts as long as the one before it, and a single
  /// record indefinitely.
  std::vector<double> times = {};
  /// Record after record: one value for all elements, or one for each.
  std::vector<double> values = {};
};

/// The BMI value that one row of the observations measures.
struct BmiOutput {
  std::string variable = {};  ///< The name of the output variable.
  Index index = 0;            ///< The element, from 0.
  double time = 0;            ///< Between two time steps, the value is interpolated linearly.
};

/// How a `BmiModel` configures, forces and reads its model.
struct BmiSetup {
  std::string config_file = {};               ///< The argument of `initialize`.
  std::vector<BmiParameter> parameters = {};  ///< In any order; they are matched by name.
  std::vector<BmiForcing> forcing = {};       ///< Empty for a model that reads its own.
  std::vector<BmiOutput> outputs = {};        ///< One for each row of the observations.
  /// A time t of `forcing` or `outputs` is (t − `time_origin`) × `time_scale` on the model's clock.
  double time_origin = 0;
  double time_scale = 1;  ///< For example 86,400, from dates to seconds.
  /// For a model that takes parameters only through its configuration. Each run calls it with the
  /// values in the order of `parameters`; it writes a file and returns its path. No variable is
  /// then set, except those that are named explicitly.
  std::function<std::string(std::span<const double> theta, Index worker)> write_config = {};
  /// Whether a calibration first verifies that each parameter changes an output.
  bool check_response = true;
};

/// The columns from which `make_bmi_outputs` takes each `BmiOutput`.
struct BmiColumns {
  /// The variable of all rows. If it is empty, the text column `variable` names each row's.
  std::string variable = {};
  std::string time = "time";  ///< The numeric or date column of the times.
  /// The numeric column of the elements. By default `index` if the table has it, or else all are 0.
  std::optional<std::string> index = {};
};

/// Maps each row of `table` to a variable, an element and a time.
ARTESIAN_DECL std::vector<BmiOutput> make_bmi_outputs(const Observations& table,
                                                      const BmiColumns& columns = {});

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/bmi/setup.ipp>
#endif
