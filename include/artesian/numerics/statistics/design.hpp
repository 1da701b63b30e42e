#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/random.hpp>

namespace artesian {
namespace detail {

/// 0, ..., count - 1 in random order.
ARTESIAN_DECL std::vector<Index> draw_permutation(Index count, Random& random);

}  // namespace detail

/// A Latin hypercube of runs by dimensions, in the open unit cube. Each column has one point in
/// each of `runs` strata.
ARTESIAN_DECL Matrix latin_hypercube(Index runs, Index dimensions, std::uint64_t seed);

/// Sobol's sequence in the open unit cube, with random access to its points.
///
/// The seed selects a linear scramble and a digital shift (Matoušek 1998). Each point is then
/// uniform, and the first 2^k points remain a net.
class Sobol {
 public:
  static constexpr Index max_dimensions = 3667;        ///< The size of Boost's table.
  static constexpr Index max_points = Index{1} << 40;  ///< The length of the sequence.

  /// Throws unless `dimensions` is from 1 to `max_dimensions`.
  ARTESIAN_DECL Sobol(Index dimensions, std::uint64_t seed);

  /// The number of coordinates of a point.
  Index dimension() const { return std::ssize(axes_); }

  /// Writes the point at the zero-based `index`.
  ARTESIAN_DECL void point(Index index, std::span<double> coordinates) const;

  /// `count` points from index `first` on, one in each row.
  ARTESIAN_DECL Matrix points(Index first, Index count) const;

 private:
  static constexpr std::size_t index_bits = 40;

  struct Axis {
    std::array<std::uint64_t, index_bits> directions{};
    std::uint64_t shift = 0;

    ARTESIAN_DECL void scramble(Random random);
  };

  std::vector<Axis> axes_;
};

/// The first points of `Sobol{dimensions, seed}`, runs x dimensions.
ARTESIAN_DECL Matrix sobol_design(Index runs, Index dimensions, std::uint64_t seed);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/numerics/statistics/design.ipp>
#endif
