#pragma once

#include <cmath>
#include <numbers>

#include <Eigen/Cholesky>

/// The textbook density, to check the solvers against.
inline double log_gaussian(const Eigen::VectorXd& residual, const Eigen::MatrixXd& covariance) {
  const Eigen::LLT<Eigen::MatrixXd> factor{covariance};
  return -residual.dot(factor.solve(residual)) / 2 -
         factor.matrixLLT().diagonal().array().log().sum() -
         static_cast<double>(residual.size()) * std::log(2 * std::numbers::pi) / 2;
}
