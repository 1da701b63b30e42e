#pragma once

#include <string>

#include <artesian/support/arrays.hpp>
#include <artesian/support/checks.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

/// The size limits and the kernel optimization of a `GpEmulator`.
struct GpOptions {
  /// The maximum number of output groups, each with its own kernel. 0 chooses by the input count.
  Index clusters = 0;
  /// The limit on a cluster's principal components. Those that do not lower the error are dropped.
  Index max_components = 200;
  /// The limit on the runs that the kernels interpolate. A larger ensemble gives a random subset.
  Index max_runs = 5000;
  /// Optimizer steps for each kernel.
  Index tuning_steps = 50;
  /// The maximum batch size of one such step. 0 chooses by the number of runs.
  Index tuning_runs = 0;

  /// The options as text, which a checkpoint's manifest stores.
  std::string describe() const {
    return detail::concat("a GP with options ", clusters, ", ", max_components, ", ", max_runs,
                          ", ", tuning_steps, ", ", tuning_runs);
  }
};

namespace detail {

inline void check_gp_options(const GpOptions& options) {
  check_option_range("GpOptions::clusters", options.clusters, 0, 10'000);
  check_option_range("GpOptions::max_components", options.max_components, 1, 2'000);
  check_option_range("GpOptions::max_runs", options.max_runs, 3, 20'000);
  check_option_range("GpOptions::tuning_steps", options.tuning_steps, 0, 10'000);
  check_option_range("GpOptions::tuning_runs", options.tuning_runs, 0, 5'000);
}

}  // namespace detail
}  // namespace artesian
