#pragma once

#include <cmath>
#include <optional>
#include <variant>

#include <artesian/core/concepts/likelihood.hpp>

namespace artesian {

/// Whether the noise of a group is only its rows' standard deviations, or has an inferred nugget.
enum class NoiseLevel {
  automatic,  ///< `known` if every fitted row has a positive sd and there is no GP, else
              ///< `inferred`.
  known,      ///< Only the rows' standard deviations.
  inferred,   ///< Those, if any, and a nugget with an exponential prior whose mean is the sd of
              ///< the fitted values.
};

/// A noise level, or the prior of the nugget.
using Nugget = std::variant<NoiseLevel, Prior>;

namespace detail {

/// The scale of one group's noise: its square is sd² + (nugget + growth × |simulated|)².
class NoiseScale {
 public:
  /// For a group without a fitted row, which has only its rows' sds.
  NoiseScale() = default;

  ARTESIAN_DECL NoiseScale(Binding& binding, Index group, const Nugget& nugget,
                           const std::optional<Prior>& growth = {});

  NoiseVariance compute_variance(const Vector& values, const Reading& row, double output) const {
    double nugget = nugget_index_ ? values[*nugget_index_] : 0;
    if (growth_index_) nugget += values[*growth_index_] * std::abs(output);
    return {std::isnan(row.sd) ? mean_variance_ : row.sd * row.sd, nugget * nugget};
  }

  /// Whether the variance depends on neither the parameters nor the output.
  bool is_constant() const { return !nugget_index_ && !growth_index_; }

 private:
  double mean_variance_ = 0;  // For rows without an sd: the mean of the fitted rows with one.
  std::optional<Index> nugget_index_;
  std::optional<Index> growth_index_;
};

/// The default prior of `growth`, which is a relative error.
inline constexpr Exponential default_growth_prior{0.3};

}  // namespace detail
}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/likelihood/noise_scale.ipp>
#endif
