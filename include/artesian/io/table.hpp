#pragma once

#include <filesystem>

#include <artesian/support/table/table.hpp>

namespace artesian {

/// Reads a table from a text file.
ARTESIAN_DECL Table read_table(const std::filesystem::path& path, TableOptions options = {});

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/table.ipp>
#endif
