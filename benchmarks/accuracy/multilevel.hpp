#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include <artesian/sampler/mlda.hpp>

#include "accuracy/problem.hpp"

// A straight line whose coarse levels have an error that is nonlinear in the intercept.

namespace accuracy {

struct MultilevelOutcome {
  Index miss_count = 0;  ///< Seeds in which the 95 % interval of the estimator excludes the truth.
  Index flagged_count = 0;
  Index run_count = 0;
  MomentSums standardized_errors = {};  ///< Of the estimator.
  MomentSums sd_ratios = {};            ///< Of the intercept's sd to the true one.
};

inline MultilevelOutcome run_multilevel_seeds(std::uint64_t first_seed, std::uint64_t seed_count,
                                              art::MldaOptions options = {}) {
  constexpr int row_count = 40;
  constexpr double noise_sd = 0.5;
  constexpr double prior_sd = 5;
  const auto get_time = [](int row) { return row / 10.0; };
  art::Observations table;
  art::Random random{1, "line"};
  Eigen::Matrix2d precision = Eigen::Matrix2d::Identity() / (prior_sd * prior_sd);
  Eigen::Vector2d information = Eigen::Vector2d::Zero();
  for (int row = 0; row < row_count; ++row) {
    const Eigen::Vector2d design{1, get_time(row)};
    table.add({.value = 1 + 2 * get_time(row) + noise_sd * random.normal(), .sd = noise_sd});
    precision += design * design.transpose() / (noise_sd * noise_sd);
    information += design * table.value(row) / (noise_sd * noise_sd);
  }
  const double determinant = precision(0, 0) * precision(1, 1) - precision(0, 1) * precision(0, 1);
  const Moments truth{
      (precision(1, 1) * information[0] - precision(0, 1) * information[1]) / determinant,
      std::sqrt(precision(1, 1) / determinant)};

  const auto make_level = [&](double amplitude, double shift) {
    return [=](Theta x, std::span<double> outputs) {
      for (int row = 0; double& output : outputs)
        output = x[0] + amplitude * std::sin(3 * x[0]) + shift + x[1] * get_time(row++);
    };
  };
  options.quantity = [](Theta values, Theta) { return values[0]; };
  const art::BayesianCalibrator calibrator{
      art::Levels{make_level(0.2, 0.1), make_level(0.2, 0.03), make_level(0, 0)},
      art::Mlda{options}};
  MultilevelOutcome outcome;
  for (std::uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    const art::Posterior posterior =
        calibrator.calibrate(make_parameters(2, art::Normal{0, prior_sd}), table, {.seed = seed});
    const art::Summary summary = posterior.summary();
    outcome.run_count += posterior.model_runs().runs;
    if (!summary.trustworthy()) {
      outcome.flagged_count += 1;
      continue;
    }
    const auto& report = posterior.details<art::ChainReport>();
    const double error = (report.quantity_mean - truth.mean) / report.quantity_error;
    outcome.miss_count += std::abs(error) > 1.96 ? 1 : 0;
    outcome.standardized_errors.add(error);
    outcome.sd_ratios.add(summary.estimates[0].sd / truth.sd);
  }
  return outcome;
}

}  // namespace accuracy
