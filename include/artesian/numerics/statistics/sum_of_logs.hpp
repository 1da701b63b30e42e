#pragma once

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// Σ log x. Takes one logarithm for each product of eight values, if no product can overflow.
ARTESIAN_DECL double sum_of_logs(const Eigen::Ref<const Eigen::ArrayXd>& x);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/numerics/statistics/sum_of_logs.ipp>
#endif
