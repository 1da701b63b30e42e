#pragma once

#include <span>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

inline Vector compute_mean_column(const Matrix& matrix) {
  Vector mean = Vector::Zero(matrix.rows());
  for (Index j = 0; j < matrix.cols(); ++j) add_scaled(mean, 1, matrix.col(j));
  divide(mean, static_cast<double>(matrix.cols()));
  return mean;
}

inline Matrix subtract_mean_column(Matrix matrix) {
  const Vector mean = compute_mean_column(matrix);
  for (Index j = 0; j < matrix.cols(); ++j) add_scaled(matrix.col(j), -1, mean);
  return matrix;
}

/// An ensemble, with a column for each member.
struct Members {
  std::vector<Index> ids = {};  ///< They key a member's prior draw, its noise and its fold.
  Matrix scores = {};
  Matrix hyperparameters = {};  ///< As normal scores.
  Matrix outputs = {};
  Vector log_likelihoods = {};

  Index size() const { return std::ssize(ids); }

  /// `indices` ascend.
  void retain(std::span<const Index> indices) {
    const Index count = std::ssize(indices);
    for (Index j = 0; j < count; ++j) {
      const Index source = at(indices, j);
      if (source == j) continue;
      at(ids, j) = at(ids, source);
      log_likelihoods[j] = log_likelihoods[source];
      for (Matrix* matrix : {&scores, &hyperparameters, &outputs})
        assign(matrix->col(j), matrix->col(source));
    }
    resize(count);
  }

  /// New members are not initialized.
  void resize(Index count) {
    ids.resize(to_size(count));
    log_likelihoods.conservativeResize(count);
    for (Matrix* matrix : {&scores, &hyperparameters, &outputs})
      matrix->conservativeResize(Eigen::NoChange, count);
  }

  void serialize(StateArchive& archive) {
    archive("ids", ids);
    archive("scores", scores);
    archive("hyperparameters", hyperparameters);
    archive("outputs", outputs);
    archive("log_likelihoods", log_likelihoods);
  }
};

}  // namespace artesian::detail
