#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include <artesian/io/table.hpp>

#include "accuracy/problem.hpp"

// The benchmark of Aristoff and Bangerth (2023): −∇·(a∇u) = 10 on the unit square, with u = 0 on
// its boundary and a constant on each of 8 × 8 blocks.

namespace accuracy {

/// Bilinear elements on a 32 × 32 grid, solved by a banded LDLᵀ factorization.
class PoissonModel {
 public:
  static constexpr int block_count = 8;    ///< Along each side.
  static constexpr int sensor_count = 13;  ///< Along each side.

  void operator()(Theta coefficients, std::span<double> outputs) {
    assemble(coefficients);
    solve();
    for (int i = 1, row = 0; i <= sensor_count; ++i) {
      for (int j = 1; j <= sensor_count; ++j)
        outputs[static_cast<std::size_t>(row++)] = interpolate(i / 14.0, j / 14.0);
    }
  }

 private:
  static constexpr int cell_count = 32;
  static constexpr int side = cell_count - 1;  // Interior nodes.
  static constexpr int node_count = side * side;
  static constexpr int bandwidth = side + 1;

  // Negative on the boundary.
  static int get_node(int x, int y) {
    return x < 1 || x > side || y < 1 || y > side ? -1 : (x - 1) + side * (y - 1);
  }

  void assemble(Theta coefficients) {
    constexpr int cells_per_block = cell_count / block_count;
    // By the number of coordinates in which two corners of a cell differ.
    constexpr std::array stiffness{2.0 / 3, -1.0 / 6, -1.0 / 3};
    band_.setZero();
    for (int y = 0; y < cell_count; ++y) {
      for (int x = 0; x < cell_count; ++x) {
        const int block = x / cells_per_block + block_count * (y / cells_per_block);
        for (int a = 0; a < 4; ++a) {
          const int column = get_node(x + a % 2, y + a / 2);
          for (int b = a; b < 4 && column >= 0; ++b) {
            const int row = get_node(x + b % 2, y + b / 2);
            const int distance = std::abs(a % 2 - b % 2) + std::abs(a / 2 - b / 2);
            if (row < 0) continue;
            band_(row - column, column) += coefficients[static_cast<std::size_t>(block)] *
                                           stiffness[static_cast<std::size_t>(distance)];
          }
        }
      }
    }
  }

  // Columns are padded with zeros, so that every update has a fixed length.
  void solve() {
    heads_.setZero();
    heads_.head(node_count).setConstant(10.0 / (cell_count * cell_count));
    for (int k = 0; k < node_count; ++k) {
      const auto column = band_.col(k);
      const double inverse_pivot = 1 / column[0];
      constexpr int half = bandwidth / 2;
      for (int i = 1; i <= half; ++i)
        band_.col(k + i).head<bandwidth>() -=
            column[i] * inverse_pivot * column.segment<bandwidth>(i);
      for (int i = half + 1; i <= bandwidth; ++i)
        band_.col(k + i).head<half>() -= column[i] * inverse_pivot * column.segment<half>(i);
      heads_.segment<bandwidth>(k + 1) -= heads_[k] * inverse_pivot * column.segment<bandwidth>(1);
    }
    for (int k = node_count - 1; k >= 0; --k) {
      heads_[k] -= band_.col(k).segment<bandwidth>(1).dot(heads_.segment<bandwidth>(k + 1));
      heads_[k] /= band_(0, k);
    }
  }

  double interpolate(double x, double y) const {
    const auto left = static_cast<int>(x * cell_count);
    const auto bottom = static_cast<int>(y * cell_count);
    const auto interpolate_along_x = [&](int row) {
      return std::lerp(heads_[get_node(left, row)], heads_[get_node(left + 1, row)],
                       x * cell_count - left);
    };
    return std::lerp(interpolate_along_x(bottom), interpolate_along_x(bottom + 1),
                     y * cell_count - bottom);
  }

  art::Matrix band_{bandwidth + bandwidth / 2 + 4,
                    node_count + bandwidth};  // By offset and column.
  art::Vector heads_{node_count + bandwidth};
};

inline std::vector<double> read_column(const std::filesystem::path& path, std::string_view name) {
  const art::Table table = art::read_table(path);
  std::vector<double> values;
  for (Index row = 0; row < table.rows(); ++row)
    values.push_back(table.number(row, table.column(name)).value());
  return values;
}

inline art::Posterior calibrate_poisson(const std::filesystem::path& directory,
                                        const AnySampler& sampler, std::uint64_t seed) {
  art::Observations table;
  for (const double value : read_column(directory / "measurements.csv", "z"))
    table.add({.value = value, .sd = 0.05});
  return art::BayesianCalibrator{PoissonModel{}, sampler}.calibrate(
      make_parameters(64, art::LogNormal{4, 2}), table, {.seed = seed});
}

struct PoissonOutcome {
  double squared_error = 0;  ///< The benchmark's e²: the sum of the means' squared relative errors.
  Index unreliable_count = 0;
  Index distant_count = 0;   ///< Means over 5 reported Monte Carlo errors from the reference.
  Index unmarked_count = 0;  ///< Those among them that are called reliable.

  PoissonOutcome(const std::filesystem::path& directory, const art::Summary& summary) {
    const std::vector<double> reference = read_column(directory / "posterior_means.csv", "mean");
    for (std::size_t k = 0; k < reference.size(); ++k) {
      if (k == 1 || k == 8) continue;  // These two references break the problem's symmetry.
      const art::Estimate& estimate = summary.estimates[k];
      const double error = estimate.mean - reference[k];
      const bool is_distant = std::abs(error) > 5 * estimate.mcse;
      squared_error += std::pow(error / reference[k], 2);
      unreliable_count += estimate.is_mcse_reliable ? 0 : 1;
      distant_count += is_distant ? 1 : 0;
      unmarked_count += is_distant && estimate.is_mcse_reliable ? 1 : 0;
    }
  }
};

}  // namespace accuracy
