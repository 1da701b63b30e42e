#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <Eigen/Core>

// At -O2, g++ keeps the sums in registers only if the loops over them are unrolled.
#define EXAMPLE_UNROLL _Pragma("GCC unroll 32")

namespace example {

/// Solves the five-point equations of a square grid with `N` cells a side, by banded elimination.
///
/// It is for one set of sources at a time. As the bandwidth is known to the compiler, each column
/// of the factor is formed in registers.
template <std::size_t N>
class BandSolver {
  static constexpr std::size_t width = 8;
  static_assert(N % width == 0);

 public:
  static constexpr std::size_t cell_count = N * N;

  /// A cell's equation. Cell i + 1 is its northern neighbour, and cell i + N its eastern one.
  struct Equation {
    double diagonal = 0;
    double north = 0;  ///< Conductances, which are zero across the grid's edge.
    double east = 0;
    double source = 0;
  };

  /// `equation(cell)` is called for each cell in order.
  template <class Equations>
  void solve(Equations equation) {
    for (std::size_t j = 0; j < cell_count; ++j) eliminate(j, equation(j));
    for (std::size_t j = cell_count; j-- > 0;) {
      // The nearest neighbour was only just stored, so it is left out of the vector sum.
      Chunk sum = Chunk::Zero();
      EXAMPLE_UNROLL for (std::size_t i = 2; i < N + 2; i += width) {
        sum += ConstView{column(j) + i} * ConstView{&heads_[j + i]};
      }
      heads_[j] =
          (reduced_[N + j] - sum.sum() - column(j)[1] * heads_[j + 1]) * inverse_pivots_[N + j];
    }
  }

  double head(std::size_t cell) const { return heads_[cell]; }

 private:
  using Chunk = Eigen::Array<double, width, 1>;
  using ConstView = Eigen::Map<const Chunk>;

  static constexpr std::size_t chunk_count = N / width;
  static constexpr std::size_t stride = N + width;  // A column from its diagonal down, then zeros.

  // N columns of zeros come first, so that the first cells need no special case.
  double* column(std::size_t j) { return &factor_[(N + j) * stride]; }

  void eliminate(std::size_t j, const Equation& equation) {
    std::array<Chunk, chunk_count> sums;
    EXAMPLE_UNROLL for (Chunk& sum : sums) sum.setZero();
    double source = equation.source;
    // The column that is k back reaches only N - k rows down.
    EXAMPLE_UNROLL for (std::size_t active_count = 1; active_count <= chunk_count; ++active_count) {
      double source_update = 0;
      for (std::size_t k = N - (active_count - 1) * width; k > N - active_count * width; --k) {
        const double* previous_column = column(j) - k * stride + k;
        const double multiplier = *previous_column * inverse_pivots_[N + j - k];
        source_update += multiplier * reduced_[N + j - k];
        EXAMPLE_UNROLL for (std::size_t c = 0; c < active_count; ++c) {
          sums[c] -= multiplier * ConstView{previous_column + c * width};
        }
      }
      source -= source_update;
    }
    double* entries = column(j);
    EXAMPLE_UNROLL for (std::size_t c = 0; c < chunk_count; ++c) {
      Eigen::Map<Chunk>{entries + c* width} = sums[c];
    }
    inverse_pivots_[N + j] = 1 / (entries[0] + equation.diagonal);
    entries[1] -= equation.north;
    entries[N] = -equation.east;
    reduced_[N + j] = source;
  }

  std::vector<double> factor_ = std::vector<double>((N + cell_count) * stride);
  std::vector<double> inverse_pivots_ = std::vector<double>(N + cell_count);
  std::vector<double> reduced_ = std::vector<double>(N + cell_count);  // The eliminated sources.
  std::vector<double> heads_ = std::vector<double>(cell_count + stride);
};

}  // namespace example
