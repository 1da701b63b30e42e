#pragma once

#include <concepts>

#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// The moment estimates of Adam (Kingma and Ba 2015). The caller supplies the bias correction and
/// the learning rate.
template <std::floating_point Real>
class Adam {
 public:
  explicit Adam(Index size) {
    first_moments_.setZero(size);
    second_moments_.setZero(size);
  }

  /// Updates the moving averages of the gradient and of its square, in which the new values get
  /// the given weights. Then replaces `gradient` by Adam's direction.
  void precondition(Real* gradient, Real first_weight, Real second_weight) {
    Eigen::Map<Eigen::ArrayX<Real>> values{gradient, first_moments_.size()};
    first_moments_ += first_weight * (values - first_moments_);
    second_moments_ += second_weight * (values * values + squared_epsilon - second_moments_);
    values = first_moments_ * second_moments_.rsqrt();
  }

 private:
  static constexpr auto squared_epsilon = static_cast<Real>(1e-12);

  Eigen::ArrayX<Real> first_moments_;
  Eigen::ArrayX<Real> second_moments_;
};

}  // namespace artesian::detail
