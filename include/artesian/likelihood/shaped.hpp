#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/likelihood/densities.hpp>
#include <artesian/likelihood/memory.hpp>
#include <artesian/likelihood/noise_scale.hpp>
#include <artesian/numerics/statistics/sum_of_logs.hpp>

namespace artesian {

/// The noise's scale is √(sd² + (nugget + growth × |simulated|)²). Unset options take the
/// defaults of the likelihood's type.
struct NoiseOptions {
  Nugget nugget = NoiseLevel::automatic;  ///< The constant term of the scale.
  std::optional<Prior> growth = {};  ///< The increase of the scale per unit of the simulated value.
  std::optional<Memory> memory = {};  ///< The autoregression of the scaled residuals.
};

namespace detail {

template <NoiseDensity D>
class ShapedNoise {
 public:
  ShapedNoise(const NoiseOptions& options, const typename D::Options& shape, Binding& binding)
      : groups_(binding.observations().groups().size()) {
    for (const Index group_index : binding.fitted_groups()) {
      Group& group = at(groups_, group_index);
      group.scale = {binding, group_index, options.nugget, options.growth};
      if (options.memory) group.memory.emplace(*options.memory, binding, group_index);
      group.make_density = D::bind(shape, binding, group_index);
    }
  }

  std::string time_column(Index group) const {
    const std::optional<BoundMemory>& memory = at(groups_, group).memory;
    return memory ? memory->time_column() : "";
  }

  NoiseVariance variance(const Vector& values, const Reading& row, double output) const {
    const Group& group = at(groups_, row.group);
    const NoiseVariance unscaled = group.scale.compute_variance(values, row, output);
    double factor = 1;
    if constexpr (requires { D::variance(); }) {
      factor = D::variance();
    } else if (group.make_density) {
      factor = group.make_density(values).variance();
    }
    return {factor * unscaled.measurement, factor * unscaled.unresolvable};
  }

  double log_density(const Vector& values, std::span<const Reading> rows,
                     std::span<const double> outputs) const {
    double sum = 0;
    for_each_group_range(rows, [&](Index group, auto slice) {
      const auto [z, scales] = compute_innovations(values, slice(rows), slice(outputs));
      sum += at(groups_, group).make_density(values).log_density(z).sum() - sum_of_logs(scales);
    });
    return sum;
  }

  void score_rows(const Vector& values, std::span<const Reading> rows,
                  std::span<const double> outputs, std::span<RowScore> result) const {
    for_each_group_range(rows, [&](Index group, auto slice) {
      const auto [z, scales] = compute_innovations(values, slice(rows), slice(outputs));
      const D density = at(groups_, group).make_density(values);
      const Eigen::ArrayXd terms = density.log_density(z) - scales.log();
      for (Index i = 0; i < terms.size(); ++i) at(slice(result), i) = {terms[i], density.cdf(z[i])};
    });
  }

  void add_noise(const Vector& values, std::span<const Reading> rows, std::span<double> outputs,
                 Random& random) const {
    for_each_group_range(rows, [&](Index group_index, auto slice) {
      const Group& group = at(groups_, group_index);
      const auto density =
          group.make_density ? std::optional{group.make_density(values)} : std::nullopt;
      auto filter = group.memory ? std::optional{group.memory->make_filter(values)} : std::nullopt;
      for (Index i = 0; double& output : slice(outputs)) {
        const Reading& row = at(slice(rows), i++);
        double residual = density ? density->draw(random) : random.normal();
        if (filter) {
          const auto [mean, sd] = filter->advance(row.time);
          filter->observe(residual = mean + sd * residual);
        }
        output += std::sqrt(group.compute_squared_scale(values, row, output)) * residual;
      }
    });
  }

 private:
  // A group without a fitted row has no density, and Gaussian noise of its rows' sds.
  struct Group {
    NoiseScale scale;
    std::optional<BoundMemory> memory;
    std::function<D(const Vector&)> make_density;

    double compute_squared_scale(const Vector& values, const Reading& row, double output) const {
      const NoiseVariance components = scale.compute_variance(values, row, output);
      return components.measurement + components.unresolvable;
    }
  };

  // The standardized innovations of one group's rows, and their scales. Residuals are scaled before
  // they are filtered, or the errors of high flows would propagate to low flows (Evin et al. 2013).
  std::pair<Eigen::ArrayXd, Eigen::ArrayXd> compute_innovations(
      const Vector& values, std::span<const Reading> rows, std::span<const double> outputs) const {
    const Group& group = at(groups_, rows.front().group);
    Eigen::ArrayXd z(std::ssize(rows));
    Eigen::ArrayXd scales(std::ssize(rows));
    for (Index i = 0; i < z.size(); ++i) {
      z[i] = at(rows, i).value - at(outputs, i);
      scales[i] = group.compute_squared_scale(values, at(rows, i), at(outputs, i));
    }
    scales = scales.sqrt();
    z /= scales;
    if (!group.memory) return {std::move(z), std::move(scales)};
    AutoregressiveFilter filter = group.memory->make_filter(values);
    for (Index i = 0; i < z.size(); ++i) {
      const auto [mean, sd] = filter.advance(at(rows, i).time);
      filter.observe(z[i]);
      z[i] = (z[i] - mean) / sd;
      scales[i] *= sd;
    }
    return {std::move(z), std::move(scales)};
  }

  std::vector<Group> groups_;
};

}  // namespace detail

/// Noise of any density, which may be heteroscedastic and autocorrelated. `HasMemory` and
/// `HasGrowth` say whether `NoiseOptions::memory` and `NoiseOptions::growth` are set by default.
template <NoiseDensity D, bool HasMemory = false, bool HasGrowth = false>
class ShapedLikelihood {
 public:
  /// Uses the default priors.
  ShapedLikelihood() : ShapedLikelihood{NoiseOptions{}} {}

  /// `shape` holds the priors of the density's shape, such as `StudentTOptions`.
  explicit ShapedLikelihood(NoiseOptions options, typename D::Options shape = {})
      : options_{std::move(options)}, shape_{std::move(shape)} {
    if (HasMemory && !options_.memory) options_.memory = Memory{};
    if (HasGrowth && !options_.growth) options_.growth = detail::default_growth_prior;
  }

  /// Adds each group's hyperparameters, and returns the noise.
  detail::ShapedNoise<D> bind(Binding& binding) const { return {options_, shape_, binding}; }

 private:
  NoiseOptions options_;
  typename D::Options shape_;
};

/// Heavy tails, for data with outliers. The noise's sd is its scale times √(ν / (ν − 2)).
using StudentT = ShapedLikelihood<detail::StudentDensity>;

/// Exponential tails: the likelihood of least absolute errors.
using Laplace = ShapedLikelihood<detail::LaplaceDensity>;

/// Autocorrelated Gaussian noise, which allows gaps and uneven steps; see `Memory`.
using Autoregressive = ShapedLikelihood<detail::NormalDensity, true>;

/// Heteroscedastic, autocorrelated noise with skew and kurtosis: Schoups and Vrugt (2010), as
/// corrected by Vrugt et al. (2022).
using GeneralizedLikelihood = ShapedLikelihood<detail::SkewPowerDensity, true, true>;

}  // namespace artesian
