#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <artesian/model/pest/control.hpp>
#include <artesian/support/os/require_linux.hpp>

namespace artesian {

/// Reads a classic or version 2 control file from memory. `source` names it in messages.
ARTESIAN_DECL PestControl parse_pest_control(std::string_view text, const std::string& source,
                                             const PestTableLoader& load = {});

/// Reads a classic or version 2 control file, with the external tables that it names.
ARTESIAN_DECL PestControl read_pest_control(const std::filesystem::path& path);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/pest/read_control.ipp>
#endif
