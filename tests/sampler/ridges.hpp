#pragma once

#include <cmath>

#include <artesian/calibrator.hpp>

#include "posterior_checks.hpp"

/// Pairs of standard normal parameters (x, y), each observed to have y = sin 2x. No quadratic
/// follows those ridges.
struct Ridges {
  static constexpr double sd = 0.1;

  art::Parameters parameters;
  art::Observations table;

  explicit Ridges(art::Index pairs)
      : parameters{make_iid_parameters(2 * pairs, art::Normal{0, 1})} {
    for (art::Index i = 0; i < pairs; ++i) table.add({.value = 0, .sd = sd});
  }

  art::Posterior calibrate(const art::DreamZs& sampler, const art::RunOptions& options = {}) const {
    const AnyModel model = [](Theta theta, std::span<double> outputs) {
      for (std::size_t i = 0; i < outputs.size(); ++i)
        outputs[i] = theta[2 * i + 1] - std::sin(2 * theta[2 * i]);
    };
    // Declared as slow, so that fitting is worth its time.
    const art::Levels levels{art::Level{model, {.cost = 0.01}}};
    return art::BayesianCalibrator{levels, sampler}.calibrate(parameters, table, options);
  }

  /// The squared distance of a pair from its ridge, in noise sds. Its posterior mean is near 1, and
  /// its prior mean is 150, whereas the moments of x alone are about the same under both.
  static double compute_misfit(double x, double y) {
    return std::pow((y - std::sin(2 * x)) / sd, 2);
  }

  /// Given x, the residual y − sin 2x is normal, with a mean that the prior of y pulls toward zero.
  static double compute_expected_misfit() {
    const double shrinkage = 1 / (1 + sd * sd);
    return mean(
        [&](double x) { return shrinkage + std::pow(sd * shrinkage * std::sin(2 * x), 2); });
  }

  /// Checks the misfit and the second moment of x for every pair.
  void check(const art::Posterior& posterior) const {
    const auto square = [](double x) { return x * x; };
    for (std::size_t i = 0; i < parameters.names().size(); i += 2) {
      check_mean(
          posterior, [&](Theta x) { return compute_misfit(x[i], x[i + 1]); },
          compute_expected_misfit(), 0.06);
      check_mean(
          posterior, [&](Theta x) { return square(x[i]); }, mean(square), 0.12);
    }
  }

  /// The posterior mean of `quantity(x)`, by quadrature with y integrated out.
  template <std::invocable<double> Quantity>
  static double mean(Quantity quantity) {
    double sum = 0;
    double total = 0;
    for (int i = -8000; i <= 8000; ++i) {
      const double x = i / 1000.0;
      const double density = std::exp(-(x * x + std::pow(std::sin(2 * x), 2) / (1 + sd * sd)) / 2);
      sum += density * quantity(x);
      total += density;
    }
    return sum / total;
  }
};
