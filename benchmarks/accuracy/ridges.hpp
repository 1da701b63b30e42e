#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "accuracy/densities.hpp"

// Small models with curved ridges or many local modes. Their truths come from quadrature.

namespace accuracy {

/// Of both coordinates of a density that is not normalized.
template <std::invocable<double, double> LogDensity>
std::array<Moments, 2> integrate_2d(art::Interval first, art::Interval second,
                                    const LogDensity& log_density, int node_count = 1000) {
  std::array<MomentSums, 2> sums;
  for_each_node(first, node_count, [&](double a) {
    for_each_node(second, node_count, [&](double b) {
      const double weight = std::exp(log_density(a, b));
      sums[0].add(a, weight);
      sums[1].add(b, weight);
    });
  });
  return {sums[0].get_moments(), sums[1].get_moments()};
}

/// Only the product of two parameters is observed.
inline Problem make_product() {
  constexpr std::array values{1.9, 2.2, 2.05, 1.85};
  art::Observations table;
  for (const double value : values) table.add({.value = value, .sd = 0.2});
  Problem problem{"product"};
  problem.set_model(
      make_parameters(2, art::Uniform{0, 10}), table,
      [](Theta x, std::span<double> outputs) { std::ranges::fill(outputs, x[0] * x[1]); });
  const auto truth = integrate_2d({0, 10}, {0, 10}, [&](double a, double b) {
    double sum = 0;
    for (const double value : values) sum += square((a * b - value) / 0.2);
    return -sum / 2;
  });
  for (std::size_t i = 0; i < 2; ++i) problem.add_parameter(i, truth[i]);
  return problem;
}

/// Five independent pairs, as ten residuals.
inline Problem make_rosenbrock() {
  art::Observations table;
  for (int i = 0; i < 10; ++i) table.add({.value = 0, .sd = std::sqrt(0.5)});
  Problem problem{"rosenbrock"};
  problem.set_model(make_parameters(10, art::Normal{0, 3}), table,
                    [](Theta x, std::span<double> outputs) {
                      for (std::size_t i = 0; i < x.size(); i += 2) {
                        outputs[i] = std::sqrt(10) * (x[i] * x[i] - x[i + 1]);
                        outputs[i + 1] = x[i] - 1;
                      }
                    });
  const auto truth = integrate_2d({-4, 5}, {-3, 22}, [](double a, double b) {
    return -10 * square(a * a - b) - square(a - 1) - (a * a + b * b) / 18;
  });
  for (std::size_t i = 0; i < 10; ++i) problem.add_parameter(i, truth[i % 2]);
  return problem;
}

/// The amplitude and period of a sine. The likelihood has a narrow mode among many sidelobes.
inline Problem make_tide() {
  const auto simulate = [](double amplitude, double period, Index row) {
    return amplitude * std::sin(2 * std::numbers::pi * static_cast<double>(row) / period);
  };
  art::Observations table;
  art::Random random{1, "tide"};
  for (Index row = 0; row < 200; ++row)
    table.add({.value = simulate(1, 12.42, row) + 0.5 * random.normal(), .sd = 0.5});
  Problem problem{"tide"};
  problem.set_model({{"amplitude", art::Uniform{0, 5}}, {"period", art::Uniform{5, 100}}}, table,
                    [=](Theta x, std::span<double> outputs) {
                      for (Index row = 0; double& output : outputs)
                        output = simulate(x[0], x[1], row++);
                    });
  // Every sidelobe is over 100 lower in log-likelihood, so the quadrature omits them.
  const auto log_density = [&](double amplitude, double period) {
    double sum = 0;
    for (Index row = 0; row < table.size(); ++row)
      sum += square((table.value(row) - simulate(amplitude, period, row)) / 0.5);
    return -sum / 2;
  };
  const auto truth = integrate_2d({0.5, 1.5}, {12.3, 12.55}, log_density, 80);
  for (std::size_t i = 0; i < 2; ++i) problem.add_parameter(i, truth[i]);
  return problem;
}

}  // namespace accuracy
