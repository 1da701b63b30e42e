#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <artesian/likelihood/noise_scale.hpp>

namespace artesian {
namespace detail {

struct IndependentGaussian {
  std::vector<NoiseScale> groups;

  explicit IndependentGaussian(const Binding& binding)
      : groups(binding.observations().groups().size()) {}

  NoiseVariance variance(const Vector& values, const Reading& row, double output) const {
    return at(groups, row.group).compute_variance(values, row, output);
  }

  bool has_constant_variances() const {
    return std::ranges::all_of(groups, &NoiseScale::is_constant);
  }
};

}  // namespace detail

/// A group's noise level, or the prior of its nugget.
struct GroupNoise {
  std::string group;  ///< The name of the observation group.
  Nugget nugget;      ///< Its noise level, or the prior of its nugget.
};

/// Independent Gaussian noise with variance sd² + nugget². The default likelihood.
///
/// `GaussianLikelihood{{"head", Exponential{10}}, {"gain", NoiseLevel::known}}` sets some groups;
/// `GaussianLikelihood{NoiseLevel::inferred}` sets all.
class GaussianLikelihood {
 public:
  /// Uses `NoiseLevel::automatic` for all groups.
  GaussianLikelihood() = default;

  /// Sets the named groups. The others have `NoiseLevel::automatic`.
  GaussianLikelihood(std::initializer_list<GroupNoise> groups) : groups_{groups} {}

  /// Sets the noise level of all groups.
  explicit GaussianLikelihood(NoiseLevel level) : default_nugget_{level} {}

  /// Gives each group a nugget with this prior.
  explicit GaussianLikelihood(Prior nugget) : default_nugget_{std::move(nugget)} {}

  /// Adds the nuggets as hyperparameters, and returns the noise.
  ARTESIAN_DECL detail::IndependentGaussian bind(Binding& binding) const;

 private:
  std::vector<GroupNoise> groups_;
  Nugget default_nugget_ = NoiseLevel::automatic;
};

/// The priors of `HeteroscedasticGaussian`, which apply to each group.
struct HeteroscedasticOptions {
  Nugget nugget = NoiseLevel::automatic;  ///< The constant term of the noise's sd.
  /// The increase of that sd per unit of the simulated value. By default `Exponential{0.3}`.
  Prior growth = detail::default_growth_prior;
};

/// Independent Gaussian noise with variance sd² + (nugget + growth × |simulated|)².
class HeteroscedasticGaussian {
 public:
  /// Uses the default priors.
  HeteroscedasticGaussian() = default;

  /// Stores `options`; `bind` checks them.
  explicit HeteroscedasticGaussian(HeteroscedasticOptions options) : options_{std::move(options)} {}

  /// Adds each group's nugget and growth as hyperparameters, and returns the noise.
  ARTESIAN_DECL detail::IndependentGaussian bind(Binding& binding) const;

 private:
  HeteroscedasticOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/likelihood/gaussian.ipp>
#endif
