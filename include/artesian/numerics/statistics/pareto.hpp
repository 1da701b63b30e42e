#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/log_sum_exp.hpp>

namespace artesian::detail {

struct ParetoTail {
  double shape;
  double scale;
};

/// The generalized Pareto fit of Zhang and Stephens (2009) to ascending positive values. A prior
/// worth 10 observations shrinks the shape toward 1/2.
inline ParetoTail fit_pareto(const Eigen::ArrayXd& x) {
  const auto count = static_cast<double>(x.size());
  const auto compute_shape = [&](double rate) {
    double sum = 0;
    for (const double excess : x) sum += std::log1p(-rate * excess);
    return sum / count;
  };
  Eigen::ArrayXd rates(30 + static_cast<Index>(std::sqrt(count)));
  Eigen::ArrayXd log_profile(rates.size());
  for (Index j = 0; j < rates.size(); ++j) {
    const double step =
        std::sqrt(static_cast<double>(rates.size()) / (static_cast<double>(j) + 0.5));
    rates[j] = 1 / x[x.size() - 1] + (1 - step) / (3 * x[(x.size() + 2) / 4 - 1]);
    const double shape = compute_shape(rates[j]);
    log_profile[j] = count * (std::log(-rates[j] / shape) - shape - 1);
  }
  const double log_normalizer = log_sum_exp(as_span(log_profile));
  double rate = 0;
  for (Index j = 0; j < rates.size(); ++j)
    rate += rates[j] * std::exp(log_profile[j] - log_normalizer);
  const double shape = compute_shape(rate);
  return {(count * shape + 5) / (count + 10), -shape / rate};
}

/// The Pareto shape of the heavier tail of ascending draws that are worth `ess` independent ones,
/// with the tail length of Vehtari et al. (2024). NaN if both tails are too short or constant.
inline double estimate_tail_shape(std::span<const double> sorted, double ess) {
  constexpr Index min_length = 40;  // Below it, the fit's prior would suggest a heavy tail.
  const auto count = static_cast<double>(sorted.size());
  const auto length =
      static_cast<Index>(std::min(count / 5, 3 * count / std::sqrt(std::min(ess, count))));
  double shape = not_a_number;
  for (const bool is_upper : {false, true}) {
    const auto get_draw = [&](Index depth) {
      return is_upper ? at(sorted, std::ssize(sorted) - 1 - depth) : -at(sorted, depth);
    };
    Index count_above = length;
    while (count_above > 0 && get_draw(count_above - 1) == get_draw(length)) --count_above;
    if (count_above < min_length) continue;
    Eigen::ArrayXd excesses(count_above);
    for (Index i = 0; i < count_above; ++i)
      excesses[i] = get_draw(count_above - 1 - i) - get_draw(length);
    shape = std::fmax(shape, fit_pareto(excesses).shape);
  }
  return shape;
}

}  // namespace artesian::detail
