#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include <artesian/core/boost_distribution.hpp>
#include <artesian/core/distributions.hpp>

namespace artesian {

/// Another distribution, truncated to an interval: `Truncated{Normal{0, 1}, 0, infinity}`.
template <class D>
struct Truncated {
  D distribution;            ///< The distribution before truncation.
  double lower = -infinity;  ///< In the parameter's own units.
  double upper = infinity;   ///< In the parameter's own units.
};

/// Deduces `Truncated{distribution, lower, upper}`, where the bounds are optional.
template <class D, class... Bounds>
Truncated(D, Bounds...) -> Truncated<D>;

namespace detail {

template <class D>
concept IsLogarithmic = D::logarithmic;
template <class D>
concept IsFlat = D::flat;

}  // namespace detail

/// Any distribution of one parameter, or a fixed value.
///
/// Samplers use a *coordinate*: the value itself, or its logarithm for a prior that spans orders
/// of magnitude. Models and results use values only.
class Prior {
 public:
  /// A value that is not inferred.
  Prior(Fixed fixed) : support_{fixed.value, fixed.value} {}

  /// Wraps a built-in or user-defined distribution.
  template <Distribution D>
  Prior(D distribution)
      : distribution_{std::make_shared<DistributionAdapter<D>>(distribution)},
        support_{distribution.support()},
        logarithmic_{detail::IsLogarithmic<D>},
        flat_{detail::IsFlat<D>},
        gaussian_{std::same_as<D, Normal> || std::same_as<D, LogNormal>} {}

  /// Wraps a distribution of Boost.Math.
  template <BoostDistribution D>
  Prior(D distribution) : Prior{detail::BoostAdapter<D>{std::move(distribution)}} {}

  /// Wraps a truncated distribution, and normalizes its density.
  template <class D>
  Prior(const Truncated<D>& truncated) : Prior{truncated.distribution} {
    truncate({truncated.lower, truncated.upper});
  }

  /// Throws if the arguments are invalid. `Parameters` calls it, and adds the parameter's name.
  ARTESIAN_DECL void check() const;

  /// Whether it is a `Fixed` value.
  bool fixed() const { return distribution_ == nullptr; }

  /// Whether the coordinate is the natural logarithm of the value.
  bool logarithmic() const { return logarithmic_; }

  /// Whether the coordinate is uniformly distributed.
  bool flat() const { return flat_; }

  /// Whether the coordinate is normally distributed.
  bool gaussian() const { return gaussian_ && !truncation_; }

  /// The range of the values, after any truncation.
  Interval support() const { return support_; }

  /// The log density of a value; minus infinity outside the support. Zero at a fixed value.
  double log_density(double value) const {
    if (!(value >= support_.lower && value <= support_.upper)) return -infinity;
    if (fixed()) return 0;
    return distribution_->log_density(value) - (truncation_ ? std::log(mass()) : 0);
  }

  /// The cumulative probability at `value`.
  double cdf(double value) const {
    if (value >= support_.upper) return 1;
    return value <= support_.lower ? 0 : (distribution_->cdf(value) - cdf_range_.lower) / mass();
  }

  /// The inverse of `cdf`, for `p` from 0 to 1.
  double quantile(double p) const {
    if (fixed()) return support_.lower;
    // Below 1, `p` must not round up to the infinite end of a truncated distribution.
    const double probability = std::min(cdf_range_.lower + p * mass(), p < 1 ? 1 - 0x1p-53 : 1);
    return clamp_to_support(distribution_->quantile(probability));
  }

  /// Converts a value to the sampler's coordinate.
  double coordinate(double value) const { return logarithmic_ ? std::log(value) : value; }

  /// Converts a coordinate to a value, clamped to the support.
  double value(double coordinate) const {
    return clamp_to_support(logarithmic_ ? std::exp(coordinate) : coordinate);
  }

  /// The log density of the coordinate, Jacobian included.
  double log_density_of_coordinate(double coordinate) const {
    return log_density(value(coordinate)) + (logarithmic_ ? coordinate : 0);
  }

 private:
  struct AnyDistribution {
    virtual ~AnyDistribution() = default;
    virtual void check() const = 0;
    virtual Interval support() const = 0;
    virtual double log_density(double x) const = 0;
    virtual double cdf(double x) const = 0;
    virtual double quantile(double p) const = 0;
  };

  template <Distribution D>
  struct DistributionAdapter final : AnyDistribution {
    explicit DistributionAdapter(D wrapped) : distribution{std::move(wrapped)} {}
    void check() const override {
      if constexpr (requires { distribution.check(); }) distribution.check();
    }
    Interval support() const override { return distribution.support(); }
    double log_density(double x) const override { return distribution.log_density(x); }
    double cdf(double x) const override { return distribution.cdf(x); }
    double quantile(double p) const override { return distribution.quantile(p); }
    D distribution;
  };

  ARTESIAN_DECL void truncate(Interval range);

  double mass() const { return cdf_range_.upper - cdf_range_.lower; }

  // A model must not receive a value that rounding has moved outside the support.
  double clamp_to_support(double value) const {
    return std::clamp(value, support_.lower, support_.upper);
  }

  std::shared_ptr<const AnyDistribution> distribution_;
  Interval support_;
  bool logarithmic_ = false;
  bool flat_ = false;
  bool gaussian_ = false;
  std::optional<Interval> truncation_;
  Interval cdf_range_{0, 1};  // The untruncated cdf at the ends of the support.
};

namespace detail {

/// The coordinate whose cumulative probability is that of the standard normal variate `score`.
inline double from_normal_score(const Prior& prior, double score) {
  return prior.coordinate(prior.quantile(std::clamp(normal_cdf(score), 1e-300, 1 - 1e-16)));
}

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/core/prior.ipp>
#endif
