#pragma once

#include <bit>
#include <numeric>

// Only the table: <boost/random/sobol.hpp> includes Boost.Multiprecision, which is slow to parse.
#include <boost/random/detail/sobol_table.hpp>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/design.hpp>
#include <artesian/support/error.hpp>

namespace artesian {
namespace detail {

std::vector<Index> draw_permutation(Index count, Random& random) {
  std::vector<Index> order(to_size(count));
  std::iota(order.begin(), order.end(), Index{0});
  random.shuffle(std::span{order});
  return order;
}

inline void check_design_size(Index runs, Index dimensions) {
  check_option(dimensions >= 1, "the number of dimensions", dimensions, "at least 1");
  check_option(runs >= 0 && runs <= 1'000'000'000 / dimensions, "the number of runs", runs,
               "at least 0, and give a design of at most 1e9 numbers");
}

/// The exclusive or of the words whose bit is set in `mask`.
inline std::uint64_t xor_selected_words(std::span<const std::uint64_t> words, std::uint64_t mask) {
  std::uint64_t result = 0;
  for (; mask != 0; mask &= mask - 1) result ^= at(words, std::countr_zero(mask));
  return result;
}

using SobolTable = boost::random::detail::qrng_tables::sobol;

/// The direction numbers of one dimension, by the recurrence of Bratley and Fox (1988).
inline void fill_sobol_directions(std::size_t axis, std::span<std::uint64_t> directions) {
  const std::uint64_t polynomial = axis == 0 ? 1 : SobolTable::polynomial(axis - 1);
  std::size_t degree = 0;
  while (polynomial >> (degree + 1) != 0) ++degree;
  for (std::size_t j = 0; j < directions.size(); ++j) {
    if (axis == 0 || j < degree) {
      const std::uint64_t initial_value = axis == 0 ? 1 : SobolTable::minit(axis - 1, j);
      directions[j] = initial_value << (63 - j);
      continue;
    }
    directions[j] = directions[j - degree] >> degree;
    for (std::size_t k = 0; k < degree; ++k) {
      if ((polynomial >> k & 1U) != 0) directions[j] ^= directions[j - degree + k];
    }
  }
}

}  // namespace detail

Matrix latin_hypercube(Index runs, Index dimensions, std::uint64_t seed) {
  constexpr double margin = 1e-6;  // Keeps a point from rounding onto the edge of its stratum.
  detail::check_design_size(runs, dimensions);
  Matrix points(runs, dimensions);
  for (Index j = 0; j < dimensions; ++j) {
    Random random{seed, "latin hypercube", j};
    const std::vector<Index> strata = detail::draw_permutation(runs, random);
    for (Index i = 0; i < runs; ++i) {
      const double offset = random.uniform(margin, 1 - margin);
      points(i, j) =
          (static_cast<double>(detail::at(strata, i)) + offset) / static_cast<double>(runs);
    }
  }
  return points;
}

Sobol::Sobol(Index dimensions, std::uint64_t seed) {
  static_assert(max_dimensions <= detail::SobolTable::max_dimension);
  detail::check_option(dimensions >= 1 && dimensions <= max_dimensions,
                       "the number of Sobol dimensions", dimensions,
                       detail::concat("from 1 to ", max_dimensions));
  axes_.resize(detail::to_size(dimensions));
  for (Index j = 0; Axis & axis : axes_) {
    detail::fill_sobol_directions(detail::to_size(j), axis.directions);
    axis.scramble({seed, "sobol", j++});
  }
}

void Sobol::point(Index index, std::span<double> coordinates) const {
  detail::check_option(index >= 0 && index < max_points, "the index of a Sobol point", index,
                       "from 0 to 2^40 - 1");
  detail::check_option(coordinates.size() == axes_.size(), "the length of a Sobol point",
                       coordinates.size(), "the number of dimensions");
  for (std::size_t j = 0; j < axes_.size(); ++j) {
    const std::uint64_t digits =
        detail::xor_selected_words(axes_[j].directions, static_cast<std::uint64_t>(index));
    coordinates[j] = (static_cast<double>((digits ^ axes_[j].shift) >> 12U) + 0.5) * 0x1p-52;
  }
}

Matrix Sobol::points(Index first, Index count) const {
  detail::check_design_size(count, dimension());
  Matrix block(count, dimension());
  Vector row(dimension());
  for (Index i = 0; i < count; ++i) {
    point(first + i, detail::as_span(row));
    detail::set_row(block, i, row);
  }
  return block;
}

// Each binary digit flips a random subset of the less significant ones.
void Sobol::Axis::scramble(Random random) {
  std::array<std::uint64_t, 64> flips{};
  for (std::size_t digit = 0; digit < flips.size(); ++digit) {
    const std::uint64_t bit = std::uint64_t{1} << digit;
    flips[digit] = bit | (random() & (bit - 1));
  }
  for (std::uint64_t& direction : directions) {
    direction = detail::xor_selected_words(flips, direction);
  }
  shift = random();
}

Matrix sobol_design(Index runs, Index dimensions, std::uint64_t seed) {
  return Sobol{dimensions, seed}.points(0, runs);
}

}  // namespace artesian
