#pragma once

#include <artesian/support/arrays.hpp>
#include <artesian/support/checks.hpp>

namespace artesian {

/// An estimate of the marginal likelihood p(y) = ∫ p(y | θ) p(θ) dθ.
struct Evidence {
  double log_value = not_a_number;       ///< The natural logarithm of p(y).
  double standard_error = not_a_number;  ///< The Monte Carlo error of `log_value`.
  /// False if so few draws dominate the estimate that `standard_error` may be far too small, or if
  /// a prior was truncated after seeing the data.
  bool is_reliable = false;
  Index runs = 0;  ///< The model runs of the estimate, beyond those of the posterior.
};

/// When bridge sampling stops: runs are added until the first of these limits is reached.
struct EvidenceOptions {
  double standard_error = 0.05;  ///< The target for `Evidence::standard_error`.
  Index max_runs = 20'000;       ///< From 100 to 100,000,000.

  /// Throws if an option is out of range.
  void check() const {
    detail::check_positive("standard_error", standard_error);
    detail::check_option(max_runs >= 100 && max_runs <= 100'000'000, "max_runs", max_runs,
                         "from 100 to 100000000");
  }
};

}  // namespace artesian
