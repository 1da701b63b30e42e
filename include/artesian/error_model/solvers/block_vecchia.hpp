#pragma once

#include <cmath>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include <artesian/error_model/solvers/dense.hpp>
#include <artesian/numerics/spatial/neighbour_blocks.hpp>
#include <artesian/support/cancellation.hpp>

namespace artesian::detail {

using NeighbourBlocks = std::shared_ptr<const std::vector<NeighbourBlock>>;

/// The blocks for the last few metrics of one set of points. A chain moves between few metrics,
/// because their ranges are rounded.
class NeighbourBlockCache {
 public:
  explicit NeighbourBlockCache(BlockOptions options) : options_{options} {}

  NeighbourBlocks get_blocks(const BoundKernel& kernel, const Matrix& points) {
    constexpr double range_step = 1.7;
    constexpr std::size_t max_entry_count = 32;
    Vector inverse_ranges = kernel.compute_inverse_ranges(points, range_step);
    for (const auto& [key, blocks] : entries_) {
      if (equal(key, inverse_ranges)) return blocks;
    }
    if (entries_.size() == max_entry_count) entries_.pop_back();
    NeighbourBlocks blocks = std::make_shared<const std::vector<NeighbourBlock>>(
        make_neighbour_blocks(scale_rows(points, inverse_ranges), options_));
    return entries_.emplace_front(std::move(inverse_ranges), std::move(blocks)).second;
  }

 private:
  BlockOptions options_;
  std::list<std::pair<Vector, NeighbourBlocks>> entries_;
};

/// A kernel minus F Fᵀ, at weighted points.
struct RemainderKernel {
  BoundKernel kernel;
  const Matrix& points;
  const Matrix& transposed_features;  ///< Fᵀ; it may have no rows.
  const Vector& weights;

  /// Factors I + W (K − F Fᵀ) W for the points of one block.
  bool factor(const NeighbourBlock& block, DenseSolver& solver) const {
    const Matrix features = take_columns(transposed_features, block.indices);
    Vector block_weights(block.size());
    for (Index i = 0; i < block.size(); ++i) block_weights[i] = weights[at(block.indices, i)];
    return solver.factor(kernel, view_points(take_columns(points, block.indices)), block_weights,
                         features.rows() > 0 ? multiply_tn(features, features) : Matrix{});
  }
};

/// A block Vecchia approximation of I + W K W: each cluster of rows is conditioned on its nearest
/// earlier rows only. A whitened entry has the index of its row.
class BlockVecchia {
 public:
  bool factor(NeighbourBlocks blocks, const RemainderKernel& kernel) {
    blocks_ = std::move(blocks);
    solvers_.resize(blocks_->size());
    log_determinant_ = 0;
    for (std::size_t b = 0; const NeighbourBlock& block : *blocks_) {
      if (!kernel.factor(block, solvers_[b])) return false;
      log_determinant_ +=
          solvers_[b++].cholesky().compute_trailing_log_determinant(block.neighbour_count);
    }
    return true;
  }

  double log_determinant() const { return log_determinant_; }

  Matrix whiten(const Matrix& columns) const {
    Matrix result(columns.rows(), columns.cols());
    for (std::size_t b = 0; const NeighbourBlock& block : *blocks_) {
      CancellationScope::check();
      Matrix local = take_rows(columns, block.indices);
      solvers_[b++].cholesky().solve(local);
      for (Index j = 0; j < local.cols(); ++j) {
        for (Index i = block.neighbour_count; i < block.size(); ++i)
          result(at(block.indices, i), j) = local(i, j);
      }
    }
    return result;
  }

  /// Replaces `column` by the inverse covariance times it.
  void solve(Eigen::Ref<Vector> column) const {
    Vector result = Vector::Zero(column.size());
    for (std::size_t b = 0; const NeighbourBlock& block : *blocks_) {
      const Cholesky& cholesky = solvers_[b++].cholesky();
      Vector local(block.size());
      for (Index i = 0; i < block.size(); ++i) local[i] = column[at(block.indices, i)];
      cholesky.solve(local);
      local.head(block.neighbour_count).setZero();
      cholesky.solve_transposed(local);
      for (Index i = 0; i < block.size(); ++i) result[at(block.indices, i)] += local[i];
    }
    assign(column, result);
  }

  Vector compute_inverse_diagonal(Index size) const {
    Vector result = Vector::Zero(size);
    for (std::size_t b = 0; const NeighbourBlock& block : *blocks_) {
      Matrix inverse = Matrix::Identity(block.size(), block.size());
      solvers_[b++].cholesky().solve(inverse);
      for (Index i = 0; i < block.size(); ++i)
        result[at(block.indices, i)] +=
            squared_norm(inverse.col(i).tail(block.size() - block.neighbour_count));
    }
    return result;
  }

 private:
  NeighbourBlocks blocks_;
  std::vector<DenseSolver> solvers_;
  double log_determinant_ = 0;
};

}  // namespace artesian::detail
