#pragma once

#include <artesian/io/npy.hpp>
#include <artesian/io/npy_file.hpp>
#include <artesian/support/read_bytes.hpp>

namespace artesian {

Matrix read_npy(const std::filesystem::path& path) {
  return detail::NpyFile{detail::read_bytes(path), path.string()}.read_matrix();
}

}  // namespace artesian
