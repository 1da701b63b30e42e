#pragma once

#include <cmath>
#include <concepts>

#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/support/arrays.hpp>
#include <artesian/support/checks.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

/// A range of real numbers; by default all of them.
struct Interval {
  double lower = -infinity;  ///< The lower end.
  double upper = infinity;   ///< The upper end.
};

/// A continuous distribution of one parameter.
///
/// Optional members: `check()` throws if the arguments are invalid; `logarithmic`, if true, makes
/// the sampled coordinate the parameter's logarithm; `flat` declares the coordinate uniform.
template <class D>
concept Distribution = requires(const D& distribution, double x) {
  { distribution.support() } -> std::convertible_to<Interval>;
  { distribution.log_density(x) } -> std::convertible_to<double>;
  { distribution.cdf(x) } -> std::convertible_to<double>;
  { distribution.quantile(x) } -> std::convertible_to<double>;
};

namespace detail {

inline void check_bounds_order(double lower, double upper) {
  if (!(lower < upper)) fail("the lower bound ", lower, " must be below the upper bound ", upper);
}

}  // namespace detail

/// The gamma distribution, whose mean is shape × scale.
struct Gamma {
  double shape = 1;                          ///< Positive.
  double scale = 1;                          ///< Positive; the reciprocal of the rate.
  static constexpr bool logarithmic = true;  ///< Samplers use the logarithm.

  /// Throws unless both arguments are positive and finite.
  void check() const {
    detail::check_positive("shape", shape);
    detail::check_positive("scale", scale);
  }

  /// From 0 to infinity.
  static Interval support() { return {0, infinity}; }

  /// The log density at `x`, which must lie in the support.
  ARTESIAN_DECL double log_density(double x) const;

  /// The probability of a value below `x`.
  ARTESIAN_DECL double cdf(double x) const;

  /// The inverse of `cdf`.
  ARTESIAN_DECL double quantile(double p) const;
};

/// The beta distribution, whose mean is alpha / (alpha + beta).
struct Beta {
  double alpha = 1;  ///< Positive; the density is proportional to x^(alpha − 1).
  double beta = 1;   ///< Positive; the density is proportional to (1 − x)^(beta − 1).

  /// Throws unless both arguments are positive and finite.
  void check() const {
    detail::check_positive("alpha", alpha);
    detail::check_positive("beta", beta);
  }

  /// From 0 to 1.
  static Interval support() { return {0, 1}; }

  /// The log density at `x`, which must lie in the support.
  ARTESIAN_DECL double log_density(double x) const;

  /// The probability of a value below `x`.
  ARTESIAN_DECL double cdf(double x) const;

  /// The inverse of `cdf`.
  ARTESIAN_DECL double quantile(double p) const;
};

/// The uniform distribution between two finite bounds.
struct Uniform {
  double lower = 0;                   ///< The lower bound.
  double upper = 1;                   ///< The upper bound.
  static constexpr bool flat = true;  ///< The coordinate is uniform.

  /// Throws unless the bounds are finite and `lower` is below `upper`.
  void check() const {
    detail::check_finite("the lower bound", lower);
    detail::check_finite("the upper bound", upper);
    detail::check_bounds_order(lower, upper);
  }

  /// From `lower` to `upper`.
  Interval support() const { return {lower, upper}; }

  /// The log density within the support.
  double log_density(double /*x*/) const { return -std::log(upper - lower); }

  /// The probability of a value below `x`, which must lie in the support.
  double cdf(double x) const { return (x - lower) / (upper - lower); }

  /// The inverse of `cdf`.
  double quantile(double p) const { return std::lerp(lower, upper, p); }
};

/// The normal distribution.
struct Normal {
  double mean = 0;  ///< Finite.
  double sd = 1;    ///< The standard deviation; positive.

  /// Throws unless `mean` is finite, and `sd` is positive and finite.
  void check() const {
    detail::check_finite("mean", mean);
    detail::check_positive("sd", sd);
  }

  /// All real numbers.
  static Interval support() { return {}; }

  /// The log density at `x`.
  double log_density(double x) const {
    const double z = (x - mean) / sd;
    return -(z * z + detail::log_two_pi) / 2 - std::log(sd);
  }

  /// The probability of a value below `x`.
  double cdf(double x) const { return detail::normal_cdf((x - mean) / sd); }

  /// The inverse of `cdf`.
  double quantile(double p) const { return mean + sd * detail::normal_quantile(p); }
};

/// Uniform in the logarithm. The bounds are in the parameter's own units.
struct LogUniform {
  double lower = 1;                          ///< The lower bound; positive.
  double upper = 10;                         ///< The upper bound.
  static constexpr bool logarithmic = true;  ///< Samplers use the logarithm.
  static constexpr bool flat = true;         ///< That coordinate is uniform.

  /// Throws unless the bounds are positive and finite, and `lower` is below `upper`.
  void check() const {
    detail::check_positive("the lower bound", lower);
    detail::check_positive("the upper bound", upper);
    detail::check_bounds_order(lower, upper);
  }

  /// From `lower` to `upper`.
  Interval support() const { return {lower, upper}; }

  /// The log density at `x`, which must lie in the support.
  double log_density(double x) const { return -std::log(x * std::log(upper / lower)); }

  /// The probability of a value below `x`, which must lie in the support.
  double cdf(double x) const { return std::log(x / lower) / std::log(upper / lower); }

  /// The inverse of `cdf`.
  double quantile(double p) const { return lower * std::pow(upper / lower, p); }
};

/// The natural logarithm is normal with this mean and standard deviation.
struct LogNormal {
  double log_mean = 0;                       ///< The logarithm of the median.
  double log_sd = 1;                         ///< Positive.
  static constexpr bool logarithmic = true;  ///< Samplers use the logarithm.

  /// Throws unless `log_mean` is finite, and `log_sd` is positive and finite.
  void check() const {
    detail::check_finite("log_mean", log_mean);
    detail::check_positive("log_sd", log_sd);
  }

  /// From 0 to infinity.
  static Interval support() { return {0, infinity}; }

  /// The log density at `x`, which must be positive.
  double log_density(double x) const {
    const double logarithm = std::log(x);
    return Normal{log_mean, log_sd}.log_density(logarithm) - logarithm;
  }

  /// The probability of a value below `x`, which must not be negative.
  double cdf(double x) const { return Normal{log_mean, log_sd}.cdf(std::log(x)); }

  /// The inverse of `cdf`.
  double quantile(double p) const { return std::exp(Normal{log_mean, log_sd}.quantile(p)); }
};

/// The exponential distribution, given by its mean.
struct Exponential {
  double mean = 1;                           ///< Positive; the reciprocal of the rate.
  static constexpr bool logarithmic = true;  ///< Samplers use the logarithm.

  /// Throws unless `mean` is positive and finite.
  void check() const { detail::check_positive("mean", mean); }

  /// From 0 to infinity.
  static Interval support() { return {0, infinity}; }

  /// The log density at `x`, which must not be negative.
  double log_density(double x) const { return -x / mean - std::log(mean); }

  /// The probability of a value below `x`, which must not be negative.
  double cdf(double x) const { return -std::expm1(-x / mean); }

  /// The inverse of `cdf`.
  double quantile(double p) const { return -mean * std::log1p(-p); }
};

/// A parameter that the model receives but that is not inferred.
struct Fixed {
  double value = 0;  ///< In the parameter's own units.
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/core/distributions.ipp>
#endif
