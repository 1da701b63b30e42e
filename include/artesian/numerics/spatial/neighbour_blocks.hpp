#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/spatial/maximin_order.hpp>
#include <artesian/support/cancellation.hpp>

namespace artesian::detail {

/// A cluster of points, and the points on which a block Vecchia approximation conditions it.
struct NeighbourBlock {
  std::vector<Index> indices;  ///< The neighbours, and then the cluster's own points.
  Index neighbour_count;

  Index size() const { return std::ssize(indices); }
  std::span<const Index> members() const {
    return std::span{indices}.subspan(to_size(neighbour_count));
  }
};

struct BlockOptions {
  Index max_size;
  Index max_neighbour_count;
  /// A block is split unless it has capacity for this many nearest neighbours of each member.
  Index min_neighbour_count;
  Index known_count = 0;      ///< The leading points, which are in no block.
  bool is_sequential = true;  ///< Whether the points of earlier blocks can be neighbours too.
};

/// Builds blocks from consecutive ranges of some ordered points.
class NeighbourBlockBuilder {
 public:
  NeighbourBlockBuilder(const Matrix& points, std::vector<Index> order, const BlockOptions& options)
      : order_{std::move(order)},
        points_{take_columns(points, order_)},
        tree_{points_},
        options_{options},
        last_attempts_(order_.size(), -1) {}

  /// Halves the range until each part has capacity for its neighbours.
  void add_range(Index first, Index end) {
    for (Index size = end - first; first < end;) {
      CancellationScope::check();
      size = std::min(size, end - first);
      if (try_add_block(first, first + size)) {
        first += size;
      } else {
        size = (size + 1) / 2;
      }
    }
  }

  std::vector<NeighbourBlock> take_blocks() { return std::move(blocks_); }

 private:
  // Takes each member's nearest neighbour, then its second nearest, and so on.
  bool try_add_block(Index first, Index end) {
    constexpr Index default_count = 48;
    const Index max_count = options_.max_neighbour_count;
    const Index index_limit = options_.is_sequential ? first : options_.known_count;
    const Index count = std::min(
        index_limit,
        std::max({max_count / (end - first), options_.min_neighbour_count, default_count}));
    std::vector<std::vector<KdTree::Neighbour>> nearest;
    for (Index i = first; i < end && count > 0; ++i)
      nearest.push_back(tree_.find_nearest(&points_(0, i), count, index_limit));
    std::vector<Index> indices;
    ++attempt_count_;
    for (Index rank = 0; rank < count && std::ssize(indices) <= max_count; ++rank) {
      for (const auto& neighbours : nearest) {
        const Index index = at(neighbours, rank).second;
        if (std::exchange(at(last_attempts_, index), attempt_count_) != attempt_count_)
          indices.push_back(at(order_, index));
      }
      if (std::ssize(indices) > max_count && rank < options_.min_neighbour_count) return false;
    }
    const Index neighbour_count = std::min(std::ssize(indices), max_count);
    indices.resize(to_size(neighbour_count));
    indices.insert(indices.end(), order_.begin() + first, order_.begin() + end);
    blocks_.push_back({std::move(indices), neighbour_count});
    return true;
  }

  std::vector<Index> order_;
  Matrix points_;
  KdTree tree_;
  BlockOptions options_;
  std::vector<Index> last_attempts_;  // The last attempt that selected each point.
  Index attempt_count_ = 0;
  std::vector<NeighbourBlock> blocks_;
};

/// Clusters the columns of `points`, orders the clusters from coarse to fine, and finds their
/// neighbours. `options.max_size` is 3 times a power of 2.
inline std::vector<NeighbourBlock> make_neighbour_blocks(const Matrix& points,
                                                         const BlockOptions& options) {
  const Index known_count = options.known_count;
  const Index size = options.max_size;
  const std::vector<Index> clustered =
      KdTree{points.rightCols(points.cols() - known_count), 3}.order();
  const Index full_count = std::ssize(clustered) / size;
  Matrix centres = Matrix::Zero(points.rows(), full_count);
  for (Index i = 0; i < full_count * size; ++i)
    add_scaled(centres.col(i / size), 1, points.col(known_count + at(clustered, i)));
  std::vector<Index> cluster_order = make_maximin_order(centres);
  cluster_order.push_back(full_count);
  std::vector<Index> order = make_index_range(0, known_count);
  for (const Index cluster : cluster_order) {
    for (Index i = cluster * size; i < std::min((cluster + 1) * size, std::ssize(clustered)); ++i)
      order.push_back(known_count + at(clustered, i));
  }
  NeighbourBlockBuilder builder{points, std::move(order), options};
  for (Index first = known_count; first < points.cols(); first += size)
    builder.add_range(first, std::min(first + size, points.cols()));
  return builder.take_blocks();
}

}  // namespace artesian::detail
