#pragma once

#include <filesystem>

#include <artesian/support/serialization/state_tree.hpp>

namespace artesian::detail {

/// Versions 1 and 2 are lists of unnamed values; version 3 is a tree of named fields.
inline constexpr BinaryFormat state_format{
    .name = "checkpoint state", .version = 3, .oldest_version = 1};

/// Reads a state of any version as a tree. All migration happens here.
ARTESIAN_DECL StateNode load_state(const std::filesystem::path& path);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/checkpoint/state_file.ipp>
#endif
