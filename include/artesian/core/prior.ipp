#pragma once

#include <artesian/core/prior.hpp>

namespace artesian {

void Prior::truncate(Interval range) {
  // A `Conditional` makes a prior for each evaluation, when the environment is already set.
  std::optional<detail::FloatingPointGuard> guard;
  if (!detail::is_default_floating_point_mode()) guard.emplace();
  truncation_ = range;
  support_ = {std::max(support_.lower, range.lower), std::min(support_.upper, range.upper)};
  if (!(support_.lower < support_.upper)) return;
  try {
    distribution_->check();
  } catch (const Error&) {
    return;  // `check` throws it again, where the parameter's name is known.
  }
  const Interval untruncated = distribution_->support();
  cdf_range_ = {support_.lower > untruncated.lower ? distribution_->cdf(support_.lower) : 0,
                support_.upper < untruncated.upper ? distribution_->cdf(support_.upper) : 1};
}

void Prior::check() const {
  // A smaller difference of two cdf values has lost most of its digits to cancellation.
  constexpr double min_relative_mass = 1e-9;
  if (fixed()) return detail::check_finite("the fixed value", support_.lower);
  distribution_->check();
  if (!truncation_) return;
  detail::check_bounds_order(truncation_->lower, truncation_->upper);
  if (!(support_.lower < support_.upper && mass() > min_relative_mass * cdf_range_.upper)) {
    detail::fail("the distribution has almost no probability between ", truncation_->lower, " and ",
                 truncation_->upper);
  }
}

}  // namespace artesian
