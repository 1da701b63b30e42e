#pragma once

#include <filesystem>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// Reads a NumPy array of float64 or float32, in C or Fortran order. A 1-d array is one column.
ARTESIAN_DECL Matrix read_npy(const std::filesystem::path& path);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/npy.ipp>
#endif
