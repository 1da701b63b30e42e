#pragma once

#include <artesian/core/concepts/executor.hpp>

namespace artesian {

/// Runs everything on the calling thread. The default executor.
struct Serial {
  /// Always 1.
  static constexpr Index workers() { return 1; }

  /// Calls `job` for each item below `count`, in ascending order.
  static void for_each(Index count, const Job& job) {
    for (Index index = 0; index < count; ++index) job(index, 0);
  }
};

}  // namespace artesian
