#pragma once

#include <utility>

#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/surrogate/gp/model.hpp>

namespace artesian::detail {

/// Maps outputs y to Lᵀy, where L Lᵀ is the precision of the residuals. A GP error model absorbs
/// smooth errors, so an emulator of these innovations spends its accuracy on what the likelihood
/// sees. It is the identity without such a model.
class OutputWhitening {
 public:
  /// `likelihood` may be null.
  OutputWhitening(const LinearizedLikelihood* likelihood, Index output_count) {
    constexpr Index max_output_count = 4000;  // The factor is dense, and so becomes the basis.
    if (likelihood == nullptr || output_count > max_output_count) return;
    Matrix precision(output_count, output_count);
    for (Index j = 0; j < output_count; ++j) {
      Vector unit = Vector::Zero(output_count);
      unit[j] = 1;
      assign(precision.col(j), likelihood->solve(unit));
      if (precision(j, j) == 0) precision(j, j) = 1;  // The row is not fitted.
    }
    if (Cholesky cholesky; cholesky.factor(precision)) lower_ = cholesky.lower();
  }

  /// `outputs` has a row for each run, as has the argument of the next function.
  Matrix whiten_rows(const Matrix& outputs) const {
    return is_identity() ? outputs : multiply_nn(outputs, lower_);
  }

  Matrix restore_rows(const Matrix& whitened) const {
    return is_identity() ? whitened : transposed(restore_columns(transposed(whitened)));
  }

  /// Converts an emulator of the whitened outputs into one of the outputs themselves.
  GpModel restore(GpModel model) const {
    if (is_identity()) return model;
    model.mean = restore_columns(model.mean).col(0);
    model.slopes = restore_columns(std::move(model.slopes));
    for (GpCluster& cluster : model.clusters) {
      Matrix basis = Matrix::Zero(lower_.rows(), cluster.basis.cols());
      for (Index k = 0; const Index output : cluster.outputs)
        set_row(basis, output, get_row(cluster.basis, k++));
      cluster.basis = restore_columns(std::move(basis));
      cluster.outputs = make_index_range(0, lower_.rows());
    }
    return model;
  }

 private:
  bool is_identity() const { return lower_.size() == 0; }

  Matrix restore_columns(Matrix columns) const {
    solve_lower_transposed(lower_, columns);
    return columns;
  }

  Matrix lower_;
};

}  // namespace artesian::detail
