#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/SparseCholesky>

#include <artesian/support/arrays.hpp>

// Steady flow in the unit square. The head is 1 in the west and 0 in the east, no water crosses the
// other sides, and recharge enters everywhere.
namespace example::field {

using artesian::Index;

struct Location {
  double x;
  double y;
};

/// The cell centres of a grid, a row for each. Cells are numbered northward and then eastward.
inline artesian::Matrix make_cell_centres(Index cells_per_side) {
  artesian::Matrix centres(cells_per_side * cells_per_side, 2);
  const double width = 1 / static_cast<double>(cells_per_side);
  for (Index cell = 0; cell < centres.rows(); ++cell) {
    const Index column = cell / cells_per_side;
    centres(cell, 0) = (static_cast<double>(column) + 0.5) * width;
    centres(cell, 1) = (static_cast<double>(cell % cells_per_side) + 0.5) * width;
  }
  return centres;
}

/// Finite volumes, with one log conductivity for each cell.
class FlowModel {
 public:
  /// `recharge` has a rate for each cell. The outputs are the heads of the cells at `wells`.
  FlowModel(artesian::Vector recharge, std::span<const Location> wells)
      : side_{std::lround(std::sqrt(recharge.size()))}, recharge_{std::move(recharge)} {
    const auto to_index = [this](double x) {
      return static_cast<Index>(x * static_cast<double>(side_));
    };
    for (const auto [x, y] : wells) well_cells_.push_back(to_index(x) * side_ + to_index(y));
  }

  bool operator()(std::span<const double> log_conductivity, std::span<double> heads) const {
    const Index cell_count = recharge_.size();
    // From a cell's centre to one of its faces.
    const Eigen::ArrayXd resistance =
        (-Eigen::Map<const Eigen::ArrayXd>{log_conductivity.data(), cell_count}).exp() / 2;
    artesian::Vector sources = recharge_ / static_cast<double>(cell_count);
    std::vector<Eigen::Triplet<double, Index>> entries;
    for (Index cell = 0; cell < cell_count; ++cell) {
      const auto connect = [&](Index neighbour) {
        const double conductance = 1 / (resistance[cell] + resistance[neighbour]);
        entries.emplace_back(cell, cell, conductance);
        entries.emplace_back(neighbour, neighbour, conductance);
        entries.emplace_back(neighbour, cell, -conductance);
      };
      if ((cell + 1) % side_ > 0) connect(cell + 1);
      if (cell + side_ < cell_count) connect(cell + side_);
      if (cell < side_ || cell + side_ >= cell_count)
        entries.emplace_back(cell, cell, 1 / resistance[cell]);
      if (cell < side_) sources[cell] += 1 / resistance[cell];
    }
    Eigen::SparseMatrix<double> matrix(cell_count, cell_count);
    matrix.setFromTriplets(entries.begin(), entries.end());
    const Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> solver{matrix};
    if (solver.info() != Eigen::Success) return false;
    const artesian::Vector solution = solver.solve(sources);
    for (std::size_t i = 0; i < heads.size(); ++i) heads[i] = solution[well_cells_[i]];
    return true;
  }

 private:
  Index side_;
  artesian::Vector recharge_;
  std::vector<Index> well_cells_;
};

}  // namespace example::field
