#pragma once

#include <cstdint>
#include <fstream>
#include <system_error>

#include <artesian/support/error.hpp>
#include <artesian/support/read_bytes.hpp>

namespace artesian::detail {

std::string read_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) fail("cannot read ", path.string(), ": ", error.message());
  std::string bytes(size, '\0');
  if (!std::ifstream{path, std::ios::binary}.read(bytes.data(), std::ssize(bytes))) {
    fail("cannot read ", path.string());
  }
  return bytes;
}

}  // namespace artesian::detail
