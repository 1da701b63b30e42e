#pragma once

#include <filesystem>
#include <string>

#include <artesian/support/config.hpp>

namespace artesian::detail {

/// The contents of a regular file.
ARTESIAN_DECL std::string read_bytes(const std::filesystem::path& path);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/support/read_bytes.ipp>
#endif
