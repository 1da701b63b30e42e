#pragma once

#include <utility>

#include <artesian/error_model/kernels/kernel.hpp>

namespace artesian {

/// How a `CombinedKernel` combines its two covariances.
enum class Combination {
  sum,     ///< `a + b`.
  product  ///< `a * b`.
};

namespace detail {
ARTESIAN_DECL Covariance combine_covariances(Combination operation, Covariance first,
                                             Covariance second);
}  // namespace detail

/// The result of `a + b` or `a * b`.
template <Combination Operator, Kernel First, Kernel Second>
struct CombinedKernel {
  First first;    ///< The left operand.
  Second second;  ///< The right operand.

  /// Binds both operands, and returns the sum or the product of their covariances.
  Covariance bind(KernelBinding& binding) const {
    Covariance left = first.bind(binding);
    Covariance right =
        Operator == Combination::sum ? second.bind(binding) : binding.bind_factor(second);
    return detail::combine_covariances(Operator, std::move(left), std::move(right));
  }
};

/// The sum of two kernels: two independent sources of error.
template <Kernel First, Kernel Second>
CombinedKernel<Combination::sum, First, Second> operator+(First first, Second second) {
  return {std::move(first), std::move(second)};
}

/// The product of two kernels: errors are correlated only where both kernels correlate them. The
/// second sd is 1 by default.
template <Kernel First, Kernel Second>
CombinedKernel<Combination::product, First, Second> operator*(First first, Second second) {
  return {std::move(first), std::move(second)};
}

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/error_model/kernels/algebra.ipp>
#endif
