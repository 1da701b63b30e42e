#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/covariance_factor.hpp>

namespace artesian::detail {

/// Sparse rows, each a linear combination of a few entries of a vector.
class SparseRows {
 public:
  void add_term(Index column, double coefficient) {
    columns_.push_back(static_cast<std::int32_t>(column));
    coefficients_.push_back(coefficient);
  }

  void finish_row() { starts_.push_back(columns_.size()); }

  void reserve(Index term_count) {
    columns_.reserve(to_size(term_count));
    coefficients_.reserve(to_size(term_count));
  }

  /// Calls `visit(column, coefficient)` for each term of a row.
  template <std::invocable<Index, double> Visit>
  void for_each_term(Index row, Visit visit) const {
    for (std::size_t k = at(starts_, row); k < at(starts_, row + 1); ++k)
      visit(Index{columns_[k]}, coefficients_[k]);
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<std::int32_t> columns_;
  std::vector<double> coefficients_;
};

/// The factor of a Vecchia (1988) approximation: in turn, each entry is a regression on a few
/// earlier ones, plus an independent innovation.
class VecchiaFactor final : public CovarianceFactor {
 public:
  /// Step i sets entry `order[i]`, from row i of `regressions` and with the sd `innovation_sds[i]`.
  VecchiaFactor(std::vector<Index> order, SparseRows regressions,
                std::vector<double> innovation_sds)
      : order_{std::move(order)},
        regressions_{std::move(regressions)},
        innovation_sds_{std::move(innovation_sds)} {}

  void multiply(Eigen::Ref<Matrix> columns) const override {
    transform_batches(columns, [this](auto& batch) {
      for (Index step = 0; step < std::ssize(order_); ++step) {
        auto sum = (at(innovation_sds_, step) * batch.col(at(order_, step))).eval();
        regressions_.for_each_term(step, [&](Index j, double b) { sum += b * batch.col(j); });
        batch.col(at(order_, step)) = sum;
      }
    });
  }

  void multiply_transposed(Eigen::Ref<Matrix> columns) const override {
    transform_batches(columns, [this](auto& batch) {
      for (Index step = std::ssize(order_) - 1; step >= 0; --step) {
        const auto entry = batch.col(at(order_, step)).eval();
        regressions_.for_each_term(step, [&](Index j, double b) { batch.col(j) += b * entry; });
        batch.col(at(order_, step)) = at(innovation_sds_, step) * entry;
      }
    });
  }

  void solve(Eigen::Ref<Matrix> columns) const override {
    for (Index c = 0; c < columns.cols(); ++c) {
      for (Index step = std::ssize(order_) - 1; step >= 0; --step) {
        double entry = columns(at(order_, step), c);
        regressions_.for_each_term(step, [&](Index j, double b) { entry -= b * columns(j, c); });
        columns(at(order_, step), c) = entry / at(innovation_sds_, step);
      }
    }
  }

  double log_determinant() const override {
    double sum = 0;
    for (const double sd : innovation_sds_) sum += 2 * std::log(sd);
    return sum;
  }

 private:
  // Columns are transposed in batches, so that each random access serves a whole cache line.
  static constexpr int batch_size = 8;

  template <class Transform>
  static void transform_batches(Eigen::Ref<Matrix>& columns, Transform transform) {
    if (columns.cols() == 1) {
      Eigen::Map<Eigen::Array<double, 1, Eigen::Dynamic>> row{columns.data(), columns.rows()};
      return transform(row);
    }
    Eigen::Array<double, batch_size, Eigen::Dynamic> batch(batch_size, columns.rows());
    for (Index first = 0; first < columns.cols(); first += batch_size) {
      const Index count = std::min<Index>(batch_size, columns.cols() - first);
      for (Index i = 0; i < columns.rows(); ++i) {
        for (Index c = 0; c < batch_size; ++c) batch(c, i) = c < count ? columns(i, first + c) : 0;
      }
      transform(batch);
      for (Index i = 0; i < columns.rows(); ++i) {
        for (Index c = 0; c < count; ++c) columns(i, first + c) = batch(c, i);
      }
    }
  }

  std::vector<Index> order_;
  SparseRows regressions_;
  std::vector<double> innovation_sds_;
};

}  // namespace artesian::detail
