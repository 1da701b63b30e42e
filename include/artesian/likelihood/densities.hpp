#pragma once

#include <cmath>
#include <concepts>
#include <numbers>

#include <artesian/core/concepts/binding.hpp>
#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/support/random.hpp>

// The distributions of scaled noise, each with a mean of zero.

namespace artesian {

/// A distribution of scaled noise with a mean of zero, for `ShapedLikelihood`. `D::Options` holds
/// the priors of the shape. `D::bind(options, binding, group)` adds them and returns a function
/// that makes the density from all the parameters' values.
template <class D>
concept NoiseDensity = requires(const D& density, const typename D::Options& options,
                                Binding& binding, const Eigen::ArrayXd& z, Random& random) {
  { D::bind(options, binding, Index{})(Vector{}) } -> std::convertible_to<D>;
  { density.log_density(z) } -> std::convertible_to<Eigen::ArrayXd>;
  { density.cdf(0.0) } -> std::convertible_to<double>;
  { density.draw(random) } -> std::convertible_to<double>;
  { density.variance() } -> std::convertible_to<double>;
};

/// The prior of the shape of `StudentT`.
struct StudentTOptions {
  /// The degrees of freedom. They must exceed 2, so that forecasts have a finite variance.
  Prior degrees = Truncated{LogNormal{2, 1}, 2.1};
};

/// The priors of the shape of `GeneralizedLikelihood`: a skew exponential power distribution.
struct SkewPowerOptions {
  Prior kurtosis = Uniform{-1, 1};  ///< β: −1 is uniform, 0 Gaussian and 1 Laplace.
  Prior skew = LogNormal{0, 0.5};   ///< ξ: above 1 the upper tail is the longer.
};

namespace detail {

/// The base of a density that has no shape parameter and a variance of 1.
template <class D>
struct FixedShapeDensity {
  struct Options {};

  static auto bind(const Options& /*options*/, Binding& /*binding*/, Index /*group*/) {
    return [](const Vector& /*values*/) { return D{}; };
  }
  static double variance() { return 1; }
};

struct NormalDensity : FixedShapeDensity<NormalDensity> {
  ARTESIAN_DECL static Eigen::ArrayXd log_density(const Eigen::ArrayXd& z);
  static double cdf(double z) { return normal_cdf(z); }
  static double draw(Random& random) { return random.normal(); }
};

struct LaplaceDensity : FixedShapeDensity<LaplaceDensity> {
  static constexpr double rate = std::numbers::sqrt2;

  ARTESIAN_DECL static Eigen::ArrayXd log_density(const Eigen::ArrayXd& z);
  static double cdf(double z) {
    return z < 0 ? std::exp(rate * z) / 2 : 1 - std::exp(-rate * z) / 2;
  }
  static double draw(Random& random) {
    const double u = random.uniform(-1, 1);
    return std::copysign(std::log(std::abs(u)) / rate, u);
  }
};

struct StudentDensity {
  using Options = StudentTOptions;

  struct Factory {
    Index degrees_index;

    StudentDensity operator()(const Vector& values) const { return {values[degrees_index]}; }
  };

  double degrees;

  ARTESIAN_DECL static Factory bind(const Options& options, Binding& binding, Index group);
  ARTESIAN_DECL Eigen::ArrayXd log_density(const Eigen::ArrayXd& z) const;
  ARTESIAN_DECL double cdf(double z) const;
  ARTESIAN_DECL double draw(Random& random) const;
  double variance() const { return degrees / (degrees - 2); }
};

/// The skew exponential power density of Schoups and Vrugt (2010), with a variance of 1.
class SkewPowerDensity {
 public:
  using Options = SkewPowerOptions;

  struct Factory {
    Index kurtosis_index;
    Index skew_index;

    SkewPowerDensity operator()(const Vector& values) const {
      return {values[kurtosis_index], values[skew_index]};
    }
  };

  ARTESIAN_DECL SkewPowerDensity(double kurtosis, double skew);

  ARTESIAN_DECL static Factory bind(const Options& options, Binding& binding, Index group);
  ARTESIAN_DECL Eigen::ArrayXd log_density(const Eigen::ArrayXd& z) const;
  ARTESIAN_DECL double cdf(double z) const;
  ARTESIAN_DECL double draw(Random& random) const;
  static double variance() { return 1; }

 private:
  double probability_below_mode() const { return 1 / (1 + skew_ * skew_); }

  double shape_;  // The reciprocal of the exponent.
  double skew_;
  double width_;
  double mean_ = 0;  // Of the skewed variable before standardization, as is `sd_`.
  double sd_ = 1;
};

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/likelihood/densities.ipp>
#endif
