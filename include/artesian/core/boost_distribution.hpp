#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <stdexcept>

#include <artesian/core/distributions.hpp>

// Boost.Math's functions are found by argument-dependent lookup, so no Boost header is included.

namespace artesian {

/// A distribution with the interface of Boost.Math, which uses free functions.
template <class D>
concept BoostDistribution = requires(const D& distribution, double x) {
  typename D::policy_type;
  support(distribution);
  pdf(distribution, x);
  cdf(distribution, x);
  quantile(distribution, x);
};

namespace detail {

// Free functions, since members of the same names would hide Boost's.
double boost_cdf(const BoostDistribution auto& d, double x) { return cdf(d, x); }
double boost_quantile(const BoostDistribution auto& d, double p) { return quantile(d, p); }
Interval boost_support(const BoostDistribution auto& d) {
  const auto [lower, upper] = support(d);
  constexpr double unbounded = std::numeric_limits<double>::max();  // Boost's convention.
  return {lower <= -unbounded ? -infinity : lower, upper >= unbounded ? infinity : upper};
}

/// Boost's default policy throws if a far tail overflows or a root is not found. The adapter then
/// returns the end of the support as the quantile, and zero as the density.
template <BoostDistribution D>
struct BoostAdapter {
  D distribution;

  Interval support() const { return boost_support(distribution); }

  double log_density(double x) const {
    return evaluate_or(-infinity, [&] { return std::log(pdf(distribution, x)); });
  }

  double cdf(double x) const {
    try {
      return boost_cdf(distribution, x);
    } catch (const std::runtime_error&) {
      return x < boost_quantile(distribution, 0.5) ? 0 : 1;
    }
  }

  double quantile(double p) const {
    const double end = p < 0.5 ? support().lower : support().upper;
    return evaluate_or(end, [&] { return boost_quantile(distribution, p); });
  }

 private:
  template <std::invocable Function>
  static double evaluate_or(double fallback, const Function& function) {
    try {
      const double result = function();
      return std::isnan(result) ? fallback : result;
    } catch (const std::runtime_error&) {  // Overflow and evaluation errors.
      return fallback;
    } catch (const std::domain_error&) {
      return fallback;
    }
  }
};

}  // namespace detail
}  // namespace artesian
