#pragma once

#include <algorithm>
#include <concepts>

#include <artesian/support/arrays.hpp>

// At -O2, g++ keeps a tile in registers only if told to unroll the loops over it.
#define ARTESIAN_UNROLL _Pragma("GCC unroll 32")

namespace artesian::detail {

/// The micro-kernel of a matrix product: a block that fits in the vector registers. It replaces
/// Eigen's products, which add seconds to the compilation of every program.
template <std::floating_point Real>
struct Tile {
  using Packet = typename Eigen::internal::packet_traits<Real>::type;

  static constexpr Index packet_size = Eigen::internal::packet_traits<Real>::size;
  static constexpr Index packet_count = sizeof(Packet) >= 32 ? 3 : 4;
  static constexpr Index rows = packet_count * packet_size;
  static constexpr Index columns = std::max<Index>(sizeof(Packet) / 8, 2);

  /// Adds factor × a b to the tile. `a` has `depth` contiguous columns, and `b` has `depth`
  /// contiguous rows, `b_row_stride` apart.
  static void add(Real* tile, Index tile_column_stride, Real factor, const Real* a, const Real* b,
                  Index b_row_stride, Index depth) {
    namespace simd = Eigen::internal;
    constexpr Index size = packet_count * columns;
    // A vector type loses its attributes as an argument of std::array.
    Packet sums[to_size(size)];  // NOLINT(modernize-avoid-c-arrays)
    ARTESIAN_UNROLL for (Packet& sum : sums) sum = simd::pset1<Packet>(0);
    for (; depth > 0; --depth, a += rows, b += b_row_stride) {
      ARTESIAN_UNROLL for (Index t = 0; t < size; ++t) {
        sums[t] = simd::pmadd(simd::ploadu<Packet>(a + t % packet_count * packet_size),
                              simd::pset1<Packet>(b[t / packet_count]), sums[t]);
      }
    }
    ARTESIAN_UNROLL for (Index t = 0; t < size; ++t) {
      Real* entry = tile + t % packet_count * packet_size + t / packet_count * tile_column_stride;
      simd::pstoreu(entry,
                    simd::pmadd(simd::pset1<Packet>(factor), sums[t], simd::ploadu<Packet>(entry)));
    }
  }
};

}  // namespace artesian::detail
