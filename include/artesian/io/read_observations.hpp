#pragma once

#include <filesystem>

#include <artesian/core/observations.hpp>
#include <artesian/io/table.hpp>

namespace artesian {

/// Converts a table to observations. It takes the columns `value` and, if present, `name`, `sd`,
/// `group`, `at_least`, `at_most`, and `held_out` or `period`. Other columns of numbers or dates
/// become covariates, and those of text labels. Totals and undeclared codes such as -9999 are
/// errors.
ARTESIAN_DECL Observations read_observations(const Table& table);

/// Reads a table from a text file, and converts it to observations.
ARTESIAN_DECL Observations read_observations(const std::filesystem::path& path,
                                             TableOptions options = {});

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/read_observations.ipp>
#endif
