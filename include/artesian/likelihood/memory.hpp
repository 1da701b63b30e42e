#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include <artesian/core/concepts/likelihood.hpp>

namespace artesian {

/// Autoregression of the scaled residuals.
struct Memory {
  std::string time = "time";              ///< The column of times.
  int order = 1;                          ///< 1 or 2.
  std::optional<double> step = {};        ///< By default the median step between fitted rows.
  std::optional<Prior> correlation = {};  ///< Over one step. By default `Uniform{0, 1}`.
  /// For order 2: the partial correlation over two steps. By default `Uniform{-1, 1}`.
  std::optional<Prior> partial = {};
};

namespace detail {

/// Predicts the next scaled residual of a series from the earlier ones.
class AutoregressiveFilter {
 public:
  /// The conditional mean and sd of the next residual. The stationary sd is 1.
  struct Prediction {
    double mean = 0;
    double sd = 1;
  };

  static bool is_one_step(double step_count) { return std::abs(step_count - 1) < 1e-6; }

  AutoregressiveFilter(double step, double correlation, std::optional<double> partial)
      : inverse_step_{1 / step},
        correlation_{correlation},
        partial_{partial},
        first_order_sd_{std::sqrt(1 - correlation * correlation)},
        second_order_sd_{first_order_sd_ * std::sqrt(1 - std::pow(partial.value_or(0), 2))} {}

  /// Advances to a later time. Order 1 is exact over any gap; order 2 restarts after one.
  Prediction advance(double time) {
    const double step_count = (time - std::exchange(time_, time)) * inverse_step_;
    const bool is_regular = is_one_step(step_count);
    const bool has_two_lags = std::exchange(was_regular_, is_regular) && is_regular;
    if (has_two_lags && partial_)
      return {correlation_ * (1 - *partial_) * lag_one_ + *partial_ * lag_two_, second_order_sd_};
    if (is_regular) return {correlation_ * lag_one_, first_order_sd_};
    if (partial_ || step_count == infinity) return {};
    const double decay = std::pow(correlation_, step_count);
    return {decay * lag_one_, std::sqrt(1 - decay * decay)};
  }

  void observe(double residual) { lag_two_ = std::exchange(lag_one_, residual); }

 private:
  double inverse_step_;
  double correlation_;
  std::optional<double> partial_;
  double first_order_sd_;
  double second_order_sd_;
  double time_ = -infinity;
  bool was_regular_ = false;
  double lag_one_ = 0;
  double lag_two_ = 0;
};

/// The autoregression of one group, with the indices of its hyperparameters.
class BoundMemory {
 public:
  ARTESIAN_DECL BoundMemory(const Memory& memory, Binding& binding, Index group);

  const std::string& time_column() const { return time_column_; }

  AutoregressiveFilter make_filter(const Vector& values) const {
    return {step_, values[correlation_index_],
            partial_index_ ? std::optional{values[*partial_index_]} : std::nullopt};
  }

 private:
  std::string time_column_;
  double step_ = 1;
  Index correlation_index_ = 0;
  std::optional<Index> partial_index_;
};

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/likelihood/memory.ipp>
#endif
