#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/Eigenvalues>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/least_squares.hpp>
#include <artesian/support/random.hpp>

namespace artesian::detail {

struct PrincipalAxes {
  Matrix axes = {};       ///< Orthonormal columns, in order of decreasing variance.
  Vector variances = {};  ///< The mean square of the samples along each axis.
};

/// Householder reduction of a symmetric matrix to the tridiagonal form Qᵀ A Q. Eigen's own adds
/// seconds to the compilation of every header-only program.
struct Tridiagonalization {
  Vector diagonal;
  Vector subdiagonal;
  Matrix reflectors;  ///< Q is the product of I - 2 v vᵀ over the columns v.

  explicit Tridiagonalization(Matrix matrix)
      : diagonal(matrix.rows()),
        subdiagonal{Vector::Zero(matrix.rows() - 1)},
        reflectors{Matrix::Zero(matrix.rows(), matrix.rows() - 1)} {
    constexpr double min_norm = 1e-100;  // Its square does not underflow.
    const Index size = matrix.rows();
    for (Index k = 0; k + 1 < size; ++k) {
      Vector v = Vector::Zero(size);
      std::copy_n(&matrix(k + 1, k), size - k - 1, &v[k + 1]);
      const double norm = std::sqrt(squared_norm(v));
      if (norm < min_norm) continue;
      subdiagonal[k] = -std::copysign(norm, v[k + 1]);
      v[k + 1] -= subdiagonal[k];
      normalize(v);
      assign(reflectors.col(k), v);
      Vector w = Vector::Zero(size);
      for (Index j = k + 1; j < size; ++j) add_scaled(w, 2 * v[j], matrix.col(j));
      add_scaled(w, -dot(v, w), v);
      for (Index j = k + 1; j < size; ++j) {
        add_scaled(matrix.col(j), -w[j], v);
        add_scaled(matrix.col(j), -v[j], w);
      }
    }
    for (Index k = 0; k < size; ++k) diagonal[k] = matrix(k, k);
  }

  Vector multiply_by_q(Vector x) const {
    for (Index k = reflectors.cols() - 1; k >= 0; --k) {
      add_scaled(x, -2 * dot(reflectors.col(k), x), reflectors.col(k));
    }
    return x;
  }
};

/// The leading `count` axes, from the full eigendecomposition of the Gram matrix.
inline PrincipalAxes compute_exact_principal_axes(const Matrix& samples, Index count) {
  // The solver's convergence test assumes entries of order 1.
  Matrix gram = multiply_tn(samples, samples);
  const double max_entry = *std::max_element(gram.data(), gram.data() + gram.size());
  if (max_entry > 0) divide(gram, max_entry);
  const Tridiagonalization reduced{std::move(gram)};
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(reduced.diagonal, reduced.subdiagonal);
  PrincipalAxes result{Matrix(samples.cols(), count), Vector(count)};
  for (Index k = 0; k < count; ++k) {
    const Index source = samples.cols() - 1 - k;
    assign(result.axes.col(k), reduced.multiply_by_q(solver.eigenvectors().col(source)));
    result.variances[k] = std::max(solver.eigenvalues()[source], 0.0) * max_entry /
                          static_cast<double>(samples.rows());
  }
  return result;
}

/// At most `max_count` principal axes of the rows of `samples`, which are not centred first.
inline PrincipalAxes compute_principal_axes(const Matrix& samples, Index max_count) {
  constexpr Index oversampling = 16;
  const Index count = std::min({max_count, samples.rows(), samples.cols()});
  const Index subspace_size = count + oversampling;
  if (samples.cols() <= 2 * subspace_size) return compute_exact_principal_axes(samples, count);

  // Randomized subspace iteration (Halko, Martinsson and Tropp 2011).
  Random random{0, "principal axes"};
  Matrix image(samples.rows(), subspace_size);
  for (double& value : as_span(image)) value = random.uniform(-1, 1);
  Matrix range;
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) image = LeastSquares{std::move(image)}.q();
    range = LeastSquares{multiply_tn(samples, image)}.q();
    image = multiply_nn(samples, range);
  }
  PrincipalAxes result = compute_exact_principal_axes(image, count);
  result.axes = multiply_nn(range, result.axes);
  return result;
}

}  // namespace artesian::detail
