#pragma once

#include <artesian/error_model/solvers/markov_kernel.hpp>

namespace artesian::detail {

void set_matern_transitions(double rate, Index first_state, Index order, FilteredSeries& series) {
  const auto x = (rate * series.steps).min(100);  // Avoids subnormal numbers, which are slow.
  auto block = series.transitions.middleCols(first_state, order).array();
  block.col(0) = (-x).exp();
  for (Index i = 1; i < order; ++i) block.col(i) = block.col(i - 1) * x * (i == 1 ? 1 : 0.5);
}

}  // namespace artesian::detail
