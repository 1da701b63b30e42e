#pragma once

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>
#include <vector>

#include <artesian/numerics/spatial/kd_tree.hpp>

namespace artesian::detail {

/// Orders the columns of `points` so that each is the farthest from all earlier ones. A Vecchia
/// approximation is most accurate in this order (Guinness 2018). Distances are rounded to steps of
/// 9 %, and ties go by index, which keeps the memory accesses of a gridded field local.
inline std::vector<Index> make_maximin_order(const Matrix& points) {
  const KdTree tree{points};
  std::vector<double> squared_distances(to_size(points.cols()), infinity);
  // Distances only fall, so an entry is an upper bound, and is corrected when it reaches the top.
  std::priority_queue<std::pair<double, Index>> queue;
  for (Index i = 0; i < points.cols(); ++i) queue.emplace(infinity, i);
  std::vector<Index> order;
  while (!queue.empty()) {
    const auto [bound, index] = queue.top();
    queue.pop();
    const double key = std::exp2(std::ceil(4 * std::log2(at(squared_distances, index)) - 0.5) / 4);
    if (key < bound) {
      queue.emplace(key, index);
      continue;
    }
    order.push_back(index);
    tree.for_each_within(&points(0, index), 1.1 * bound, [&](const KdTree::Neighbour& neighbour) {
      double& distance = at(squared_distances, neighbour.second);
      distance = std::min(distance, neighbour.first);
    });
  }
  return order;
}

}  // namespace artesian::detail
