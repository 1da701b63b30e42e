#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <artesian/analysis/results.hpp>
#include <artesian/calibration/options.hpp>
#include <artesian/execution/serial.hpp>

namespace artesian {

/// The options of `gather_results`.
struct ResultsOptions {
  std::string label = {};  ///< Identifies the calibration in a report.
  std::uint64_t seed = 1;  ///< Seeds the forecast.
  /// The maximum number of posterior draws to forecast and score with. By default 1,000; over
  /// 16,000 rows it falls in proportion, down to 128.
  std::optional<Index> draws = {};
};

namespace detail {

ARTESIAN_DECL Results
make_results(const Posterior& posterior, const ResultsOptions& options,
             const std::function<Forecast(const ForecastOptions&)>& predict,
             const std::function<Pointwise(const PointwiseOptions&)>& score_pointwise);

}  // namespace detail

/// Adds a forecast of all rows, fitted or not, and the pointwise scores. The model is not run.
template <class Calibrator, Executor X = Serial>
  requires requires(const Calibrator& calibrator, const Posterior& posterior) {
    calibrator.predict(posterior);
    calibrator.pointwise(posterior);
  }
Results gather_results(const Calibrator& calibrator, const Posterior& posterior,
                       const ResultsOptions& options = {}, const X& executor = {}) {
  return detail::make_results(
      posterior, options,
      [&](const ForecastOptions& forecast_options) {
        return calibrator.predict(posterior, forecast_options, executor);
      },
      [&](const PointwiseOptions& pointwise_options) {
        return calibrator.pointwise(posterior, pointwise_options, executor);
      });
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/gather_results.ipp>
#endif
