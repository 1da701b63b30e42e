#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/conditional.hpp>
#include <artesian/numerics/statistics/log_sum_exp.hpp>

namespace artesian::detail {

/// An equally weighted mixture of priors.
template <bool Logarithmic>
struct MixturePrior {
  static constexpr bool logarithmic = Logarithmic;

  std::vector<Prior> components;

  /// An end at which the components differ is open, since other components may reach further.
  Interval support() const {
    Interval range = components.front().support();
    for (const Prior& component : components) {
      if (component.support().lower != range.lower) range.lower = logarithmic ? 0 : -infinity;
      if (component.support().upper != range.upper) range.upper = infinity;
    }
    return range;
  }

  double log_density(double x) const {
    std::vector<double> terms;
    terms.reserve(components.size());
    for (const Prior& component : components) terms.push_back(component.log_density(x));
    return log_sum_exp(terms) - std::log(terms.size());
  }

  double cdf(double x) const {
    double sum = 0;
    for (const Prior& component : components) sum += component.cdf(x);
    return sum / static_cast<double>(components.size());
  }

  /// By bisection of the coordinate, between the components' quantiles.
  double quantile(double p) const {
    constexpr int bisection_count = 50;
    const Prior& first = components.front();
    double lower = infinity;
    double upper = -infinity;
    for (const Prior& component : components) {
      const double x = first.coordinate(component.quantile(p));
      lower = std::min(lower, x);
      upper = std::max(upper, x);
    }
    const auto to_value = [](double x) { return logarithmic ? std::exp(x) : x; };
    if (logarithmic) lower = std::max(lower, -700.0);  // A quantile may have underflowed.
    if (!std::isfinite(upper - lower)) return to_value(p < 0.5 ? lower : upper);
    for (int i = 0; i < bisection_count; ++i) {
      const double middle = std::midpoint(lower, upper);
      (cdf(to_value(middle)) < p ? lower : upper) = middle;
    }
    return to_value(upper);
  }
};

/// A coordinate with a `Conditional` prior.
struct ConditionalAxis {
  /// The parents are drawn this often to approximate the marginal prior.
  static constexpr Index draw_count = 128;

  Index axis = 0;
  std::vector<Index> parent_indices = {};  ///< In the values.
  Conditional conditional;
  std::vector<double> draws = {};  ///< Of its value, for the marginal priors of its own children.

  /// Empty if the distribution's arguments are invalid, which gives the parents zero density.
  std::optional<Prior> try_make_prior(std::span<const double> given) const {
    try {
      Prior prior = conditional.make_prior(given);
      prior.check();
      return prior;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// Sets `draws`, and returns the marginal prior. `parent_draws` has a column for each draw.
  Prior make_marginal(const Matrix& parent_draws, std::span<const double> probabilities) {
    std::vector<Prior> components;
    for (Index k = 0; k < draw_count; ++k) {
      const Prior& prior =
          components.emplace_back(conditional.make_prior(as_span(parent_draws.col(k))));
      prior.check();
      if (prior.fixed()) fail("a Conditional must return a distribution, and not Fixed");
      if (prior.logarithmic() != components.front().logarithmic())
        fail("a Conditional must return one type of distribution");
      draws.push_back(prior.quantile(at(probabilities, k)));
    }
    if (components.front().logarithmic()) return MixturePrior<true>{std::move(components)};
    return MixturePrior<false>{std::move(components)};
  }
};

}  // namespace artesian::detail
