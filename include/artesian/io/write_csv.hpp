#pragma once

#include <filesystem>

#include <artesian/analysis/forecast.hpp>
#include <artesian/analysis/posterior.hpp>

namespace artesian {

/// Writes one row for each draw, with the columns that R's posterior package expects. Weighted
/// draws are resampled.
ARTESIAN_DECL void write_csv(const Posterior& posterior, const std::filesystem::path& path);

/// Writes one row for each parameter.
ARTESIAN_DECL void write_csv(const Summary& summary, const std::filesystem::path& path);

/// Writes one row for each forecast row: the mean, the 95 % interval and the variance
/// decomposition.
ARTESIAN_DECL void write_csv(const Forecast& forecast, const std::filesystem::path& path);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/write_csv.ipp>
#endif
