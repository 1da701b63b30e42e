#pragma once

#include <cstddef>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace example {

using artesian::Index;

/// A value for each cell of a grid of square cells: rows across the valley, columns along it.
using Field = Eigen::ArrayXXd;

/// Solves the five-point finite-difference equations of confined groundwater flow,
///
///     leakage × h + Σ conductance × (h − h of the neighbour) = source,
///
/// with no flow across the grid's edge. Elimination goes column by column, and is done once for any
/// number of sources.
class FlowSolver {
 public:
  FlowSolver(const Field& transmissivity, const Field& leakage)
      : row_count_{transmissivity.rows()},
        column_count_{transmissivity.cols()},
        x_conductance_{compute_harmonic_mean(transmissivity.leftCols(column_count_ - 1),
                                             transmissivity.rightCols(column_count_ - 1))},
        inverses_(row_count_, row_count_ * column_count_) {
    const Field y_conductance = compute_harmonic_mean(transmissivity.topRows(row_count_ - 1),
                                                      transmissivity.bottomRows(row_count_ - 1));
    Field diagonal = leakage;
    diagonal.leftCols(column_count_ - 1) += x_conductance_;
    diagonal.rightCols(column_count_ - 1) += x_conductance_;
    diagonal.topRows(row_count_ - 1) += y_conductance;
    diagonal.bottomRows(row_count_ - 1) += y_conductance;

    Field block = Field::Zero(row_count_, row_count_);
    for (Index c = 0; c < column_count_; ++c) {
      for (Index r = 0; r < row_count_; ++r) {
        if (c > 0) block.col(r) *= -x_conductance_(r, c - 1) * x_conductance_.col(c - 1);
        block(r, r) += diagonal(r, c);
        if (r > 0) block(r - 1, r) -= y_conductance(r - 1, c);
        if (r + 1 < row_count_) block(r + 1, r) -= y_conductance(r, c);
      }
      invert(block);
      inverses_.middleCols(c * row_count_, row_count_) = block;
    }
  }

  /// Turns sources into heads.
  void solve(Field& field) const {
    artesian::Vector right_side(row_count_);
    for (Index c = 0; c < column_count_; ++c) {
      right_side = field.col(c);
      if (c > 0) right_side.array() += x_conductance_.col(c - 1) * field.col(c - 1);
      field.col(c).matrix().noalias() =
          inverses_.middleCols(c * row_count_, row_count_) * right_side;
    }
    for (Index c = column_count_ - 2; c >= 0; --c) {
      right_side = x_conductance_.col(c) * field.col(c + 1);
      field.col(c).matrix().noalias() +=
          inverses_.middleCols(c * row_count_, row_count_) * right_side;
    }
  }

 private:
  static Field compute_harmonic_mean(const Field& a, const Field& b) { return 2 * a * b / (a + b); }

  // Gauss-Jordan in place. The blocks are positive definite, so no pivoting is needed.
  static void invert(Field& block) {
    Eigen::ArrayXd pivot;
    for (Index k = 0; k < block.cols(); ++k) {
      const double inverse = 1 / block(k, k);
      pivot = inverse * block.col(k);
      pivot[k] = 1 - inverse;
      for (Index j = 0; j < block.cols(); ++j) {
        const double factor = block(k, j);
        block.col(j) -= factor * pivot;
      }
      block.col(k) = -pivot;
      block(k, k) = inverse;
    }
  }

  Index row_count_;
  Index column_count_;
  Field x_conductance_;        // Conductances between neighbouring columns.
  artesian::Matrix inverses_;  // Of each column's Schur complement, side by side.
};

}  // namespace example
