#pragma once

#include <filesystem>

#include <artesian/analysis/posterior.hpp>

namespace artesian {

/// Saves all that summaries, forecasts and reports need, except the sampler's `details`.
ARTESIAN_DECL void save_posterior(const Posterior& posterior, const std::filesystem::path& path);

/// Loads a file from `save_posterior`. With the same error model and likelihood, forecasts from the
/// result are bit-identical to those from the original. Its priors are quantile tables, which
/// cannot start a new calibration.
ARTESIAN_DECL Posterior load_posterior(const std::filesystem::path& path);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/saved_posterior.ipp>
#endif
