#pragma once

#include <optional>
#include <string>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// The hyperparameters with default priors that set the serial correlation of one group's errors.
/// A calibration may truncate those priors; see `calibration/serial_limits`. Indices are in the
/// values.
struct SerialError {
  struct Length {
    Index index;
    double unit;  ///< In units of the time column.
  };

  struct Autoregression {
    Index correlation_index;
    double step;  ///< Over which the correlation is defined.
    std::optional<Index> partial_index;
  };

  std::string time_column = {};  ///< Empty if no prior may be truncated.
  std::vector<Length> lengths = {};
  std::optional<Autoregression> autoregression = {};
  std::vector<Index> noise_scale_indices = {};  ///< The nugget and the growth.
  bool always_limits_noise = false;

  /// The first column to be named counts as the time.
  void add_length(const std::string& column, Index index, double unit) {
    if (time_column.empty()) time_column = column;
    if (time_column == column) lengths.push_back({index, unit});
  }
};

}  // namespace artesian::detail
