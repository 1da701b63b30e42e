#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <artesian/analysis/forecast.hpp>
#include <artesian/analysis/recalibration.hpp>

namespace artesian {

/// How `BayesianCalibrator::validate` divides the fitted rows into blocks.
struct BlockValidationOptions {
  /// The column that defines the blocks. A numeric or date column is cut into ranges with equal
  /// numbers of rows. Rows with the same text in a text column, such as a site, share a block.
  std::string by = {};
  Index blocks = 8;  ///< The maximum number of blocks.
  /// The group to validate; by default all. The other groups are always fitted.
  std::optional<std::string> group = {};
  Index draws = 100;       ///< The maximum number of posterior draws in each forecast.
  std::uint64_t seed = 1;  ///< Seeds the random streams of the forecasts.
};

/// The result of forecasting each block of the fitted rows from the other blocks.
struct BlockValidation {
  /// The forecast of the validated rows, before any recalibration. Its table holds them out, block
  /// by block.
  Forecast forecast;
  std::vector<Index> blocks;                  ///< The block of each of the forecast's rows, from 0.
  std::vector<Scores> block_scores;           ///< A block with no uncensored value has the count 0.
  std::vector<Recalibration> recalibrations;  ///< One for each group; see `Posterior::recalibrate`.
};

}  // namespace artesian
