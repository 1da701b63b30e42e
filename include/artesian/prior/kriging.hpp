#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include <artesian/error_model/solvers/dense.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/spatial/kd_tree.hpp>
#include <artesian/prior/field_options.hpp>
#include <artesian/prior/fixed_kernel.hpp>

namespace artesian::detail {

/// The covariance function of a field. It takes points as columns, after `to_kernel_frame`.
class FieldCovariance {
 public:
  /// An error names the `subject`.
  FieldCovariance(const FixedKernel& kernel, const std::vector<std::string>& coordinates,
                  const Anisotropy& anisotropy, const std::string& subject)
      : anisotropy_{anisotropy} {
    check_positive("anisotropy.ratio of " + subject, anisotropy.ratio);
    check_finite("anisotropy.angle of " + subject, anisotropy.angle);
    if (coordinates.size() < 2 && anisotropy.ratio != 1)
      fail(subject, " has an anisotropy, which needs two coordinates");
    // The default scale of an input is its range in the table, which is 1 here.
    Observations table;
    for (const double x : {0.0, 1.0}) {
      Observation row{.value = x};
      for (const std::string& name : coordinates) row.covariates[name] = x;
      table.add(row);
    }
    Parameters hyperparameters;
    Binding binding{table, hyperparameters};
    GpTerm term;
    KernelBinding kernel_binding{binding, term, {coordinates.begin(), coordinates.end()}};
    covariance_ = kernel(kernel_binding);
    if (term.inputs.size() != coordinates.size())
      fail("the kernel of ", subject, " may use only the inputs ", format_quoted_list(coordinates));
    if (hyperparameters.dimension() > 0) {
      fail("the kernel of ", subject, " needs a Fixed value for '",
           at(hyperparameters.names(), hyperparameters.parameter_index(0)), "'");
    }
    values_ = hyperparameters.values({});
  }

  /// Transposes `points`, and rotates and stretches them so that the kernel is isotropic.
  Matrix to_kernel_frame(const Matrix& points) const {
    Matrix result = transposed(points);
    const double angle = anisotropy_.angle * std::numbers::pi / 180;
    for (Index j = 0; j < result.cols() && result.rows() >= 2; ++j) {
      result(0, j) = std::cos(angle) * points(j, 0) + std::sin(angle) * points(j, 1);
      result(1, j) =
          anisotropy_.ratio * (std::cos(angle) * points(j, 1) - std::sin(angle) * points(j, 0));
    }
    return result;
  }

  BoundKernel kernel() const { return {covariance_, values_}; }

  Vector compute_inverse_ranges(const Matrix& points) const {
    return kernel().compute_inverse_ranges(points, 1.15);
  }

 private:
  Covariance covariance_;
  Vector values_;
  Anisotropy anisotropy_;
};

/// Simple kriging from the nearest of some data points.
class LocalKriging {
 public:
  struct Weights {
    std::vector<Index> indices = {};  ///< Of the data points.
    Vector coefficients = {};
    double variance = 0;  ///< Of the kriging error.
  };

  /// The relative nugget that keeps the matrices of a smooth kernel positive definite.
  static constexpr double relative_nugget = 1e-6;

  /// `points` are in the kernel's frame, and the first of them have the `error_variances`.
  /// `covariance` must outlive this object.
  LocalKriging(const FieldCovariance& covariance, Matrix points, Vector error_variances)
      : covariance_{&covariance},
        points_{std::move(points)},
        error_variances_{std::move(error_variances)},
        inverse_ranges_{covariance.compute_inverse_ranges(points_)},
        tree_{scale_rows(points_, inverse_ranges_)},
        neighbour_count_{points_.cols() <= max_exact_count ? max_exact_count
                                                           : default_neighbour_count} {}

  const Matrix& points() const { return points_; }
  Index neighbour_count() const { return neighbour_count_; }

  /// For `target`, from the data points with indices below `index_limit`.
  Weights compute_weights(const Vector& target, Index index_limit) {
    const Vector query = scale_rows(target, inverse_ranges_);
    Weights result;
    for (const auto& neighbour : tree_.find_nearest(query.data(), neighbour_count_, index_limit))
      result.indices.push_back(neighbour.second);
    const Index count = std::ssize(result.indices);
    const Matrix local_points = join_columns(take_columns(points_, result.indices), target);
    const bool is_factored = cholesky_.factor(count + 1, [&](Index row, PanelView panel) {
      covariance_->kernel()(view_points(local_points), row,
                            view_points(local_points, 0, panel.cols()), panel);
      for (Index j = row; j < panel.cols(); ++j) {
        const bool has_error = j < count && at(result.indices, j) < error_variances_.size();
        panel(j - row, j) *= 1 + relative_nugget;
        if (has_error) panel(j - row, j) += error_variances_[at(result.indices, j)];
      }
    });
    if (!is_factored) fail("the kernel of a field is not positive definite at its points");
    // The last row of L⁻¹ is (−coefficients, 1) / sd.
    Vector last_row = Vector::Zero(count + 1);
    last_row[count] = 1;
    cholesky_.solve_transposed(last_row);
    result.variance = 1 / (last_row[count] * last_row[count]);
    result.coefficients = last_row.head(count);
    scale(result.coefficients, -1 / last_row[count]);
    return result;
  }

 private:
  static constexpr Index default_neighbour_count = 35;
  static constexpr Index max_exact_count = 100;

  const FieldCovariance* covariance_;
  Matrix points_;
  Vector error_variances_;
  Vector inverse_ranges_;
  KdTree tree_;
  Index neighbour_count_;
  Cholesky cholesky_;
};

}  // namespace artesian::detail
