#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <artesian/core/concepts/binding.hpp>
#include <artesian/core/covariance.hpp>
#include <artesian/core/transform.hpp>
#include <artesian/support/random.hpp>

// The contract of likelihoods. See docs/likelihoods.md.

namespace artesian {

/// One row of an observation table, as passed to a likelihood. Missing numbers are NaN.
struct Reading {
  double value = not_a_number;  ///< The observed value.
  double sd = not_a_number;     ///< The standard deviation of the measurement.
  Index group = 0;              ///< The index in the fitted table.
  double time = not_a_number;   ///< Only for noise that names a time column.
  /// The row's table. For a coarse level, a validation or a scenario, that is not the table of
  /// `bind`.
  const Observations* table = nullptr;
  Index index = 0;  ///< The row's index in `table`.

  /// The row's name.
  const std::string& name() const { return table->name(index); }

  /// The row's entry in a numeric column. Throws if `column` is unknown.
  double covariate(std::string_view column) const {
    return detail::at(table->covariate(column), index);
  }

  /// The row's entry in a text column. Throws if `column` is unknown.
  const std::string& label(std::string_view column) const {
    return detail::at(table->label(column), index);
  }
};

/// The predictive distribution of one row, evaluated at its observed value.
struct RowScore {
  double log_density = not_a_number;  ///< The natural logarithm of the density.
  double probability = not_a_number;  ///< The cdf.
};

/// Noise that can state a row's variance, given all parameter values and the simulated value.
template <class N>
concept NoiseWithVariance = requires(const N& noise, const Vector& values, const Reading& row) {
  { noise.variance(values, row, 0.0) } -> std::convertible_to<NoiseVariance>;
};

/// Noise with its own joint density of the fitted rows. For forecasts that include it, it also
/// states its variance and has `draw(values, row, simulated, random)` or, to draw many rows
/// together, `add_noise(values, rows, simulated, random)`.
template <class N>
concept GeneralNoise = requires(const N& noise, const Vector& values, std::span<const Reading> rows,
                                std::span<const double> outputs) {
  { noise.log_density(values, rows, outputs) } -> std::convertible_to<double>;
};

/// Independent Gaussian noise states only its variance. No other noise can share rows with a GP.
template <class N>
concept GaussianNoise = NoiseWithVariance<N> && !GeneralNoise<N>;

/// General noise for which some groups are independent Gaussian, with the stated variances.
template <class N>
concept MixedNoise = NoiseWithVariance<N> && GeneralNoise<N> && requires(const N& noise) {
  { noise.gaussian(Index{}) } -> std::convertible_to<bool>;
};

/// Noise of transformed values. Its other members, and a GP, receive the transformed values.
template <class N>
concept TransformedNoise = requires(const N& noise, const Vector& values) {
  { noise.transform(values, Index{}) } -> std::convertible_to<std::optional<Transform>>;
};

/// Autocorrelated noise names each group's time column, or returns "" for a group without one. It
/// receives its rows sorted by group, and then by time.
template <class N>
concept NoiseInTime = requires(const N& noise) {
  { noise.time_column(Index{}) } -> std::convertible_to<std::string>;
};

/// What a likelihood's `bind` returns: a copyable `GaussianNoise` or `GeneralNoise`.
template <class N>
concept Noise = std::copyable<N> && (GaussianNoise<N> || GeneralNoise<N>);

/// The likelihood policy: `bind` adds its hyperparameters and returns its noise.
template <class L>
concept Likelihood = requires(const L& likelihood, Binding& binding) {
  { likelihood.bind(binding) } -> Noise;
};

// Calls of the optional members of a noise, with defaults for those that it lacks.
namespace detail {

template <Likelihood L>
using NoiseOf = decltype(std::declval<const L&>().bind(std::declval<Binding&>()));

template <Noise N>
bool is_gaussian(const N& noise, Index group) {
  if constexpr (MixedNoise<N>) return noise.gaussian(group);
  return GaussianNoise<N>;
}

/// Whether the "density" is an informal GLUE weight, and not a probability density.
template <Noise N>
bool is_informal(const N& noise) {
  if constexpr (requires { noise.informal(); }) return noise.informal();
  return false;
}

/// Whether each row's variance depends on the row alone.
template <Noise N>
bool has_constant_variances(const N& noise) {
  if constexpr (requires { noise.has_constant_variances(); } && !TransformedNoise<N>)
    return noise.has_constant_variances();
  return false;
}

template <Noise N>
std::string get_time_column(const N& noise, Index group) {
  if constexpr (NoiseInTime<N>) return noise.time_column(group);
  return {};
}

template <Noise N>
std::optional<Transform> get_transform(const N& noise, const Vector& values, Index group) {
  if constexpr (TransformedNoise<N>) return noise.transform(values, group);
  return std::nullopt;
}

template <Noise N>
NoiseVariance compute_variance(const N& noise, const Vector& values, const Reading& row,
                               double output) {
  if constexpr (NoiseWithVariance<N>) return noise.variance(values, row, output);
  return {};
}

/// This and the next three functions apply to the non-Gaussian rows.
template <Noise N>
double compute_log_density(const N& noise, const Vector& values, std::span<const Reading> rows,
                           std::span<const double> outputs) {
  if constexpr (GeneralNoise<N>) return noise.log_density(values, rows, outputs);
  return 0;
}

/// How far the outputs lie outside the region in which the density is positive.
template <Noise N>
double compute_violation(const N& noise, const Vector& values, std::span<const Reading> rows,
                         std::span<const double> outputs) {
  if constexpr (requires { noise.violation(values, rows, outputs); })
    return noise.violation(values, rows, outputs);
  return 0;
}

/// An informal measure adds no noise.
template <Noise N>
void add_noise_to(const N& noise, const Vector& values, std::span<const Reading> rows,
                  std::span<double> outputs, Random& random) {
  if constexpr (requires { noise.add_noise(values, rows, outputs, random); }) {
    noise.add_noise(values, rows, outputs, random);
  } else if constexpr (GeneralNoise<N> && NoiseWithVariance<N>) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      outputs[i] = noise.draw(values, rows[i], outputs[i], random);
  }
}

template <Noise N>
void score_rows_with(const N& noise, const Vector& values, std::span<const Reading> rows,
                     std::span<const double> outputs, std::span<RowScore> scores) {
  if constexpr (requires { noise.score_rows(values, rows, outputs, scores); }) {
    noise.score_rows(values, rows, outputs, scores);
  } else if (!rows.empty()) {
    fail("this likelihood gives no density to single rows: it is informal, or has no score_rows");
  }
}

/// Calls `visit(group, slice)` for each range of consecutive rows of one group. `slice` extracts
/// that range from any span that is parallel to `rows`.
template <class Visit>
void for_each_group_range(std::span<const Reading> rows, Visit visit) {
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && rows[end].group == rows[first].group) ++end;
    visit(rows[first].group, [=](auto span) { return span.subspan(first, end - first); });
  }
}

}  // namespace detail
}  // namespace artesian
