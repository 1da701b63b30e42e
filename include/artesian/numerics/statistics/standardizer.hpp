#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/support/serialization/binary_archive.hpp>

namespace artesian::detail {

/// Shifts and scales columns to mean 0 and variance 1. Constant columns become 0.
struct Standardizer {
  Vector mean = {};
  Vector sd = {};  ///< 0 for a column that is constant to within rounding error.

  static Standardizer fit(const Matrix& columns) {
    Standardizer result{.mean = Vector(columns.cols()), .sd = Vector(columns.cols())};
    Vector column(columns.rows());
    for (Index j = 0; j < columns.cols(); ++j) {
      // Relative to the first value, the mean of a constant column is exact.
      assign(column, columns.col(j));
      shift(column, -columns(0, j));
      const double mean = columns(0, j) + compute_mean(column);
      shift(column, -compute_mean(column));
      const double sd = std::sqrt(squared_norm(column) / static_cast<double>(column.size()));
      result.mean[j] = mean;
      result.sd[j] = sd > 1e-15 * std::abs(mean) ? sd : 0;
    }
    return result;
  }

  /// The columns have unit mean square once their rows are multiplied by `weights`.
  static Standardizer fit(const Matrix& columns, const Vector& weights) {
    Standardizer result{.mean = Vector(columns.cols()), .sd = Vector(columns.cols())};
    const Index heaviest = std::ranges::max_element(as_span(weights)) - as_span(weights).begin();
    Vector column(columns.rows());
    for (Index j = 0; j < columns.cols(); ++j) {
      assign(column, columns.col(j));
      shift(column, -columns(heaviest, j));
      multiply(column, weights);
      const double offset = dot(column, weights) / squared_norm(weights);
      add_scaled(column, -offset, weights);
      const double sd = std::sqrt(squared_norm(column) / static_cast<double>(column.size()));
      result.mean[j] = columns(heaviest, j) + offset;
      result.sd[j] = sd > 1e-15 * std::abs(result.mean[j]) ? sd : 0;
    }
    return result;
  }

  Index size() const { return mean.size(); }

  double inverse_sd(Index j) const { return sd[j] > 0 ? 1 / sd[j] : 0; }

  double apply(Index j, double value) const { return (value - mean[j]) * inverse_sd(j); }

  Matrix apply(Matrix columns) const {
    for (Index j = 0; j < size(); ++j) {
      shift(columns.col(j), -mean[j]);
      scale(columns.col(j), inverse_sd(j));
    }
    return columns;
  }

  void serialize(BinaryArchive& archive) {
    archive(mean, sd);
    archive.require(size() > 0 && sd.size() == size(), "its means and scales do not match");
  }
};

}  // namespace artesian::detail
