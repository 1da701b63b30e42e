#pragma once

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// A mode is negligible if its log density and its log mass are both this far below the best. The
/// second term is the distance of a typical draw below its own mode.
inline double get_negligible_log_ratio(Index dimension) {
  return 10 + static_cast<double>(dimension) / 2;
}

}  // namespace artesian::detail
