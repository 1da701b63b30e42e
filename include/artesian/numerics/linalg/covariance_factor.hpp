#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <string>

#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/support/error.hpp>

namespace artesian::detail {

/// An invertible matrix L, which represents the covariance L Lᵀ.
class CovarianceFactor {
 public:
  virtual ~CovarianceFactor() = default;

  /// These replace each column x by L x, Lᵀ x and L⁻¹ x, respectively.
  virtual void multiply(Eigen::Ref<Matrix> columns) const = 0;
  virtual void multiply_transposed(Eigen::Ref<Matrix> columns) const = 0;
  virtual void solve(Eigen::Ref<Matrix> columns) const = 0;

  /// Of the covariance.
  virtual double log_determinant() const = 0;
};

class DenseFactor final : public CovarianceFactor {
 public:
  /// Returns false if `covariance` is not positive definite.
  bool factor(const Matrix& covariance) { return cholesky_.factor(covariance); }

  void multiply(Eigen::Ref<Matrix> columns) const override {
    for (Index j = 0; j < columns.cols(); ++j) columns.col(j) = cholesky_.multiply(columns.col(j));
  }

  void multiply_transposed(Eigen::Ref<Matrix> columns) const override {
    for (Index j = 0; j < columns.cols(); ++j)
      columns.col(j) = cholesky_.multiply_transposed(columns.col(j));
  }

  void solve(Eigen::Ref<Matrix> columns) const override { cholesky_.solve(columns); }
  double log_determinant() const override { return cholesky_.log_determinant(); }

 private:
  Cholesky cholesky_;
};

/// Factors the correlation matrix of `covariance`, whose rows have these `names`. An error names
/// the `subject`. If `allows_singular`, the matrix gets a nugget of 1e-6.
inline std::shared_ptr<const CovarianceFactor> factor_correlations(
    Matrix covariance, std::span<const std::string> names, const std::string& subject,
    bool allows_singular) {
  constexpr double symmetry_tolerance = 1e-8;
  constexpr double nugget = 1e-6;
  const char* requirement = allows_singular ? "positive semi-definite" : "positive definite";
  Vector sds(covariance.rows());
  for (Index i = 0; i < sds.size(); ++i) {
    if (!(covariance(i, i) > 0 && covariance(i, i) < infinity)) {
      fail(subject, " has a covariance that is not positive definite: the variance of '",
           at(names, i), "' is ", covariance(i, i));
    }
    sds[i] = std::sqrt(covariance(i, i));
  }
  for (Index j = 0; j < sds.size(); ++j) {
    for (Index i = 0; i < sds.size(); ++i) covariance(i, j) /= sds[i] * sds[j];
    for (Index i = 0; i < j; ++i) {
      // A file holds rounded values.
      if (std::abs(covariance(i, j) - covariance(j, i)) <=
          (allows_singular ? nugget : symmetry_tolerance))
        continue;
      fail(subject, " has a covariance that is not symmetric and finite between '", at(names, i),
           "' and '", at(names, j), "'");
    }
  }
  auto result = std::make_shared<DenseFactor>();
  for (Index i = 0; i < sds.size() && allows_singular; ++i) covariance(i, i) += nugget;
  if (!result->factor(covariance)) fail(subject, " has a covariance that is not ", requirement);
  return result;
}

}  // namespace artesian::detail
