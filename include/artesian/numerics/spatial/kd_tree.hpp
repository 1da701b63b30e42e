#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <utility>
#include <vector>

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// Finds a point's nearest neighbours among the leading columns of a matrix of points.
class KdTree {
 public:
  /// A squared distance, and the index of the point.
  using Neighbour = std::pair<double, Index>;

  /// `points` has a column for each point.
  explicit KdTree(const Matrix& points, Index max_leaf_size = 16)
      : max_leaf_size_{max_leaf_size},
        indices_{make_index_range(0, points.cols())},
        points_(points.rows(), points.cols()) {
    build_node(points, 0, points.cols());
    for (Index i = 0; i < points.cols(); ++i)
      std::copy_n(&points(0, at(indices_, i)), points.rows(), &points_(0, i));
  }

  /// The `count` points nearest to `query` whose indices are below `index_limit`, nearest first.
  std::vector<Neighbour> find_nearest(const double* query, Index count, Index index_limit) const {
    std::vector<Neighbour> neighbours;
    neighbours.reserve(to_size(count + 1));
    // Ties are broken by index, so the result is the same with every standard library.
    Search search{query, index_limit, infinity};
    search_node(0, search, [&](const Neighbour& candidate) {
      neighbours.insert(std::ranges::upper_bound(neighbours, candidate), candidate);
      if (std::ssize(neighbours) > count) neighbours.pop_back();
      if (std::ssize(neighbours) == count) search.squared_radius = neighbours.back().first;
    });
    return neighbours;
  }

  /// Visits the points that are at most a radius from `query`. Nothing is visited for a radius of
  /// 0.
  template <std::invocable<const Neighbour&> Visit>
  void for_each_within(const double* query, double squared_radius, const Visit& visit) const {
    if (squared_radius > 0) search_node(0, {query, points_.cols(), squared_radius}, visit);
  }

  /// The indices of the points, leaf by leaf. Each node's range of them is a compact cluster.
  const std::vector<Index>& order() const { return indices_; }

 private:
  // The left child of an inner node follows it in `nodes_`.
  struct Node {
    Index begin;
    Index end;
    Index min_index;
    Index axis = -1;  // Negative for a leaf.
    double split = 0;
    Index right_child = 0;
  };

  struct Search {
    const double* query;
    Index index_limit;
    double squared_radius;  // A visitor may reduce it.
  };

  void build_node(const Matrix& points, Index begin, Index end) {
    const auto first = indices_.begin() + begin;
    const auto last = indices_.begin() + end;
    const std::size_t node_index = nodes_.size();
    nodes_.push_back({begin, end, begin == end ? 0 : *std::min_element(first, last)});
    if (end - begin <= max_leaf_size_) return std::sort(first, last);
    const auto compare_along = [&points](Index axis) {
      return [&points, axis](Index a, Index b) {
        return std::pair{points(axis, a), a} < std::pair{points(axis, b), b};
      };
    };
    Index widest_axis = 0;
    double max_extent = 0;
    for (Index axis = 0; axis < points.rows(); ++axis) {
      const auto [lowest, highest] = std::minmax_element(first, last, compare_along(axis));
      const double extent = points(axis, *highest) - points(axis, *lowest);
      if (extent <= max_extent) continue;
      max_extent = extent;
      widest_axis = axis;
    }
    // The left child has a power of 2 of full leaves, so that clusters are aligned in `order()`.
    const auto leaf_count = to_size((end - begin + max_leaf_size_ - 1) / max_leaf_size_);
    const Index middle =
        begin + static_cast<Index>(std::bit_floor(leaf_count - 1)) * max_leaf_size_;
    std::nth_element(first, indices_.begin() + middle, last, compare_along(widest_axis));
    nodes_[node_index].axis = widest_axis;
    nodes_[node_index].split = points(widest_axis, at(indices_, middle));
    build_node(points, begin, middle);
    nodes_[node_index].right_child = std::ssize(nodes_);
    build_node(points, middle, end);
  }

  template <std::invocable<const Neighbour&> Visit>
  void search_node(Index node_index, const Search& search, const Visit& visit) const {
    const Node& node = at(nodes_, node_index);
    if (node.min_index >= search.index_limit) return;
    if (node.axis >= 0) {
      const double offset = search.query[node.axis] - node.split;
      search_node(offset < 0 ? node_index + 1 : node.right_child, search, visit);
      if (offset * offset <= search.squared_radius)
        search_node(offset < 0 ? node.right_child : node_index + 1, search, visit);
      return;
    }
    for (Index i = node.begin; i < node.end; ++i) {
      Neighbour candidate{0, at(indices_, i)};
      if (candidate.second >= search.index_limit) continue;
      for (Index axis = 0; axis < points_.rows(); ++axis) {
        const double difference = points_(axis, i) - search.query[axis];
        candidate.first += difference * difference;
      }
      if (candidate.first <= search.squared_radius) visit(candidate);
    }
  }

  Index max_leaf_size_;
  std::vector<Index> indices_;
  Matrix points_;  // In the order of `indices_`.
  std::vector<Node> nodes_;
};

}  // namespace artesian::detail
