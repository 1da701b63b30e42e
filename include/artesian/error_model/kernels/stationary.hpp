#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/error_model/kernels/kernel.hpp>

namespace artesian {

/// The inputs and the priors of a `Stationary` kernel.
struct KernelOptions {
  Inputs inputs = {};            ///< By default those of the `GpError`.
  bool per_input = false;        ///< One length scale for each input, rather than one for all.
  std::optional<Prior> sd = {};  ///< By default exponential, with the data's sd as its mean.
  /// The length scale, in units of each input's scale. By default `LogNormal{ln 0.3, 1.5}`.
  std::optional<Prior> length = {};
  std::string name = {};  ///< The prefix of the hyperparameters' names.
};

/// A correlation as a function of squared distance in length scales. Beyond `reach`, which may be
/// infinite, it is below 1e-22 and taken as zero.
template <class S>
concept Shape = requires(const S& shape, const PanelColumn& squared_distance) {
  { shape(squared_distance) } -> std::convertible_to<PanelColumn>;
  { S::reach } -> std::convertible_to<double>;
  { S::name } -> std::convertible_to<std::string>;
};

namespace detail {

/// The inputs of a stationary kernel, and the indices of its hyperparameters in the values.
struct StationaryParameters {
  struct Axis {
    Index input_index;
    Index length_index;
    double scale;
  };

  Index sd_index = 0;
  std::vector<Axis> axes = {};
};

ARTESIAN_DECL StationaryParameters bind_stationary(const KernelOptions& options,
                                                   const std::string& default_name,
                                                   KernelBinding& binding);

}  // namespace detail

/// The kernel sd² × shape(r²), where r is the distance in length scales.
template <Shape S>
class Stationary {
 public:
  /// Uses the default options.
  Stationary() = default;

  /// `shape` is needed only for a user-defined shape that has data members.
  explicit Stationary(KernelOptions options, S shape = {})
      : options_{std::move(options)}, shape_{std::move(shape)} {}

  /// Adds the sd and the length scales as hyperparameters, and returns the covariance function.
  Covariance bind(KernelBinding& binding) const {
    return Bound{shape_, detail::bind_stationary(options_, S::name, binding)};
  }

 private:
  struct Bound {
    S shape;
    detail::StationaryParameters parameters;

    void operator()(const Vector& values, const Panel& a, const Points& b, PanelView out) const {
      out.setZero();
      for (const auto& axis : parameters.axes) {
        const double inverse_length = 1 / (axis.scale * values[axis.length_index]);
        const PanelColumn coordinates = a.col(axis.input_index);
        for (Index j = 0; j < b.cols(); ++j)
          out.col(j) += ((coordinates - b(axis.input_index, j)) * inverse_length).square();
      }
      const double variance = values[parameters.sd_index] * values[parameters.sd_index];
      for (Index j = 0; j < b.cols(); ++j) {
        // The cap also keeps subnormal numbers, which are slow, out of the matrix.
        const PanelColumn squared_distance = out.col(j).min(S::reach);
        if (squared_distance.minCoeff() == S::reach) {
          out.col(j).setZero();
        } else {
          out.col(j) = variance * shape(squared_distance);
        }
      }
    }
  };

  KernelOptions options_;
  S shape_;
};

/// The correlation functions of the built-in stationary kernels; see `Shape`.
namespace shape {

/// exp(−r²), with no factor ½, as in Xu et al. (2017), equation 2.
struct SquaredExponential {
  static constexpr const char* name = "se";  ///< The default prefix of the hyperparameters' names.
  static constexpr double reach = 52;  ///< The r² beyond which the correlation is taken as zero.

  /// The correlation at each r².
  PanelColumn operator()(const PanelColumn& squared_distance) const {
    return (-squared_distance).exp();
  }
};

/// The Matérn family with ν = TwiceNu / 2: Rasmussen and Williams (2006), section 4.2.
template <int TwiceNu>
  requires(TwiceNu == 1 || TwiceNu == 3 || TwiceNu == 5)
struct Matern {
  /// For ν = 1/2, 3/2 and 5/2.
  static constexpr std::array names{"matern12", "matern32", "matern52"};
  /// The default prefix of the hyperparameters' names.
  static constexpr const char* name = names[TwiceNu / 2];
  /// The r² beyond which the correlation is taken as zero.
  static constexpr double reach = 3600.0 / TwiceNu;

  /// The correlation at each r².
  PanelColumn operator()(const PanelColumn& squared_distance) const {
    const PanelColumn s = (double{TwiceNu} * squared_distance).sqrt();
    if constexpr (TwiceNu == 1) return (-s).exp();
    if constexpr (TwiceNu == 3) return (1 + s) * (-s).exp();
    if constexpr (TwiceNu == 5) return (1 + s * (1 + s * (1.0 / 3))) * (-s).exp();
  }
};

}  // namespace shape

/// The kernel sd² exp(−r²), for very smooth errors.
using SquaredExponential = Stationary<shape::SquaredExponential>;

/// The Matérn kernel with ν = 1/2, for rough errors; in time, an AR(1) process.
using Matern12 = Stationary<shape::Matern<1>>;

/// The Matérn kernel with ν = 3/2, for errors that are once differentiable.
using Matern32 = Stationary<shape::Matern<3>>;

/// The Matérn kernel with ν = 5/2, for errors that are twice differentiable.
using Matern52 = Stationary<shape::Matern<5>>;

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/error_model/kernels/stationary.ipp>
#endif
