#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/QR>

#include "accuracy/quadrature.hpp"

// Problems for surrogates: modes, kinks and failures that an emulator can miss.

namespace accuracy {

/// Makes observations of `model` at `truth`. The rows from `fitted_count` on are held out.
inline Problem make_synthetic_problem(const std::string& name, art::Parameters parameters,
                                      const std::function<void(Theta, std::span<double>)>& model,
                                      const std::vector<double>& truth, std::size_t row_count,
                                      double sd, Index fitted_count = 1'000'000) {
  std::vector<double> outputs(row_count);
  model(truth, outputs);
  art::Random random{1, name};
  art::Observations table;
  for (const double output : outputs) {
    table.add({.value = output + sd * random.normal(),
               .sd = sd,
               .held_out = table.size() >= fitted_count});
  }
  Problem problem{name};
  problem.set_model(std::move(parameters), table, model);
  return problem;
}

/// A rotated Gaussian likelihood with sd 0.01 on seven axes and 1 on the eighth.
inline Problem make_cigar() {
  constexpr Index size = 8;
  art::Random random{1, "cigar"};
  art::Matrix normals(size, size);
  for (double& value : normals.reshaped()) value = random.normal();
  const art::Matrix rotation = normals.householderQr().householderQ();
  art::Observations table;
  art::Vector variances(size);
  for (Index row = 0; row < size; ++row) {
    const double sd = row + 1 < size ? 0.01 : 1;
    table.add({.value = 0, .sd = sd});
    variances[row] = 1 / (1 + 1 / (sd * sd));
  }
  Problem problem{"cigar"};
  problem.set_model(make_parameters(size, art::Normal{0, 1}), table,
                    [=](Theta x, std::span<double> outputs) {
                      Eigen::Map<art::Vector>{outputs.data(), size} =
                          rotation * Eigen::Map<const art::Vector>{x.data(), size};
                    });
  for (Index row = 0; row < size; ++row) {
    const auto project = [axis = art::Vector{rotation.row(row)}](Theta x) {
      return axis.dot(Eigen::Map<const art::Vector>{x.data(), size});
    };
    problem.marginals.push_back({project, {0, std::sqrt(variances[row])}});
  }
  return problem;
}

/// The sum of three exponential decays. Each order of their time constants is a narrow mode.
inline Problem make_three_reservoirs() {
  const auto model = [](Theta times, std::span<double> outputs) {
    for (double time = 0.3; double& output : outputs) {
      output = 0;
      for (const double constant : times) output += std::exp(-time / constant);
      time *= 1.25;
    }
  };
  Problem problem =
      make_synthetic_problem("reservoirs", make_parameters(3, art::LogUniform{0.3, 1000}), model,
                             {1.5, 7.5, 37.5}, 40, 0.01);
  const auto truths = integrate_posterior(*problem.study, {{0.1, 0.7}, {1.7, 2.3}, {3.4, 3.9}});
  for (std::size_t i = 0; i < 3; ++i) {
    const auto get_sorted_logarithm = [i](Theta x) {
      std::vector<double> sorted{x.begin(), x.end()};
      std::ranges::sort(sorted);
      return std::log(sorted[i]);
    };
    problem.marginals.push_back({get_sorted_logarithm, truths[i]});
    problem.expectations.push_back(
        {"fastest", [i](Theta x) { return x[i] == std::ranges::min(x); }, 1.0 / 3, true});
  }
  return problem;
}

/// A linear reservoir that spills above its capacity. The last 40 days are held out.
inline Problem make_bucket() {
  std::vector<double> rain(160);
  art::Random random{1, "rain"};
  for (double& depth : rain) depth = random.uniform() < 0.3 ? -15 * std::log(random.uniform()) : 0;
  const auto model = [rain](Theta x, std::span<double> flows) {
    double storage = 0;
    for (std::size_t day = 0; day < flows.size(); ++day) {
      storage += x[2] * rain[day];
      const double overflow = std::max(storage - x[0], 0.0);
      flows[day] = overflow + x[1] * (storage - overflow);
      storage -= flows[day];
    }
  };
  Problem problem = make_synthetic_problem("bucket",
                                           {{"capacity", art::Uniform{10, 200}},
                                            {"drainage", art::Uniform{0.01, 0.3}},
                                            {"rain_factor", art::Uniform{0.5, 1.5}}},
                                           model, {50, 0.06, 1}, rain.size(), 0.5, 120);
  add_integrated_truths(problem, {{40, 60}, {0.04, 0.08}, {0.85, 1.15}});
  return problem;
}

/// An exponential recession to a base flow. It fails where the time constant exceeds `max_time`.
inline Problem make_recession(double max_time = art::infinity) {
  const auto model = [max_time](Theta x, std::span<double> flows) {
    for (double day = 0; double& flow : flows)
      flow = x[1] > max_time ? art::not_a_number : x[0] * std::exp(-day++ / x[1]) + x[2];
  };
  Problem problem = make_synthetic_problem("recession",
                                           {{"first_flow", art::Uniform{5, 40}},
                                            {"time", art::LogUniform{3, 100}},
                                            {"base_flow", art::Uniform{0, 5}}},
                                           model, {20, std::min(20.0, max_time), 2}, 80, 0.5, 60);
  if (max_time < art::infinity) problem.name = "failing_region";
  add_integrated_truths(problem, {{17, 23}, {2.6, std::log(std::min(30.0, max_time))}, {0.5, 3.5}});
  return problem;
}

}  // namespace accuracy
