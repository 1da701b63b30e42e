#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <boost/math/distributions/cauchy.hpp>

#include "accuracy/problem.hpp"

// Two posteriors of posteriordb (Magnusson et al. 2025). Their truths summarize its 10,000
// reference draws. Their errors are log-normal, so the models give logarithms.

namespace accuracy {

/// The numbers of a JSON object's member, with nested arrays flattened.
inline std::vector<double> read_json_numbers(const std::filesystem::path& path,
                                             const std::string& key) {
  std::ifstream file{path};
  std::string text{std::istreambuf_iterator<char>{file}, {}};
  const std::size_t start = text.find('"' + key + '"');
  if (start == std::string::npos)
    throw std::runtime_error{path.string() + " is missing, or has no member '" + key + "'"};
  std::ranges::replace_if(
      text, [](char c) { return c == ':' || c == '[' || c == ']' || c == ','; }, ' ');
  std::istringstream numbers{text.substr(start + key.size() + 2)};
  return {std::istream_iterator<double>{numbers}, {}};
}

/// Advances `state` from `start` by `duration`, with the classical Runge-Kutta method.
template <std::size_t Size, class Derivative>
void integrate_ode(std::array<double, Size>& state, double start, double duration, int step_count,
                   const Derivative& derivative) {
  const double step = duration / step_count;
  const auto advance = [](std::array<double, Size> from, double length, const auto& slope) {
    for (std::size_t i = 0; i < Size; ++i) from[i] += length * slope[i];
    return from;
  };
  for (int i = 0; i < step_count; ++i) {
    const double time = start + i * step;
    const auto k1 = derivative(time, state);
    const auto k2 = derivative(time + step / 2, advance(state, step / 2, k1));
    const auto k3 = derivative(time + step / 2, advance(state, step / 2, k2));
    const auto k4 = derivative(time + step, advance(state, step, k3));
    for (std::size_t j = 0; j < Size; ++j)
      state[j] += step * (k1[j] + 2 * k2[j] + 2 * k3[j] + k4[j]) / 6;
  }
}

inline Problem make_lynx_hare(const std::filesystem::path& directory) {
  const std::filesystem::path path = directory / "hudson_lynx_hare.json";
  std::vector<double> counts = read_json_numbers(path, "y_init");
  std::ranges::copy(read_json_numbers(path, "y"), std::back_inserter(counts));
  art::Observations table;
  for (std::size_t i = 0; i < counts.size(); ++i)
    table.add({.value = std::log(counts[i]), .group = i % 2 == 0 ? "hare" : "lynx"});

  const art::Truncated rate{art::Normal{1, 0.5}, 0};
  const art::Truncated interaction{art::Normal{0.05, 0.05}, 0};
  const art::LogNormal population{std::log(10), 1};
  const art::LogNormal noise{-1, 1};
  const auto model = [](Theta x, std::span<double> outputs) {
    std::array state{x[4], x[5]};
    for (std::size_t i = 0; i < outputs.size(); i += 2) {
      outputs[i] = std::log(state[0]);
      outputs[i + 1] = std::log(state[1]);
      integrate_ode(state, 0, 1, 8, [&](double, const std::array<double, 2>& y) {
        return std::array{(x[0] - x[1] * y[1]) * y[0], (x[3] * y[0] - x[2]) * y[1]};
      });
    }
  };
  Problem problem{"lynx_hare"};
  problem.set_model({{"alpha", rate},
                     {"beta", interaction},
                     {"gamma", rate},
                     {"delta", interaction},
                     {"hares", population},
                     {"lynxes", population}},
                    table, model, art::GaussianLikelihood{{"hare", noise}, {"lynx", noise}});
  const std::vector<Moments> reference{
      {0.54686, 0.06305}, {0.027747, 0.004155}, {0.8001, 0.08937},  {0.024086, 0.003528},
      {34.035, 2.917},    {5.9359, 0.5305},     {0.24806, 0.04326}, {0.25102, 0.04359}};
  for (std::size_t i = 0; i < reference.size(); ++i)
    problem.add_parameter(i, reference[i], reference[i].sd / 100);
  return problem;
}

inline Problem make_one_compartment(const std::filesystem::path& directory) {
  constexpr double dose = 30;
  constexpr double volume = 2;
  constexpr double interval = 0.5;
  art::Observations table;
  for (const double value : read_json_numbers(directory / "one_comp_mm_elim_abs.json", "C_hat"))
    table.add({.value = std::log(value), .group = "plasma"});

  const art::Truncated half_cauchy{boost::math::cauchy{0, 1}, 0};
  const auto model = [=](Theta x, std::span<double> outputs) {
    std::array concentration{0.0};
    for (int i = 0; double& output : outputs) {
      integrate_ode(
          concentration, interval * i++, interval, 5,
          [&](double time, const std::array<double, 1>& c) {
            return std::array{(dose * x[0] * std::exp(-x[0] * time) - x[2] * c[0] / (x[1] + c[0])) /
                              volume};
          });
      output = std::log(concentration[0]);
    }
  };
  Problem problem{"one_compartment"};
  problem.set_model({{"k_a", half_cauchy}, {"K_m", half_cauchy}, {"V_m", half_cauchy}}, table,
                    model, art::GaussianLikelihood{{"plasma", half_cauchy}});
  const std::vector<Moments> reference{
      {-0.278, 0.101}, {-0.073, 1.430}, {-0.075, 0.290}, {-2.065, 0.175}};
  for (std::size_t i = 0; i < reference.size(); ++i) problem.add_logarithm(i, reference[i]);
  problem.expectations = {{"P(K_m>15.05)", [](Theta x) { return x[1] > 15.05 ? 1 : 0; }, 0.025}};
  return problem;
}

}  // namespace accuracy
