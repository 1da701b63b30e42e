#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include <artesian/support/os/linux/system_call.hpp>

namespace artesian::detail {

/// Creates a directory in `parent` that only this user can access.
inline std::filesystem::path create_temporary_directory(const std::filesystem::path& parent) {
  std::string name = parent / "artesian-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_system_error("make the directory " + name);
  return name;
}

}  // namespace artesian::detail
