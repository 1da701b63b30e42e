#pragma once

#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iomanip>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/posterior.hpp>

namespace example {

/// A mildly nonlinear model of any size that costs a few nanoseconds for each output, so that the
/// library's overhead dominates. The last fifth of the rows is held out.
struct SizedProblem {
  using Index = artesian::Index;
  using Model = std::function<void(std::span<const double>, std::span<double>)>;

  artesian::Parameters parameters;
  artesian::Observations table;
  std::vector<double> coefficients;  // Each row mixes two neighbouring parameters.

  /// `structure` is the amplitude of a smooth pattern that the model lacks.
  SizedProblem(Index dimension, Index row_count, double structure = 0) {
    artesian::Random random{1, "sized problem"};
    std::vector<double> truth;
    for (Index j = 0; j < dimension; ++j) {
      parameters.add("p" + std::to_string(j), artesian::Uniform{-1, 1});
      truth.push_back(random.uniform(-0.5, 0.5));
    }
    for (Index i = 0; i < row_count; ++i) coefficients.push_back(random.uniform(-1, 1));
    std::vector<double> exact(coefficients.size());
    model()(truth, exact);
    for (double time = 0; const double value : exact) {
      const double x = random.uniform();
      const double y = random.uniform();
      const double discrepancy = std::sin(time / 300) + std::sin(5 * x) * std::cos(4 * y);
      table.add({.value = value + structure * discrepancy + 0.1 * random.normal(),
                 .sd = 0.1,
                 .held_out = time >= 0.8 * static_cast<double>(row_count),
                 .covariates = {{"time", time}, {"x", x}, {"y", y}}});
      time += 1;
    }
  }

  Model model() const {
    return [this](std::span<const double> theta, std::span<double> simulated) {
      for (std::size_t i = 0, j = 0; i < simulated.size(); ++i) {
        const double value = theta[j];
        j = j + 1 == theta.size() ? 0 : j + 1;
        simulated[i] = value + coefficients[i] * theta[j] * (1 + 0.3 * value);
      }
    };
  }

  void write(const std::filesystem::path& path) const {
    std::ofstream file{path};
    file << std::setprecision(10) << "name,value,sd,group,time,x,y\n";
    for (std::size_t i = 0; i < coefficients.size(); ++i) {
      file << "row_" << i << ',' << table.value(static_cast<Index>(i)) << ",0.1,head";
      for (const char* name : {"time", "x", "y"}) file << ',' << table.covariate(name)[i];
      file << '\n';
    }
  }

  /// Eight chains of independent draws.
  artesian::Posterior draw_prior_chains(Index draws) const {
    artesian::Random random{1, "prior chains"};
    artesian::Draws result{.chains = std::vector<std::vector<artesian::Draw>>(8)};
    for (auto& chain : result.chains) {
      while (8 * std::ssize(chain) < draws) chain.push_back({parameters.draw(random)});
    }
    return {parameters, std::move(result), {std::vector<artesian::RunStatistics>(1)}};
  }
};

}  // namespace example
