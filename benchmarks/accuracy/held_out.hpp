#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <boost/math/distributions/cauchy.hpp>

#include "accuracy/densities.hpp"

// Problems on which the sampler was not designed. Do not tune on them.

namespace accuracy {

/// A twisted Gaussian whose axes are not those of the parameters.
inline Problem make_rotated_banana() {
  // A Householder reflection, which is its own inverse.
  const auto get_coordinate = [](Theta x, std::size_t index) {
    constexpr std::array normal{0.6, -0.5, 0.4, 0.3, -0.3, 0.22360679774997896};
    double projection = 0;
    for (std::size_t i = 0; i < normal.size(); ++i) projection += normal[i] * x[i];
    return x[index] - 2 * projection * normal[index];
  };
  Problem problem{"rotated_banana"};
  problem.set_density(make_parameters(6, art::Uniform{-150, 150}), [=](Theta x) {
    const double first = get_coordinate(x, 0);
    double sum = square(first / 10) + square(get_coordinate(x, 1) + 0.05 * first * first - 5);
    for (std::size_t i = 2; i < x.size(); ++i) sum += square(get_coordinate(x, i));
    return -sum / 2;
  });
  const std::array sds{10.0, std::sqrt(51), 1.0, 1.0, 1.0, 1.0};
  for (std::size_t i = 0; i < sds.size(); ++i) {
    problem.marginals.push_back({[=](Theta x) { return get_coordinate(x, i); }, {0, sds[i]}});
    problem.means.push_back({i, 0});
  }
  problem.expectations = {{"E[y1^2]", [=](Theta x) { return square(get_coordinate(x, 1)); }, 51}};
  return problem;
}

/// Three degrees of freedom in eight correlated dimensions.
inline Problem make_student_t() {
  constexpr double correlation = 0.7;
  Problem problem{"student_t"};
  problem.set_density(make_parameters(8, art::Uniform{-1000, 1000}), [=](Theta x) {
    double sum = square(x[0]);
    for (std::size_t i = 1; i < x.size(); ++i)
      sum += square(x[i] - correlation * x[i - 1]) / (1 - square(correlation));
    return -5.5 * std::log1p(sum / 3);
  });
  // The digamma and trigamma functions at 3/2.
  const double digamma = 2 - std::numbers::egamma - 2 * std::numbers::ln2;
  const double trigamma = square(std::numbers::pi) / 2 - 4;
  const Moments noise = get_log_normal_variate_moments();
  for (std::size_t i = 0; i < 8; ++i) {
    problem.add_logarithm(i, {noise.mean - (digamma - std::log(1.5)) / 2,
                              std::sqrt(square(noise.sd) + trigamma / 4)});
    problem.means.push_back({i, 0});
  }
  problem.expectations = {
      {"P(|x0|>5.841)", [](Theta x) { return std::abs(x[0]) > 5.841 ? 1 : 0; }, 0.01}};
  return problem;
}

/// The hierarchical model of Rubin (1981), in the centred form that has a funnel.
inline Problem make_eight_schools() {
  static constexpr std::array effects{28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0};
  static constexpr std::array errors{15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0};
  art::Parameters parameters{{"mu", art::Normal{0, 5}},
                             {"tau", art::Truncated{boost::math::cauchy{0, 5}, 0}}};
  for (int i = 0; i < 8; ++i) parameters.add("theta" + std::to_string(i), art::Uniform{-200, 200});
  Problem problem{"eight_schools"};
  problem.set_density(parameters, [](Theta x) {
    double sum = 16 * std::log(x[1]);
    for (std::size_t i = 0; i < effects.size(); ++i)
      sum += square((x[2 + i] - x[0]) / x[1]) + square((effects[i] - x[2 + i]) / errors[i]);
    return -sum / 2;
  });
  MomentSums mu_sums;
  MomentSums log_tau_sums;
  MomentSums neck_sums;
  for_each_node({-25, 35}, 200, [&](double mu) {
    for_each_node({-15, 6}, 840, [&](double log_tau) {
      const double variance = std::exp(2 * log_tau);
      double sum = square(mu / 5);
      for (std::size_t i = 0; i < effects.size(); ++i) {
        const double total = variance + square(errors[i]);
        sum += square(effects[i] - mu) / total + std::log(total);
      }
      const double weight = std::exp(log_tau - sum / 2) / (25 + variance);
      mu_sums.add(mu, weight);
      log_tau_sums.add(log_tau, weight);
      neck_sums.add(log_tau < -1.5 ? 1 : 0, weight);
    });
  });
  problem.add_parameter(0, mu_sums.get_moments());
  problem.add_logarithm(1, log_tau_sums.get_moments());
  problem.expectations = {{"P(log tau<-1.5)", [](Theta x) { return std::log(x[1]) < -1.5 ? 1 : 0; },
                           neck_sums.get_moments().mean}};
  return problem;
}

/// A thin ring in two of five dimensions, which no triangular map can straighten.
inline Problem make_ring() {
  constexpr double radius = 5;
  constexpr double width = 0.1;
  Problem problem{"ring"};
  problem.set_density(make_parameters(5, art::Uniform{-10, 10}), [=](Theta x) {
    return -(square((std::hypot(x[0], x[1]) - radius) / width) + square(x[2]) + square(x[3]) +
             square(x[4])) /
           2;
  });
  for (std::size_t i = 0; i < 5; ++i)
    problem.add_parameter(i, {0, i < 2 ? std::sqrt((square(radius) + 3 * square(width)) / 2) : 1});
  return problem;
}

/// Four modes in five dimensions, of unequal widths and weights.
inline Problem make_four_modes() {
  static constexpr std::array weights{0.4, 0.3, 0.2, 0.1};
  static constexpr std::array sds{1.0, 0.4, 0.25, 0.7};
  const auto get_centre = [](std::size_t mode, std::size_t axis) {
    return (axis % 2 == 0 ? mode % 2 : mode / 2) == 0 ? -5.0 : 5.0;
  };
  Problem problem{"four_modes"};
  problem.set_density(make_parameters(5, art::Uniform{-10, 10}), [=](Theta x) {
    double total = -art::infinity;
    for (std::size_t mode = 0; mode < weights.size(); ++mode) {
      double term = std::log(weights[mode]) - 5 * std::log(sds[mode]);
      for (std::size_t i = 0; i < x.size(); ++i)
        term -= square((x[i] - get_centre(mode, i)) / sds[mode]) / 2;
      total = add_logarithms(total, term);
    }
    return total;
  });
  for (std::size_t i = 0; i < 5; ++i) {
    MomentSums sums;
    for (std::size_t mode = 0; mode < weights.size(); ++mode) {
      for (const double sign : {-1, 1})
        sums.add(get_centre(mode, i) + sign * sds[mode], weights[mode]);
    }
    problem.add_parameter(i, sums.get_moments());
  }
  for (std::size_t mode = 0; mode < weights.size(); ++mode) {
    const auto is_in_mode = [=](Theta x) {
      return x[0] * get_centre(mode, 0) > 0 && x[1] * get_centre(mode, 1) > 0 ? 1 : 0;
    };
    problem.expectations.push_back({"P" + std::to_string(mode), is_in_mode, weights[mode], true});
  }
  return problem;
}

inline std::vector<Problem> make_held_out_problems() {
  return {make_rotated_banana(), make_student_t(), make_eight_schools(), make_ring(),
          make_four_modes()};
}

}  // namespace accuracy
