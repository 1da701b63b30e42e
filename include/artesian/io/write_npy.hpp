#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include <artesian/analysis/posterior.hpp>

namespace artesian {
namespace detail {

ARTESIAN_DECL void write_npy(std::span<const double> values, std::span<const std::size_t> shape,
                             bool is_column_major, const std::filesystem::path& path);

}  // namespace detail

/// Writes an array of float64 for `numpy.load`.
template <std::size_t Rank>
void write_npy(const xt::xtensor<double, Rank>& array, const std::filesystem::path& path) {
  detail::write_npy({array.data(), array.size()}, array.shape(), false, path);
}

/// Writes a matrix as a 2-d array of float64.
ARTESIAN_DECL void write_npy(const Matrix& matrix, const std::filesystem::path& path);

/// Writes the draws, indexed by chain, draw and parameter. Weighted draws are resampled.
ARTESIAN_DECL void write_npy(const Posterior& posterior, const std::filesystem::path& path);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/io/write_npy.ipp>
#endif
