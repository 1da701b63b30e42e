#pragma once

#include <cstddef>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <artesian/support/config.hpp>
#include <artesian/support/floating_point.hpp>

namespace artesian {

/// Sizes and indices are signed, as in Eigen.
using Index = Eigen::Index;

/// A column vector of doubles. Eigen aligns it equally on every thread. Vectorised sums depend on
/// alignment, so working data must be stored in it for one seed to give the same bits everywhere.
using Vector = Eigen::VectorXd;

/// A column-major matrix of doubles, aligned as `Vector` is.
using Matrix = Eigen::MatrixXd;

/// Positive infinity.
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A quiet NaN, which marks a missing or unknown number.
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

namespace detail {

/// `container[index]` for a signed index.
template <class Container>
constexpr decltype(auto) at(Container&& container, Index index) {
  return container[static_cast<std::size_t>(index)];
}

constexpr std::size_t to_size(Index count) { return static_cast<std::size_t>(count); }

/// A span over a contiguous Eigen vector or column.
template <class Dense>
auto as_span(Dense&& dense) {
  return std::span{dense.data(), to_size(dense.size())};
}

inline Eigen::Map<const Vector> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

/// The integers from `first` up to, but without, `end`.
inline std::vector<Index> make_index_range(Index first, Index end) {
  std::vector<Index> indices(to_size(end - first));
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// The chosen rows of a matrix.
inline Matrix take_rows(const Matrix& matrix, std::span<const Index> rows) {
  Matrix selected(std::ssize(rows), matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < selected.rows(); ++i) selected(i, j) = matrix(at(rows, i), j);
  }
  return selected;
}

}  // namespace detail
}  // namespace artesian
