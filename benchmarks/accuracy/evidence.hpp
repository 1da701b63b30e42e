#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include <Eigen/Cholesky>

#include <artesian/error_model/gp_error.hpp>

#include "accuracy/ridges.hpp"

// Problems whose evidence has a closed form or a quadrature.

namespace accuracy {

/// A polynomial of degree 4 with standard normal priors, with or without a known GP error.
inline Problem make_polynomial(bool has_gp) {
  constexpr Index row_count = 40;
  constexpr Index term_count = 5;
  constexpr double sd = 0.1;
  const art::Vector time = art::Vector::LinSpaced(row_count, -1, 1);
  art::Random random{1, "polynomial"};
  art::Vector observed(row_count);
  art::Matrix covariance = sd * sd * art::Matrix::Identity(row_count, row_count);
  art::Observations table;
  for (Index i = 0; i < row_count; ++i) {
    observed[i] = std::sin(2 * time[i]) + sd * random.normal();
    table.add({.value = observed[i], .sd = sd, .covariates = {{"t", time[i]}}});
    for (Index j = 0; j < row_count; ++j) {
      for (Index k = 0; k < term_count; ++k) covariance(i, j) += std::pow(time[i] * time[j], k);
      if (has_gp) covariance(i, j) += 0.04 * std::exp(-square((time[i] - time[j]) / 0.3));
    }
  }
  const auto model = [time](Theta x, std::span<double> outputs) {
    for (Index i = 0; double& output : outputs) {
      const double t = time[i++];
      output = x[0] + t * (x[1] + t * (x[2] + t * (x[3] + t * x[4])));
    }
  };
  const Study study{make_parameters(term_count, art::Normal{0, 1}), table, model,
                    art::GaussianLikelihood{art::NoiseLevel::known}};
  Problem problem{has_gp ? "linear_gp" : "linear"};
  if (has_gp) {
    problem.set_calibrator(
        study,
        art::GpError{art::SquaredExponential{{.sd = art::Fixed{0.2}, .length = art::Fixed{0.3}}},
                     {.inputs = {{"t", 1}}}});
  } else {
    problem.set_calibrator(study, art::NoError{});
  }
  const Eigen::LLT<art::Matrix> factor{covariance};
  problem.log_evidence = -observed.dot(factor.solve(observed)) / 2 -
                         factor.matrixLLT().diagonal().array().log().sum() -
                         row_count * std::log(2 * std::numbers::pi) / 2;
  return problem;
}

/// As `make_narrow_mode`, where each mode integrates to (2π)^(3/2) within a box of side 20.
inline Problem make_two_mode_evidence() {
  Problem problem = make_narrow_mode();
  problem.log_evidence = std::log(2 * std::pow(2 * std::numbers::pi, 1.5) / 8000);
  return problem;
}

/// The Rosenbrock as ten residuals, or as a density of which a sampler sees only the value.
inline Problem make_rosenbrock_evidence(bool is_density) {
  const auto log_pair = [](double a, double b) { return -10 * square(a * a - b) - square(a - 1); };
  constexpr int node_count = 1000;
  double integral = 0;
  for_each_node({-4, 5}, node_count, [&](double a) {
    for_each_node({-3, 22}, node_count,
                  [&](double b) { integral += std::exp(log_pair(a, b) - (a * a + b * b) / 18); });
  });
  Problem problem = make_rosenbrock();
  problem.log_evidence =
      5 * std::log(integral * 9 * 25 / square(node_count) / (18 * std::numbers::pi));
  if (!is_density) {
    problem.log_evidence -=
        5 * std::log(std::numbers::pi);  // The constant of ten normal densities.
    return problem;
  }
  problem.name += "_density";
  problem.set_density(make_parameters(10, art::Normal{0, 3}), [=](Theta x) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); i += 2) sum += log_pair(x[i], x[i + 1]);
    return sum;
  });
  return problem;
}

inline std::vector<Problem> make_evidence_problems() {
  return {make_polynomial(false), make_polynomial(true), make_two_mode_evidence(),
          make_rosenbrock_evidence(false), make_rosenbrock_evidence(true)};
}

/// One estimator's results over several seeds.
struct EvidenceOutcome {
  Index covered_count = 0;  ///< The truth is within two reported errors.
  Index unreliable_count = 0;
  Index run_count = 0;  ///< With those of the posterior.
  Index max_run_count = 0;
  MomentSums errors = {};
  MomentSums reported_errors = {};

  void add(const art::Evidence& evidence, double truth, Index runs) {
    covered_count += std::abs(evidence.log_value - truth) <= 2 * evidence.standard_error ? 1 : 0;
    unreliable_count += evidence.is_reliable ? 0 : 1;
    run_count += runs;
    max_run_count = std::max(max_run_count, runs);
    errors.add(evidence.log_value - truth);
    reported_errors.add(evidence.standard_error);
  }

  double compute_rms_error() const { return errors.compute_rms(); }
};

}  // namespace accuracy
