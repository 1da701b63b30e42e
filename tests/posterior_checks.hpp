#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <span>
#include <string>

#include <artesian/analysis/posterior.hpp>

#include "test_support.hpp"

using Theta = std::span<const double>;
/// Tests that share this type share their compiled calibrators.
using AnyModel = std::function<void(Theta, std::span<double>)>;

inline bool has_note(const art::Posterior& posterior, const std::string& words) {
  return art::detail::concat(posterior.summary()).find(words) != std::string::npos;
}

/// `count` parameters named x0, x1, ... with one prior.
inline art::Parameters make_iid_parameters(art::Index count, const art::Prior& prior) {
  art::Parameters parameters;
  for (art::Index i = 0; i < count; ++i) parameters.add("x" + std::to_string(i), prior);
  return parameters;
}

/// The posterior mean of `quantity(theta)`, with its Monte Carlo error.
inline art::Estimate estimate_mean(const art::Posterior& posterior,
                                   const std::function<double(Theta)>& quantity) {
  const auto [chain_count, length, size] = posterior.draws().shape();
  art::Matrix values(length, chain_count);
  for (std::size_t i = 0; i < chain_count * length; ++i)
    values.data()[i] = quantity(Theta{posterior.draws().data() + i * size, size});
  return art::detail::compute_estimate(
      values, {posterior.weights().data(), posterior.weights().size()}, posterior.weighted());
}

inline bool is_consistent(const art::Estimate& estimate, double truth) {
  return std::abs(estimate.mean - truth) < 4.5 * estimate.mcse;
}

/// Checks that mean against the truth, within 4.5 Monte Carlo errors. That error must itself be
/// below `precision`, or the check would prove nothing. Returns the mean.
inline double check_mean(const art::Posterior& posterior,
                         const std::function<double(Theta)>& quantity, double truth,
                         double precision) {
  const art::Estimate estimate = estimate_mean(posterior, quantity);
  CAPTURE(estimate.mean);
  CAPTURE(estimate.mcse);
  CAPTURE(truth);
  CHECK(estimate.mcse < precision);
  CHECK(is_consistent(estimate, truth));
  return estimate.mean;
}

/// The same for one parameter's mean and variance. However large its Monte Carlo error, the
/// variance must also be within 20 %, which is 10 % in the sd.
inline void check_moments(const art::Posterior& posterior, std::size_t parameter, double mean,
                          double sd) {
  CAPTURE(parameter);
  const auto standardize = [&](Theta x) { return (x[parameter] - mean) / sd; };
  check_mean(posterior, standardize, 0, 0.06);
  const double variance_ratio = check_mean(
      posterior, [&](Theta x) { return std::pow(standardize(x), 2); }, 1, 0.12);
  CHECK(std::abs(variance_ratio - 1) < 0.2);
}
