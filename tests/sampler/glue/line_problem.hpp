#pragma once

#include <vector>

#include <artesian/calibrator.hpp>

#include "posterior_checks.hpp"

using Hierarchy = art::Levels<AnyModel, AnyModel, AnyModel>;

/// A line through 20 points, with coarse levels that have a specified bias.
struct LineProblem {
  art::Parameters parameters{{"slope", art::Uniform{-4, 4}}, {"intercept", art::Uniform{-2, 2}}};
  art::Observations table;

  LineProblem() {
    std::vector<double> truth(20);
    make_model()(std::vector{2.0, 1.0}, truth);
    art::Random random{1, "ramp"};
    for (const double y : truth) table.add({.value = y + 0.3 * random.normal(), .sd = 0.3});
  }

  /// An offset is a constant bias; a gain makes one that depends on the parameters.
  static AnyModel make_model(double offset = 0, double gain = 1) {
    return [=](Theta theta, std::span<double> outputs) {
      for (std::size_t i = 0; i < outputs.size(); ++i)
        outputs[i] = offset + gain * theta[0] * static_cast<double>(i) / 19 + theta[1];
    };
  }

  static Hierarchy make_biased_levels() {
    return Hierarchy{make_model(1.5, 0.5), make_model(0.6, 0.8), make_model()};
  }

  template <class... Policies>
  art::Posterior calibrate(Hierarchy levels, std::uint64_t seed, Policies... policies) const {
    return art::BayesianCalibrator{std::move(levels), policies...}.calibrate(parameters, table,
                                                                             {.seed = seed});
  }
};

inline double quadratic_log_likelihood(Theta x) { return -(x[0] - 0.5) * (x[0] - 0.5) * 8; }
