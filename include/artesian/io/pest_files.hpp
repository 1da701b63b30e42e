#pragma once

#include <filesystem>
#include <span>

#include <artesian/analysis/posterior.hpp>
#include <artesian/model/pest/case.hpp>
#include <artesian/support/os/require_linux.hpp>

// Results in the files of PEST and PEST++.

namespace artesian {

/// Writes the draws that have outputs as PEST++'s parameter and observation ensembles: CSV files
/// with a row for each realization. The outputs are the model's, without noise or a GP's
/// correction.
ARTESIAN_DECL void write_pest_ensembles(const PestCase& pest, const Posterior& posterior,
                                        const std::filesystem::path& parameter_path,
                                        const std::filesystem::path& observation_path);

/// Writes a parameter value file (`.par`), from the values `theta` of `pest.parameters()`.
ARTESIAN_DECL void write_pest_parameters(const PestCase& pest, std::span<const double> theta,
                                         const std::filesystem::path& path);

/// Writes a residuals file (`.rei`), from the outputs of one run of `pest.model()`.
ARTESIAN_DECL void write_pest_residuals(const PestCase& pest, std::span<const double> modelled,
                                        const std::filesystem::path& path);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/pest_files.ipp>
#endif
