#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/core/draws.hpp>
#include <artesian/numerics/linalg/matrices.hpp>

namespace artesian::detail {

/// A differentiable approximation of a Gaussian log-likelihood that needs no model run.
///
/// It is fitted to the whitened outputs, and to the remainder that their squares leave. That
/// follows curved ridges, which no Gaussian can.
class LikelihoodApproximation {
 public:
  virtual ~LikelihoodApproximation() = default;

  /// Up to a constant. Also sets `gradient`.
  virtual double log_likelihood(const Vector& point, Vector& gradient) const = 0;

  /// The estimated seconds of one call.
  virtual double cost() const = 0;
};

/// A row for each draw.
inline Matrix stack_points(const std::vector<const Draw*>& draws) {
  Matrix points(std::ssize(draws), draws.front()->point.size());
  for (Index i = 0; const Draw* draw : draws) set_row(points, i++, draw->point);
  return points;
}

/// At most `max_rank` columns that map residuals to uncorrelated coordinates of unit noise, and
/// that leave at most `tolerance` of the draws' variance. This is Gram-Schmidt with pivoting under
/// the inverse covariance, on a subset of the draws.
inline Matrix find_whitening_directions(const LinearizedLikelihood& linearized,
                                        const std::vector<const Draw*>& draws, Index max_rank,
                                        double tolerance) {
  const Index count = std::min(std::ssize(draws), 4 * max_rank + 32);  // Each costs a solve.
  Matrix residuals(draws.front()->outputs.size(), count);
  Matrix solved(residuals.rows(), count);
  Vector mean = Vector::Zero(residuals.rows());
  for (Index i = 0; i < count; ++i) {
    assign(residuals.col(i),
           linearized.residuals(at(draws, i * std::ssize(draws) / count)->outputs));
    add_scaled(mean, 1 / static_cast<double>(count), residuals.col(i));
  }
  Vector remainders(count);
  for (Index i = 0; i < count; ++i) {
    add_scaled(residuals.col(i), -1, mean);
    assign(solved.col(i), linearized.solve(residuals.col(i)));
    remainders[i] = dot(residuals.col(i), solved.col(i));
  }
  Matrix directions(residuals.rows(), max_rank);
  Index rank = 0;
  for (; rank < max_rank && compute_mean(remainders) > tolerance; ++rank) {
    const Index pivot = std::ranges::max_element(remainders) - remainders.begin();
    Vector direction = solved.col(pivot);
    scale(direction, 1 / std::sqrt(remainders[pivot]));
    assign(directions.col(rank), direction);
    const Vector coefficients = multiply_transposed(residuals, direction);
    for (Index i = 0; i < count; ++i) {
      add_scaled(solved.col(i), -coefficients[i], direction);
      remainders[i] -= coefficients[i] * coefficients[i];
    }
  }
  return directions.leftCols(rank);
}

/// The draws' centred outputs along those directions, with a row for each draw.
inline Matrix compute_whitened_outputs(const LinearizedLikelihood& linearized,
                                       const std::vector<const Draw*>& draws, Index max_rank,
                                       double tolerance) {
  const Matrix directions = find_whitening_directions(linearized, draws, max_rank, tolerance);
  Matrix whitened(std::ssize(draws), directions.cols());
  for (Index i = 0; const Draw* draw : draws)
    set_row(whitened, i++, multiply_transposed(directions, linearized.residuals(draw->outputs)));
  centre_columns(whitened);
  return whitened;
}

}  // namespace artesian::detail
