#pragma once

#include <algorithm>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// Runs are processed in chunks of this size, which the compiler unrolls into SIMD instructions.
inline constexpr Index svr_chunk_size = 128;
using SvrChunk = Eigen::Array<float, svr_chunk_size, 1>;
using SvrChunkView = Eigen::Map<SvrChunk, Eigen::AlignedMax>;

/// `start` must be a whole number of chunks into an Eigen array.
inline Eigen::Map<const SvrChunk, Eigen::AlignedMax> view_chunk(const float* start) {
  return Eigen::Map<const SvrChunk, Eigen::AlignedMax>{start};
}

/// Converts to single precision, and appends rows of zeros up to a whole number of chunks.
inline Eigen::ArrayXXf pad_to_chunks(const Matrix& columns) {
  const Index chunk_count = (columns.rows() + svr_chunk_size - 1) / svr_chunk_size;
  Eigen::ArrayXXf padded;
  padded.setZero(chunk_count * svr_chunk_size, columns.cols());
  for (Index j = 0; j < columns.cols(); ++j) {
    for (Index i = 0; i < columns.rows(); ++i) padded(i, j) = static_cast<float>(columns(i, j));
  }
  return padded;
}

/// exp(-gamma × squared_distances).
inline SvrChunk compute_rbf(double gamma, const SvrChunk& squared_distances) {
  constexpr float min_exponent = -40;  // Avoids subnormal numbers, which are slow.
  return (static_cast<float>(-gamma) * squared_distances).max(min_exponent).exp();
}

/// The RBF kernel matrix of a design. Each column is computed on first use.
class RbfKernelCache {
 public:
  /// `design` comes from `pad_to_chunks`. The kernel uses the columns in `inputs`.
  void reset(const Eigen::ArrayXXf& design, const std::vector<Index>& inputs, double gamma) {
    points_.resize(design.rows(), std::ssize(inputs));
    for (Index k = 0; const Index j : inputs)
      std::copy_n(&design(0, j), design.rows(), &points_(0, k++));
    gamma_ = gamma;
    values_.resize(design.rows(), design.rows());
    is_cached_.assign(to_size(design.rows()), false);
  }

  const float* get_column(Index run) {
    if (!at(is_cached_, run)) {
      for (Index start = 0; start < points_.rows(); start += svr_chunk_size) {
        SvrChunk squared_distances = SvrChunk::Zero();
        for (Index j = 0; j < points_.cols(); ++j) {
          squared_distances += (view_chunk(&points_(start, j)) - points_(run, j)).square();
        }
        const SvrChunk kernel = compute_rbf(gamma_, squared_distances);
        std::copy_n(kernel.data(), svr_chunk_size, &values_(start, run));
      }
      at(is_cached_, run) = true;
    }
    return &values_(0, run);
  }

 private:
  Eigen::ArrayXXf points_;
  double gamma_ = 0;
  Eigen::ArrayXXf values_;
  std::vector<bool> is_cached_;
};

}  // namespace artesian::detail
