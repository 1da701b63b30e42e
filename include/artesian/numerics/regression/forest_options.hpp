#pragma once

#include <artesian/support/arrays.hpp>

namespace artesian {

/// The random forest with which `SvrEmulator` selects inputs.
struct ForestOptions {
  Index trees = 50;  ///< The number of trees.
  /// The minimum number of distinct runs in a leaf.
  Index leaf_size = 10;
  /// The fraction of the inputs that are candidates for each split.
  double input_share = 1.0 / 3;
};

}  // namespace artesian
