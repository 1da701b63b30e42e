#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Eigenvalues>

#include <artesian/core/distributions.hpp>
#include <artesian/error_model/solvers/dense.hpp>
#include <artesian/error_model/solvers/sites.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian::detail {

/// Replaces the many rows of a site by a few pseudo-observations with the same GP posterior.
///
/// Within a site a smooth GP is nearly a polynomial in the free input, so it is fixed by its values
/// at a few nodes. These are the Gauss quadrature nodes of the site's weighted rows. Their
/// Lagrange polynomials are orthogonal over those rows, so the pseudo-observations are independent,
/// and the result is again plain GP regression. Nodes are added until the GP's variance outside the
/// polynomials is negligible; a site that would need too many is not merged.
class RepeatedSites {
 public:
  /// `tolerance` bounds the standard deviation that is neglected, in noise standard deviations,
  /// over all sites together. The log-likelihood of a good fit changes by about that much.
  void merge(const Sites& sites, const BoundKernel& kernel, const Matrix& points,
             const Eigen::Ref<const Vector>& weights, double tolerance) {
    points_.resize(points.rows(), points.cols());
    weights_.resize(points.cols());
    basis_.resize(points.cols(), max_node_count);
    ranges_.clear();
    size_ = 0;
    const double variance_tolerance = tolerance * tolerance / static_cast<double>(points.cols());
    for (Index s = 0; s < sites.count(); ++s) {
      RowRange range{.first = at(sites.starts, s),
                     .row_count = at(sites.starts, s + 1) - at(sites.starts, s)};
      const Points site_points = view_points(points, range.first, range.row_count);
      const auto site_weights =
          as_vector(as_span(weights).subspan(to_size(range.first), to_size(range.row_count)));
      if (range.row_count > 1) {
        range.node_count =
            find_nodes(kernel, site_points, site_weights, sites.free_input, range.first,
                       variance_tolerance * static_cast<double>(range.row_count));
      }
      if (range.node_count == 0) {
        std::copy_n(site_points.data(), site_points.size(), &points_(0, size_));
        std::copy_n(site_weights.data(), range.row_count, &weights_[size_]);
      }
      size_ += range.node_count == 0 ? range.row_count : range.node_count;
      if (range.node_count == 0 && !ranges_.empty() && ranges_.back().node_count == 0) {
        ranges_.back().row_count += range.row_count;
      } else {
        ranges_.push_back(range);
      }
    }
  }

  Points points() const { return view_points(points_, 0, size_); }
  Eigen::Ref<const Vector> weights() const { return weights_.head(size_); }

  /// The length of what `project` writes.
  Index projected_size() const {
    Index total = 0;
    for (const RowRange& range : ranges_) total += range.row_count + range.node_count;
    return total;
  }

  /// Splits weighted residuals into those of the pseudo-observations and, after them, the component
  /// of each merged row that the GP cannot explain. Inner products are preserved.
  void project(const Eigen::Ref<const Vector>& rows, Eigen::Ref<Vector> out) const {
    Index node = 0;
    Index remainder_index = size_;
    for (const RowRange& range : ranges_) {
      Index& index = range.node_count == 0 ? node : remainder_index;
      Segment segment{&out[index], range.row_count};
      std::copy_n(rows.data() + range.first, range.row_count, segment.data());
      index += range.row_count;
      for (Index k = 0; k < range.node_count; ++k, ++node) {
        out[node] = dot(get_direction(range, k), segment);
        add_scaled(segment, -out[node], get_direction(range, k));
      }
    }
  }

  /// The inverse of `project`.
  void restore(const Eigen::Ref<const Vector>& projected, Eigen::Ref<Vector> rows) const {
    Index node = 0;
    Index remainder_index = size_;
    for (const RowRange& range : ranges_) {
      Index& index = range.node_count == 0 ? node : remainder_index;
      Segment segment{&rows[range.first], range.row_count};
      std::copy_n(projected.data() + index, range.row_count, segment.data());
      index += range.row_count;
      for (Index k = 0; k < range.node_count; ++k)
        add_scaled(segment, projected[node++], get_direction(range, k));
    }
  }

 private:
  static constexpr Index max_node_count = 24;
  using Segment = Eigen::Map<Vector>;
  using NodeMatrix =
      Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, max_node_count, max_node_count>;
  using NodeVector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, max_node_count, 1>;

  struct RowRange {
    Index first = 0;
    Index row_count = 0;
    Index node_count = 0;  // Zero for rows that are not merged.
  };

  Eigen::Map<const Vector> get_direction(const RowRange& range, Index node) const {
    return {&basis_(range.first, node), range.row_count};
  }

  // Lanczos iteration gives the orthogonal polynomials, and their recurrence gives the nodes
  // (Golub and Welsch 1969). Returns the number of nodes, or zero if the site cannot be merged.
  Index find_nodes(const BoundKernel& kernel, const Points& points,
                   const Eigen::Ref<const Vector>& weights, Index input, Index first,
                   double variance_tolerance) {
    const Index rows = points.cols();
    abscissas_.resize(rows);
    for (Index i = 0; i < rows; ++i) abscissas_[i] = points(input, i);
    const auto [low, high] = std::ranges::minmax(as_span(abscissas_));
    shift(abscissas_, -low);
    if (high > low) scale(abscissas_, 1 / (high - low));
    double neglected_variance = fill_kernel(kernel, points, weights);
    variance_tolerance =
        std::max(variance_tolerance, 1e-14 * neglected_variance);  // The level of rounding error.

    const Index node_limit = std::min(max_node_count, rows - 1);
    polynomials_.resize(rows, node_limit);
    NodeVector diagonal(node_limit);
    NodeVector subdiagonal(node_limit);
    const double weight = std::sqrt(squared_norm(weights));
    next_ = weights;
    scale(next_, 1 / weight);
    for (Index k = 0; k < node_limit; ++k) {
      assign(polynomials_.col(k), next_);
      weighted_ = next_;
      multiply(weighted_, weights);
      neglected_variance -= compute_quadratic_form(weighted_);
      multiply(next_, abscissas_);
      diagonal[k] = dot(next_, polynomials_.col(k));
      for (Index j = k; j >= 0; --j)
        add_scaled(next_, -dot(next_, polynomials_.col(j)), polynomials_.col(j));
      subdiagonal[k] = std::sqrt(squared_norm(next_));
      if (neglected_variance <= variance_tolerance) {
        eigensolver_.computeFromTridiagonal(diagonal.head(k + 1), subdiagonal.head(k));
        add_nodes(points, input, first, Interval{low, high}, weight);
        return k + 1;
      }
      if (subdiagonal[k] < 1e-7) break;  // The next polynomial would be rounding error.
      scale(next_, 1 / subdiagonal[k]);
    }
    return 0;
  }

  // The site's kernel matrix up to each panel's diagonal block. Returns the weighted trace.
  double fill_kernel(const BoundKernel& kernel, const Points& points,
                     const Eigen::Ref<const Vector>& weights) {
    panels_.resize(std::max(panels_.size(), to_size(points.cols() / panel_rows + 1)));
    double trace = 0;
    for (Index row = 0; row < points.cols(); row += panel_rows) {
      const Index end = std::min(row + panel_rows, points.cols());
      Panel& panel = at(panels_, row / panel_rows);
      if (panel.cols() < end) panel.resize(panel_rows, end);
      kernel(points, row, Points{points.data(), points.rows(), end},
             PanelView{panel.data(), panel_rows, end});
      for (Index i = row; i < end; ++i) trace += panel(i - row, i) * weights[i] * weights[i];
    }
    return trace;
  }

  // xᵀ K x.
  double compute_quadratic_form(const Vector& x) const {
    double sum = 0;
    for (Index row = 0; row < x.size(); row += panel_rows) {
      const Panel& panel = at(panels_, row / panel_rows);
      PanelColumn product = PanelColumn::Zero();
      for (Index j = 0; j < std::min(row + panel_rows, x.size()); ++j) {
        product += (j < row ? 2 * x[j] : x[j]) * panel.col(j);
      }
      sum += (product * load_panel_column(x, row)).sum();
    }
    return sum;
  }

  void add_nodes(const Points& points, Index input, Index first, Interval range, double weight) {
    const NodeMatrix& vectors = eigensolver_.eigenvectors();
    for (Index k = 0; k < vectors.cols(); ++k) {
      std::copy_n(points.data(), points.rows(), &points_(0, size_ + k));
      points_(input, size_ + k) =
          std::lerp(range.lower, range.upper, eigensolver_.eigenvalues()[k]);
      weights_[size_ + k] = weight * vectors(0, k);  // Its sign is that of the direction below.
      Segment segment{&basis_(first, k), points.cols()};
      std::ranges::fill(as_span(segment), 0);
      for (Index j = 0; j < vectors.rows(); ++j)
        add_scaled(segment, vectors(j, k), polynomials_.col(j));
    }
  }

  Matrix points_;
  Vector weights_;
  Matrix basis_;  // Each merged site's orthonormal directions, in the rows of that site.
  std::vector<RowRange> ranges_;
  Index size_ = 0;

  // Workspace for one site.
  std::vector<Panel> panels_;
  Vector abscissas_;
  Vector next_;
  Vector weighted_;
  Matrix polynomials_;
  Eigen::SelfAdjointEigenSolver<NodeMatrix> eigensolver_;
};

}  // namespace artesian::detail
