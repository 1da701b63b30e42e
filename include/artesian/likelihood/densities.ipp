#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/distributions/students_t.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/student_t_distribution.hpp>

#include <artesian/likelihood/densities.hpp>

namespace artesian::detail {

using DoublePolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

Eigen::ArrayXd NormalDensity::log_density(const Eigen::ArrayXd& z) {
  return -0.5 * (z.square() + log_two_pi);
}

Eigen::ArrayXd LaplaceDensity::log_density(const Eigen::ArrayXd& z) {
  return std::log(rate / 2) - rate * z.abs();
}

StudentDensity::Factory StudentDensity::bind(const Options& options, Binding& binding,
                                             Index group) {
  check_option(options.degrees.support().lower > 2, "the minimum number of degrees of freedom",
               options.degrees.support().lower, "above 2; truncate the prior");
  return {binding.add_hyperparameter(group, "degrees", options.degrees)};
}

Eigen::ArrayXd StudentDensity::log_density(const Eigen::ArrayXd& z) const {
  const double ratio = boost::math::tgamma_delta_ratio(degrees / 2, 0.5, DoublePolicy{});
  return -std::log(ratio * std::sqrt(degrees * std::numbers::pi)) -
         (degrees + 1) / 2 * (1 + z.square() * (1 / degrees)).log();
}

double StudentDensity::cdf(double z) const {
  return boost::math::cdf(boost::math::students_t_distribution<double, DoublePolicy>{degrees}, z);
}

double StudentDensity::draw(Random& random) const {
  return boost::random::student_t_distribution<double>{degrees}(random);
}

SkewPowerDensity::SkewPowerDensity(double kurtosis, double skew)
    : shape_{std::max((1 + kurtosis) / 2, 1e-6)},
      skew_{skew},
      width_{std::sqrt(std::tgamma(shape_) / std::tgamma(3 * shape_))} {
  const double mean_magnitude = width_ * std::tgamma(2 * shape_) / std::tgamma(shape_);
  mean_ = mean_magnitude * (skew - 1 / skew);
  sd_ = std::sqrt(skew * skew + 1 / (skew * skew) - 1 - mean_ * mean_);
}

SkewPowerDensity::Factory SkewPowerDensity::bind(const Options& options, Binding& binding,
                                                 Index group) {
  const Index kurtosis_index = binding.add_within(group, "kurtosis", options.kurtosis, {-1, 1});
  return {kurtosis_index, binding.add_scale(group, "skew", options.skew)};
}

Eigen::ArrayXd SkewPowerDensity::log_density(const Eigen::ArrayXd& z) const {
  const auto u = (mean_ + sd_ * z) * (1 / width_);
  const double mode_density = sd_ / ((skew_ + 1 / skew_) * width_ * std::tgamma(1 + shape_));
  return std::log(mode_density) -
         ((u * (1 / skew_)).max(-u * skew_).max(1e-300).log() / shape_).exp();
}

double SkewPowerDensity::cdf(double z) const {
  const double u = (mean_ + sd_ * z) / width_;
  const double power = std::min(std::pow(std::max(u / skew_, -u * skew_), 1 / shape_), 1e3);
  const double tail = boost::math::gamma_q(shape_, power, DoublePolicy{});
  return u < 0 ? probability_below_mode() * tail : 1 - (1 - probability_below_mode()) * tail;
}

// A uniform variate times a power of a gamma variate, which does not underflow for small shapes.
double SkewPowerDensity::draw(Random& random) const {
  const double gamma = boost::random::gamma_distribution<double>{1 + shape_}(random);
  const double magnitude = width_ * random.uniform() * std::pow(gamma, shape_);
  const bool is_below_mode = random.uniform() < probability_below_mode();
  return ((is_below_mode ? -magnitude / skew_ : magnitude * skew_) - mean_) / sd_;
}

}  // namespace artesian::detail
