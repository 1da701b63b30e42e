#pragma once

#include <artesian/numerics/linalg/tile.hpp>

namespace artesian {

/// Covariance matrices are built and factored in horizontal panels of this many rows.
inline constexpr Index panel_rows = detail::Tile<double>::rows;

/// `panel_rows` rows of a matrix, such as the points that a `Covariance` receives.
using Panel = Eigen::Array<double, panel_rows, Eigen::Dynamic>;

/// One column of a `Panel`.
using PanelColumn = Eigen::Array<double, panel_rows, 1>;

/// A writable view of a `Panel`.
using PanelView = Eigen::Map<Panel>;

}  // namespace artesian
