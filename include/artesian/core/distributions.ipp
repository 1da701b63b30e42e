#pragma once

#include <cmath>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <artesian/core/distributions.hpp>

namespace artesian {
namespace detail {

// Promotion to long double would add a second to the compilation of every header-only program.
// Without it, Γ(shape) can overflow inside a cdf whose value underflows to zero.
using PriorPolicy = boost::math::policies::policy<
    boost::math::policies::promote_double<false>,
    boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

}  // namespace detail

double Gamma::log_density(double x) const {
  return (shape - 1) * std::log(x / scale) - x / scale - std::log(scale) -
         boost::math::lgamma(shape, detail::PriorPolicy{});
}

double Gamma::cdf(double x) const {
  return boost::math::gamma_p(shape, x / scale, detail::PriorPolicy{});
}

double Gamma::quantile(double p) const {
  return scale * boost::math::gamma_p_inv(shape, p, detail::PriorPolicy{});
}

double Beta::log_density(double x) const {
  return std::log(boost::math::ibeta_derivative(alpha, beta, x, detail::PriorPolicy{}));
}

double Beta::cdf(double x) const {
  return boost::math::ibeta(alpha, beta, x, detail::PriorPolicy{});
}

double Beta::quantile(double p) const {
  // Boost's root finder throws in the far lower tail, where cdf(x) = x^α / (α B) × (1 + O(β x)).
  constexpr double max_series_error = 1e-12;
  const auto log_gamma = [](double x) { return boost::math::lgamma(x, detail::PriorPolicy{}); };
  const double leading_term = std::exp(
      (std::log(p) + log_gamma(alpha + 1) + log_gamma(beta) - log_gamma(alpha + beta)) / alpha);
  if (leading_term * (1 + beta) < max_series_error) return leading_term;
  return boost::math::ibeta_inv(alpha, beta, p, detail::PriorPolicy{});
}

}  // namespace artesian
