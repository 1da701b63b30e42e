#pragma once

#include <string>
#include <vector>

#include <artesian/core/observations.hpp>

namespace artesian {

/// How much observations reduce the variance of some forecasts. The matrices have a row for each
/// row of the table, and a column for each forecast. They hold the fraction of the forecast's
/// variance that the row removes; NaN for an inequality, and for a row without an sd.
struct DataWorth {
  Vector prior_sd = {};      ///< Of each forecast.
  Vector posterior_sd = {};  ///< Given all the fitted rows.
  Matrix alone = {};         ///< If the row were the only observation.
  Matrix added = {};         ///< Given all the other fitted rows.
};

/// Data worth by linear regression in data space, from `outputs` with a row for each run of the
/// prior: `Ensemble::outputs()` or `SmootherReport::prior_outputs`. A row of `table` that has an sd
/// but is not fitted is a proposed observation. `forecasts` are names of rows. The variances are
/// cross-validated, so a small ensemble understates the worth. At most 2,000 runs are used.
ARTESIAN_DECL DataWorth compute_data_worth(const Matrix& outputs, const Observations& table,
                                           const std::vector<std::string>& forecasts);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/data_worth.ipp>
#endif
