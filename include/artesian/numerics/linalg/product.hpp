#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <type_traits>
#include <vector>

#include <artesian/numerics/linalg/tile.hpp>

namespace artesian::detail {

/// A view of a matrix whose entry (i, j) is at `data[i * row_stride + j * column_stride]`.
template <class Entry>
struct StridedView {
  Entry* data;
  Index rows;
  Index columns;
  Index row_stride = 1;
  Index column_stride = rows;

  Entry& operator()(Index i, Index j) const { return data[i * row_stride + j * column_stride]; }
  StridedView transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  StridedView middle_columns(Index first, Index count) const {
    return {data + first * column_stride, rows, count, row_stride, column_stride};
  }
  operator StridedView<const Entry>() const {
    return {data, rows, columns, row_stride, column_stride};
  }
};

template <class Dense>
auto make_view(Dense& matrix) -> StridedView<std::remove_pointer_t<decltype(matrix.data())>> {
  return {matrix.data(), matrix.rows(), matrix.cols()};
}

/// Copies `Height` rows into consecutive memory, padded with zeros.
template <Index Height, std::floating_point Real>
void pack_rows(StridedView<const Real> source, Index first, Real* destination) {
  const Index rows = std::min(Height, source.rows - first);
  for (Index k = 0; k < source.columns; ++k, destination += Height) {
    if (rows == Height && source.row_stride == 1) {
      std::copy_n(&source(first, k), Height, destination);
    } else {
      for (Index i = 0; i < Height; ++i) destination[i] = i < rows ? source(first + i, k) : 0;
    }
  }
}

/// sum += a b, where the entries of each of the sum's columns are consecutive.
template <std::floating_point Real>
void add_product(StridedView<Real> sum, std::type_identity_t<StridedView<const Real>> a,
                 std::type_identity_t<StridedView<const Real>> b) {
  using Tiles = Tile<Real>;
  constexpr Index max_depth = 128;  // So that a strip of `a` stays in the L1 cache.
  alignas(64) std::array<Real, Tiles::rows * max_depth> strip;  // NOLINT(*-member-init)
  std::vector<Real> packed(to_size((sum.columns + Tiles::columns) * max_depth));
  for (Index k = 0; k < a.columns; k += max_depth) {
    const Index depth = std::min(max_depth, a.columns - k);
    for (Index j = 0; j < sum.columns; j += Tiles::columns)
      pack_rows<Tiles::columns>(b.transposed().middle_columns(k, depth), j, &at(packed, j * depth));
    for (Index i = 0; i < sum.rows; i += Tiles::rows) {
      pack_rows<Tiles::rows>(a.middle_columns(k, depth), i, strip.data());
      for (Index j = 0; j < sum.columns; j += Tiles::columns) {
        const Index rows = std::min(Tiles::rows, sum.rows - i);
        const Index columns = std::min(Tiles::columns, sum.columns - j);
        const auto add_to = [&](Real* tile, Index column_stride) {
          Tiles::add(tile, column_stride, 1, strip.data(), &at(packed, j * depth), Tiles::columns,
                     depth);
        };
        if (rows == Tiles::rows && columns == Tiles::columns) {
          add_to(&sum(i, j), sum.column_stride);
          continue;
        }
        std::array<Real, Tiles::rows * Tiles::columns> edge{};
        add_to(edge.data(), Tiles::rows);
        for (Index c = 0; c < columns; ++c) {
          for (Index r = 0; r < rows; ++r) sum(i + r, j + c) += at(edge, r + c * Tiles::rows);
        }
      }
    }
  }
}

}  // namespace artesian::detail
