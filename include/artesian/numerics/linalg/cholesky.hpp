#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include <artesian/numerics/linalg/panel.hpp>
#include <artesian/numerics/linalg/tile.hpp>

namespace artesian::detail {

/// `panel_rows` entries of `values` from index `first`, padded with zeros.
inline PanelColumn load_panel_column(const Eigen::Ref<const Vector>& values, Index first) {
  if (first + panel_rows <= values.size()) return values.segment<panel_rows>(first);
  PanelColumn segment = PanelColumn::Zero();
  std::copy(values.begin() + first, values.end(), segment.begin());
  return segment;
}

/// The Cholesky factor L of a symmetric matrix that is supplied one panel at a time.
///
/// Each panel is eliminated while it is still in cache, and its leading zero columns are skipped.
/// A covariance of sorted points that decays with distance thus costs far less than n³/3.
class Cholesky {
 public:
  /// `fill(row, panel)` sets `panel(i, j)` to entry (row + i, j), for all of the panel's columns.
  /// What it writes above the diagonal or below the last row is ignored. Returns false if the
  /// matrix is not positive definite.
  template <std::invocable<Index, PanelView> Fill>
  bool factor(Index size, Fill fill) {
    size_ = size;
    const Index panel_count = (size + panel_rows - 1) / panel_rows;
    if (storage_.size() < get_panel_offset(panel_count))
      storage_.resize(get_panel_offset(panel_count));
    inverse_diagonal_.resize(padded_size());
    first_column_.resize(to_size(panel_count));
    for (Index p = 0; p < panel_count; ++p) {
      const Index row = p * panel_rows;
      const Index rows = std::min(panel_rows, size - row);
      PanelView panel{storage_.data() + get_panel_offset(p), panel_rows, row + panel_rows};
      fill(row, PanelView{panel.data(), panel_rows, row + rows});
      if (rows < panel_rows) pad_with_identity(panel, rows);
      const Index first = at(first_column_, p) = count_leading_zero_columns(panel.data(), row);
      eliminate(panel.data(), first, row);
      if (!factor_diagonal(panel.data(), first, row)) return false;
    }
    return true;
  }

  /// Factors a whole matrix, of which only the lower triangle matters.
  bool factor(const Matrix& matrix) {
    return factor(matrix.rows(), [&](Index row, PanelView panel) {
      for (Index j = 0; j < panel.cols(); ++j)
        std::copy_n(&matrix(row, j), panel.cols() - row, &panel(0, j));
    });
  }

  Index size() const { return size_; }

  /// The size rounded up to whole panels.
  Index padded_size() const { return (size_ + panel_rows - 1) / panel_rows * panel_rows; }

  /// The logarithm of the matrix's determinant.
  double log_determinant() const { return -2 * inverse_diagonal_.array().log().sum(); }

  /// The same for the covariance of the entries from index `first`, given the earlier ones.
  double compute_trailing_log_determinant(Index first) const {
    double sum = 0;
    for (Index i = first; i < size_; ++i) sum -= 2 * std::log(inverse_diagonal_[i]);
    return sum;
  }

  /// Replaces each row b of `panel` by L⁻¹b. It has `padded_size()` columns, padded with zeros.
  void solve_rows(Panel& panel) const {
    eliminate(panel.data(), count_leading_zero_columns(panel.data(), padded_size()), padded_size());
  }

  /// Replaces each column b by L⁻¹b.
  void solve(Eigen::Ref<Matrix> columns) const {
    if (columns.cols() == 1) return solve_vector(columns.data());
    Panel panel(panel_rows, padded_size());
    for (Index start = 0; start < columns.cols(); start += panel_rows) {
      const Index count = std::min(panel_rows, columns.cols() - start);
      panel.setZero();
      for (Index i = 0; i < count; ++i) {
        for (Index j = 0; j < size_; ++j) panel(i, j) = columns(j, start + i);
      }
      solve_rows(panel);
      for (Index i = 0; i < count; ++i) {
        for (Index j = 0; j < size_; ++j) columns(j, start + i) = panel(i, j);
      }
    }
  }

  /// Replaces b by L⁻ᵀb.
  void solve_transposed(Eigen::Ref<Vector> b) const {
    for (Index row = padded_size() - panel_rows; row >= 0; row -= panel_rows) {
      const double* panel = get_row_data(row);
      const Index first = at(first_column_, row / panel_rows);
      PanelColumn solution = PanelColumn::Zero();
      for (Index j = std::min(row + panel_rows, size_) - 1; j >= first; --j) {
        b[j] -= (solution * ConstColumn{panel + j * panel_rows}).sum();
        if (j >= row) solution[j - row] = b[j] *= inverse_diagonal_[j];
      }
    }
  }

  /// Replaces b by the matrix's inverse times b.
  void solve_system(Eigen::Ref<Vector> b) const {
    solve_vector(b.data());
    solve_transposed(b);
  }

  /// L times a vector.
  Vector multiply(const Vector& x) const {
    Vector product(padded_size());
    for (Index row = 0; row < size_; row += panel_rows) {
      PanelColumn sum = PanelColumn::Zero();
      for (Index j = 0; j < std::min(row + panel_rows, size_); ++j) {
        sum += x[j] * ConstColumn{get_row_data(row) + j * panel_rows};
      }
      product.segment<panel_rows>(row) = sum;
    }
    return product.head(size_);
  }

  /// Lᵀ times a vector.
  Vector multiply_transposed(const Vector& x) const {
    Vector product = Vector::Zero(size_);
    for (Index row = 0; row < size_; row += panel_rows) {
      const PanelColumn segment = load_panel_column(x, row);
      for (Index j = 0; j < std::min(row + panel_rows, size_); ++j) {
        product[j] += (segment * ConstColumn{get_row_data(row) + j * panel_rows}).sum();
      }
    }
    return product;
  }

  /// L as a dense matrix.
  Matrix lower() const {
    Matrix factor = Matrix::Zero(size_, size_);
    for (Index j = 0; j < size_; ++j) {
      for (Index i = j; i < size_; ++i) factor(i, j) = get_row_data(i)[j * panel_rows];
    }
    return factor;
  }

 private:
  using Column = Eigen::Map<PanelColumn>;
  using ConstColumn = Eigen::Map<const PanelColumn>;

  static constexpr Index tile_columns = Tile<double>::columns;

  static Index get_panel_offset(Index panel) {
    return panel_rows * panel_rows * panel * (panel + 1) / 2;
  }

  // Row i of L, whose entries lie `panel_rows` apart.
  const double* get_row_data(Index i) const {
    return storage_.data() + get_panel_offset(i / panel_rows) + i % panel_rows;
  }

  static void pad_with_identity(PanelView& panel, Index rows) {
    const Index filled_column_count = panel.cols() - panel_rows + rows;
    for (Index j = 0; j < panel.cols(); ++j) {
      for (Index i = j < filled_column_count ? rows : 0; i < panel_rows; ++i) panel(i, j) = 0;
    }
    for (Index i = rows; i < panel_rows; ++i) panel(i, panel.cols() - panel_rows + i) = 1;
  }

  // Rounded down to whole tiles.
  static Index count_leading_zero_columns(const double* panel, Index columns) {
    Index count = 0;
    while (count < columns && ConstColumn{panel + count * panel_rows}.abs().sum() == 0) ++count;
    return count / tile_columns * tile_columns;
  }

  // Subtracts from the tile at `column` the products of the panel's columns [first, column) with
  // the same columns of the rows that start at `rows`. Nearly all of the time is spent here.
  static void subtract_products(double* panel, const double* rows, Index first, Index column) {
    Tile<double>::add(panel + column * panel_rows, panel_rows, -1, panel + first * panel_rows,
                      rows + first * panel_rows, panel_rows, column - first);
  }

  // Column j minus its products with the earlier columns of its tile.
  static PanelColumn reduce_column(const double* panel, const double* row, Index j) {
    PanelColumn column = ConstColumn{panel + j * panel_rows};
    for (Index k = (j - j % tile_columns) * panel_rows; k < j * panel_rows; k += panel_rows) {
      column -= row[k] * ConstColumn{panel + k};
    }
    return column;
  }

  // Forward substitution of all the panel's rows, through columns [first, end).
  void eliminate(double* panel, Index first, Index end) const {
    for (Index tile = first; tile < end; tile += tile_columns) {
      const double* rows = get_row_data(tile);
      subtract_products(panel, rows, std::max(first, at(first_column_, tile / panel_rows)), tile);
      for (Index j = tile; j < tile + tile_columns; ++j) {
        Column{panel + j* panel_rows} =
            reduce_column(panel, rows + (j - tile), j) * inverse_diagonal_[j];
      }
    }
  }

  bool factor_diagonal(double* panel, Index first, Index row) {
    for (Index i = 0; i < panel_rows; ++i) {
      const Index j = row + i;
      if (i % tile_columns == 0) subtract_products(panel, panel + i, first, j);
      const PanelColumn column = reduce_column(panel, panel + i, j);
      if (!(column[i] > 0 && column[i] < infinity)) return false;
      inverse_diagonal_[j] = 1 / std::sqrt(column[i]);
      Column{panel + j* panel_rows} = column * inverse_diagonal_[j];
      std::fill_n(panel + j * panel_rows, i, 0.0);
    }
    return true;
  }

  void solve_vector(double* b) const {
    for (Index row = 0; row < size_; row += panel_rows) {
      const double* panel = get_row_data(row);
      PanelColumn sum = PanelColumn::Zero();
      for (Index j = at(first_column_, row / panel_rows); j < std::min(row + panel_rows, size_);
           ++j) {
        if (j >= row) b[j] = (b[j] - sum[j - row]) * inverse_diagonal_[j];
        sum += b[j] * ConstColumn{panel + j * panel_rows};
      }
    }
  }

  Index size_ = 0;
  Vector storage_;
  Vector inverse_diagonal_;
  std::vector<Index> first_column_;
};

}  // namespace artesian::detail
