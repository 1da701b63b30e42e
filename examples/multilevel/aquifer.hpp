#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/model/levels.hpp>

#include "band_solver.hpp"

// Steady flow in a square confined aquifer, in metres and days. Rivers fix the heads in the west
// and the east, no water crosses the other sides, rain recharges it and three well fields pump.

namespace example::aquifer {

using artesian::Index;

struct Location {
  double x;
  double y;
};

inline constexpr double side = 1000;
inline constexpr double thickness = 10;
inline constexpr double west_head = 10;
inline constexpr double east_head = 0;
inline constexpr double head_sd = 0.1;

struct Stresses {
  double recharge = 1e-3;
  double pumping = 250;  ///< Of each well field.
};

/// The pilot points are the centres of 10 by 5 rectangles, numbered northwards and then eastwards.
inline constexpr int pilots_x = 10;
inline constexpr int pilots_y = 5;
inline constexpr int pilot_count = pilots_x * pilots_y;
inline constexpr double mean_log_conductivity = 2.3;

/// The centre of one of `count` equal parts of a side.
inline double centre(Index index, Index count) {
  return side * (static_cast<double>(index) + 0.5) / static_cast<double>(count);
}

/// The pilot points' log conductivities, and then the length scale of their interpolation.
inline artesian::Parameters parameters() {
  artesian::GaussianBlock field{
      .mean = artesian::Vector::Constant(pilot_count, mean_log_conductivity),
      .covariance = artesian::Matrix(pilot_count, pilot_count)};
  for (Index i = 0; i < pilot_count; ++i) {
    field.names.push_back("log_k_" + std::to_string(i + 1));
    for (Index j = 0; j < pilot_count; ++j) {
      const double distance =
          std::hypot(centre(i / pilots_y, pilots_x) - centre(j / pilots_y, pilots_x),
                     centre(i % pilots_y, pilots_y) - centre(j % pilots_y, pilots_y));
      field.covariance(i, j) = 0.25 * std::exp(-distance / 300);
    }
  }
  artesian::Parameters priors;
  priors.add(field);
  priors.add("length", artesian::LogUniform{100, 400});
  return priors;
}

/// Kriging along one axis, from `Count` pilot points to `N` cell centres. The Matérn 3/2 kernel is
/// a product over the two axes, so two of these interpolate the whole field.
template <int N, int Count>
Eigen::Matrix<double, N, Count> kriging_weights(double length) {
  Eigen::Array<double, N + Count, Count> kernel;
  for (Index j = 0; j < Count; ++j) {
    for (Index i = 0; i < N + Count; ++i)
      kernel(i, j) = (i < N ? centre(i, N) : centre(i - N, Count)) - centre(j, Count);
  }
  kernel = kernel.abs() * (std::sqrt(3.0) / length);
  kernel = (1 + kernel) * (-kernel).exp();
  // Column operations that turn the pilot points' own rows into the identity solve for the others.
  for (Index j = 0; j < Count; ++j) {
    kernel.col(j) *= 1 / kernel(N + j, j);
    for (Index other = 0; other < Count; ++other) {
      const double factor = kernel(N + j, other);
      if (other != j) kernel.col(other) -= factor * kernel.col(j);
    }
  }
  return kernel.template topRows<N>();
}

/// The aquifer on `N` by `N` finite volumes. Heads converge with the square of the cell size.
template <int N>
class Model {
 public:
  /// It gives the heads at the table's `x` and `y`.
  explicit Model(const artesian::Observations& table, const Stresses& stresses = {})
      : sources_(N, N), resistance_(N, N) {
    for (Index row = 0; row < table.size(); ++row) {
      const auto i = static_cast<std::size_t>(row);
      wells_.push_back(
          {make_interpolant(table.covariate("x")[i]), make_interpolant(table.covariate("y")[i])});
    }
    for (Index cell = 0; cell < sources_.size(); ++cell) {
      sources_(cell) = stresses.recharge * (side / N) * (side / N);
      for (const auto [x, y] : {Location{300, 700}, Location{550, 300}, Location{750, 650}})
        sources_(cell) -= stresses.pumping * compute_pumping_fraction(cell / N, x) *
                          compute_pumping_fraction(cell % N, y);
    }
  }

  void operator()(std::span<const double> theta, std::span<double> heads) {
    interpolate(theta);
    solver_.solve([this](std::size_t cell) { return make_equation(static_cast<Index>(cell)); });
    for (std::size_t i = 0; i < wells_.size(); ++i) {
      const auto [x, y] = wells_[i];
      const auto along_y = [&, y = y](std::size_t column) {
        const double south = solver_.head(column * N + y.cell);
        return south + y.weight * (solver_.head(column * N + y.cell + 1) - south);
      };
      heads[i] = (1 - x.weight) * along_y(x.cell) + x.weight * along_y(x.cell + 1);
    }
  }

 private:
  using Solver = BandSolver<std::size_t{N}>;

  struct Interpolant {
    std::size_t cell;
    double weight;  // Of the next cell.
  };

  static Interpolant make_interpolant(double coordinate) {
    const double position = coordinate / side * N - 0.5;
    const double cell = std::clamp(std::floor(position), 0.0, N - 2.0);
    return {static_cast<std::size_t>(cell), position - cell};
  }

  // A well field is a Gaussian patch, integrated over the cells: every grid pumps the same water.
  static double compute_pumping_fraction(Index cell, double well_centre) {
    const auto compute_cdf = [&](Index edge) {
      return std::erf((side * static_cast<double>(edge) / N - well_centre) / 100) / 2;
    };
    return compute_cdf(cell + 1) - compute_cdf(cell);
  }

  void interpolate(std::span<const double> theta) {
    using Pilots = Eigen::Matrix<double, pilots_y, pilots_x>;
    const Pilots deviations =
        Eigen::Map<const Pilots>{theta.data()}.array() - mean_log_conductivity;
    const Eigen::Matrix<double, N, pilots_x> transects =
        kriging_weights<N, pilots_y>(theta[pilot_count]).lazyProduct(deviations);
    const auto along_x = kriging_weights<N, pilots_x>(theta[pilot_count]);
    for (Index x = 0; x < N; ++x) {
      Eigen::Array<double, N, 1> sum = Eigen::Array<double, N, 1>::Constant(mean_log_conductivity);
      for (Index j = 0; j < pilots_x; ++j) sum += along_x(x, j) * transects.col(j).array();
      resistance_.col(x) = (-sum).exp() * (0.5 / thickness);
    }
  }

  typename Solver::Equation make_equation(Index cell) const {
    const Index x = cell / N;
    const Index y = cell % N;
    const auto compute_conductance = [&](bool exists, Index other) {
      return exists ? 1 / (resistance_(cell) + resistance_(other)) : 0;
    };
    const double north = compute_conductance(y + 1 < N, cell + 1);
    const double east = compute_conductance(x + 1 < N, cell + N);
    const double river = x == 0 || x + 1 == N ? 1 / resistance_(cell) : 0;
    return {north + east + compute_conductance(y > 0, cell - 1) +
                compute_conductance(x > 0, cell - N) + river,
            north, east, sources_(cell) + river * (x == 0 ? west_head : east_head)};
  }

  std::vector<std::array<Interpolant, 2>> wells_;
  Eigen::ArrayXXd sources_;
  Eigen::ArrayXXd resistance_;  // From a cell's centre to any of its faces.
  Solver solver_;
};

/// Heads at 48 fitted and 8 held-out wells: those of a field drawn from the prior, on the finest
/// grid, with noise.
inline artesian::Observations observations() {
  artesian::Random random{1, "aquifer"};
  std::vector<artesian::Observation> rows;
  artesian::Observations wells;
  for (Index i = 0; i < 56; ++i) {
    const double x = 70 + 0.86 * (centre(i / 7, 8) + random.uniform(-50, 50));
    const double y = 70 + 0.86 * (centre(i % 7, 7) + random.uniform(-50, 50));
    rows.push_back({.name = "well_" + std::to_string(i + 1),
                    .sd = head_sd,
                    .group = "head",
                    .held_out = i % 7 == (3 * (i / 7)) % 7,
                    .covariates = {{"x", x}, {"y", y}}});
    wells.add(rows.back());
  }
  const artesian::Parameters prior = parameters();
  const artesian::Vector truth = prior.values(prior.draw(random));
  std::vector<double> heads(rows.size());
  Model<64>{wells}({truth.data(), pilot_count + 1}, heads);
  artesian::Observations table;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].value = heads[i] + head_sd * random.normal();
    table.add(rows[i]);
  }
  return table;
}

/// A model has a mutable workspace, so each worker gets an instance. The table must outlive the
/// level.
template <int N>
auto make_level(const artesian::Observations& table, double seconds) {
  return artesian::Level{artesian::PerWorker{[&table] { return Model<N>{table}; }},
                         {.cost = seconds}};
}

inline auto levels(const artesian::Observations& table) {
  return artesian::Levels{make_level<8>(table, 2e-6), make_level<16>(table, 8e-6),
                          make_level<32>(table, 5e-5), make_level<64>(table, 5e-4)};
}

}  // namespace example::aquifer
