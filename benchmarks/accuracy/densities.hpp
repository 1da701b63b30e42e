#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "accuracy/problem.hpp"

// Standard test densities, which a sampler sees without any outputs.

namespace accuracy {

inline double square(double x) { return x * x; }

inline double add_logarithms(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// Of the logarithm of a standard normal variate's absolute value.
inline Moments get_log_normal_variate_moments() {
  return {-(std::numbers::egamma + std::numbers::ln2) / 2, std::numbers::pi / std::sqrt(8)};
}

/// Haario et al. (1999), with b = 0.1.
inline Problem make_twisted_gaussian() {
  Problem problem{"twisted_gaussian"};
  problem.set_density(make_parameters(10, art::Uniform{-200, 200}), [](Theta x) {
    double sum = square(x[0] / 10) + square(x[1] + 0.1 * x[0] * x[0] - 10);
    for (const double value : x.subspan(2)) sum += value * value;
    return -sum / 2;
  });
  problem.add_parameter(0, {0, 10});
  problem.add_parameter(1, {0, std::sqrt(201)});
  for (std::size_t i = 2; i < 10; ++i) problem.add_parameter(i, {0, 1});
  problem.expectations = {{"E[x1^2]", [](Theta x) { return x[1] * x[1]; }, 201}};
  return problem;
}

/// Neal (2003).
inline Problem make_funnel() {
  art::Parameters parameters{{"v", art::Uniform{-20, 20}}};
  for (int i = 0; i < 9; ++i) parameters.add("x" + std::to_string(i), art::Uniform{-2000, 2000});
  Problem problem{"funnel"};
  problem.set_density(parameters, [](Theta x) {
    double sum = 0;
    for (const double value : x.subspan(1)) sum += value * value;
    return -(square(x[0] / 3) + sum * std::exp(-x[0]) + 9 * x[0]) / 2;
  });
  problem.add_parameter(0, {0, 3});
  const Moments noise = get_log_normal_variate_moments();
  for (std::size_t i = 1; i < 10; ++i) {
    problem.add_logarithm(i, {noise.mean, std::hypot(1.5, noise.sd)});
    problem.means.push_back({i, 0});
  }
  problem.expectations = {{"P(v<-4.935)", [](Theta x) { return x[0] < -4.935 ? 1 : 0; }, 0.05}};
  return problem;
}

/// Two modes of equal weight. The basin of the narrow one is about 1 % of the prior.
inline Problem make_narrow_mode() {
  Problem problem{"narrow_mode"};
  problem.set_density(make_parameters(3, art::Uniform{-10, 10}), [](Theta x) {
    double narrow = -3 * std::log(0.2);
    double wide = 0;
    for (const double value : x) {
      narrow -= square((value + 4) / 0.2) / 2;
      wide -= square(value - 4) / 2;
    }
    return add_logarithms(narrow, wide);
  });
  for (std::size_t i = 0; i < 3; ++i) problem.add_parameter(i, {0, std::sqrt(16.52)});
  problem.expectations = {{"P(narrow)", [](Theta x) { return x[0] < 0 ? 1 : 0; }, 0.5, true}};
  return problem;
}

/// Two modes of one correlated shape, with weights of 1/3 and 2/3.
inline Problem make_twin_modes() {
  constexpr double correlation = 0.9;
  Problem problem{"twin_modes"};
  problem.set_density(make_parameters(10, art::Uniform{-20, 20}), [=](Theta x) {
    const auto compute_log_density = [&](double centre) {
      double sum = square(x[0] - centre);
      for (std::size_t i = 1; i < x.size(); ++i)
        sum +=
            square(x[i] - centre - correlation * (x[i - 1] - centre)) / (1 - square(correlation));
      return -sum / 2;
    };
    return add_logarithms(compute_log_density(-8), std::numbers::ln2 + compute_log_density(8));
  });
  for (std::size_t i = 0; i < 10; ++i)
    problem.add_parameter(i, {8.0 / 3, std::sqrt(1 + 64 * 8.0 / 9)});
  problem.expectations = {{"P(lesser)", [](Theta x) { return x[0] < 0 ? 1 : 0; }, 1.0 / 3, true}};
  return problem;
}

}  // namespace accuracy
