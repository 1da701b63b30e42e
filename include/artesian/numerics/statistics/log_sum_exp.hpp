#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// log Σ exp(term), without overflow. Minus infinity if there is no term.
inline double log_sum_exp(std::span<const double> terms) {
  if (terms.size() == 1) return terms.front();
  double max = -infinity;
  for (const double term : terms) max = std::max(max, term);
  if (!std::isfinite(max)) return max;
  double sum = 0;
  for (const double term : terms) sum += std::exp(term - max);
  return max + std::log(sum);
}

}  // namespace artesian::detail
