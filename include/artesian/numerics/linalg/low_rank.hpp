#pragma once

#include <artesian/numerics/linalg/cholesky.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

namespace artesian::detail {

/// The effect of the term U Uᵀ on a Gaussian with covariance C = A + U Uᵀ, where A is cheap to
/// invert. With the capacitance matrix I + Uᵀ A⁻¹ U = L Lᵀ,
///
///     rᵀ C⁻¹ r  = rᵀ A⁻¹ r − |L⁻¹ Uᵀ A⁻¹ r|²    (Woodbury identity)
///     log det C = log det A + log det L Lᵀ      (matrix determinant lemma)
class LowRankUpdate {
 public:
  /// Reads the lower triangle of I + Uᵀ A⁻¹ U. Returns false if it is not positive definite.
  bool factor(const Matrix& capacitance) { return cholesky_.factor(capacitance); }

  /// The change in the deviance (−2 log density) of independent residual vectors r. `projections`
  /// has one column Uᵀ A⁻¹ r for each, which is replaced by L⁻¹ Uᵀ A⁻¹ r.
  double compute_deviance_change(Contiguous auto& projections) const {
    cholesky_.solve(projections);
    return static_cast<double>(projections.cols()) * cholesky_.log_determinant() -
           squared_norm(projections);
  }

  /// Given A⁻¹ U, returns the matrix W for which C⁻¹ = A⁻¹ − W Wᵀ.
  Matrix compute_woodbury_factor(const Matrix& solved_factor) const {
    Matrix columns = transposed(solved_factor);
    cholesky_.solve(columns);
    return transposed(columns);
  }

  /// L.
  const Cholesky& cholesky() const { return cholesky_; }

 private:
  Cholesky cholesky_;
};

}  // namespace artesian::detail
