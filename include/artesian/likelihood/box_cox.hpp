#pragma once

#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/likelihood/gaussian.hpp>

namespace artesian {

/// The prior of the power, and the offset, of a `BoxCox` likelihood.
struct BoxCoxOptions {
  Prior power = Fixed{0.2};  ///< λ, from 0 for the logarithm to 1 for no change.
  /// Added to the values first, so that zeros can be transformed. By default 1 % of the group's
  /// mean fitted value.
  std::optional<double> offset = {};
};

namespace detail {

/// The Box-Cox transform of each fitted group.
class BoxCoxTransforms {
 public:
  ARTESIAN_DECL BoxCoxTransforms(const BoxCoxOptions& options, Binding& binding);

  std::optional<Transform> get_transform(const Vector& values, Index group_index) const {
    const std::optional<Group>& group = at(groups_, group_index);
    if (!group) return std::nullopt;
    Transform result = group->transform;
    result.power = values[group->power_index];
    return result;
  }

 private:
  struct Group {
    Transform transform;
    Index power_index;
  };

  std::vector<std::optional<Group>> groups_;
};

}  // namespace detail

/// Applies another likelihood, and any GP, to Box-Cox transforms of the observed and the simulated
/// values, and adds the Jacobian. The transform keeps the data's units: see `Transform`.
template <Likelihood L = GaussianLikelihood>
class BoxCox {
  using Inner = detail::NoiseOf<L>;
  static_assert(!TransformedNoise<Inner>,
                "BoxCox cannot go around another transform or around GroupLikelihoods; put it "
                "around the likelihood of each group that needs it.");

 public:
  /// The noise that `bind` returns: that of the inner likelihood, as a `TransformedNoise`.
  class Bound : public Inner {
   public:
    /// For `BoxCox::bind`.
    Bound(Inner inner, detail::BoxCoxTransforms transforms)
        : Inner{std::move(inner)}, transforms_{std::move(transforms)} {}

    /// The transform of `group`, given the values of all parameters.
    std::optional<Transform> transform(const Vector& values, Index group) const {
      return transforms_.get_transform(values, group);
    }

   private:
    detail::BoxCoxTransforms transforms_;
  };

  /// Uses the default options and a default-constructed inner likelihood.
  BoxCox() = default;

  /// Uses a default-constructed inner likelihood.
  explicit BoxCox(BoxCoxOptions options) : options_{std::move(options)} {}

  // A template, so that g++ does not try braced options as a likelihood.
  /// Applies `inner` to the transformed values.
  template <std::same_as<L> Argument>
  explicit BoxCox(Argument inner, BoxCoxOptions options = {})
      : inner_{std::move(inner)}, options_{std::move(options)} {}

  /// Adds `power` and the inner likelihood's hyperparameters, and returns the noise.
  Bound bind(Binding& binding) const {
    // `power` precedes the inner likelihood's hyperparameters.
    detail::BoxCoxTransforms transforms{options_, binding};
    return {inner_.bind(binding), std::move(transforms)};
  }

 private:
  L inner_;
  BoxCoxOptions options_;
};

/// Deduces the inner likelihood's type.
template <Likelihood L>
BoxCox(L, BoxCoxOptions = {}) -> BoxCox<L>;

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/likelihood/box_cox.ipp>
#endif
