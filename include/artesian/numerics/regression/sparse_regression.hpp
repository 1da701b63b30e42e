#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <artesian/numerics/linalg/matrices.hpp>

namespace artesian::detail {

/// Least squares with backward elimination. Standard errors come from the jackknife over blocks of
/// consecutive rows, so rows within a block may be correlated. The first feature is always kept.
class SparseRegression {
 public:
  /// `data` has the features, and last the target.
  SparseRegression(const Matrix& data, Index block_count)
      : total_{Matrix::Zero(data.cols(), data.cols())} {
    for (Index block = 0; block < block_count; ++block) {
      const Index first = block * data.rows() / block_count;
      const StridedView<const double> rows{data.data() + first,
                                           (block + 1) * data.rows() / block_count - first,
                                           data.cols(), 1, data.rows()};
      Matrix& gram = grams_.emplace_back(Matrix::Zero(data.cols(), data.cols()));
      add_product(make_view(gram), rows.transposed(), rows);
      add_scaled(total_, 1, gram);
    }
    for (Matrix& gram : grams_) {  // Each becomes that of all other blocks.
      scale(gram, -1);
      add_scaled(gram, 1, total_);
    }
  }

  /// The coefficients, of which all that are not zero are at least `min_ratio` standard errors.
  Vector fit(double min_ratio) const {
    std::vector<Index> active(to_size(total_.cols() - 1));
    std::iota(active.begin(), active.end(), Index{0});
    while (true) {
      Vector coefficients = solve(total_, active);
      const Vector variances = compute_jackknife_variances(coefficients, active);
      std::vector<std::pair<double, Index>> weak;
      for (const Index j : active) {
        const double ratio = std::abs(coefficients[j]) / std::sqrt(variances[j]);
        if (j > 0 && !(ratio >= min_ratio)) weak.emplace_back(ratio > 0 ? ratio : 0, j);
      }
      if (weak.empty()) return coefficients;
      // Only the weaker half goes, since collinear features may all be weak and yet needed.
      std::sort(weak.begin(), weak.end());
      for (std::size_t i = 0; 2 * i < weak.size(); ++i) std::erase(active, weak[i].second);
    }
  }

 private:
  static Vector solve(const Matrix& gram, const std::vector<Index>& active) {
    constexpr double jitter = 1e-12;  // Relative, against collinear features.
    Matrix system(std::ssize(active), std::ssize(active));
    Vector solution(system.rows());
    for (Index j = 0; j < system.cols(); ++j) {
      for (Index i = 0; i < system.rows(); ++i) system(i, j) = gram(at(active, i), at(active, j));
      system(j, j) *= 1 + jitter;
      solution[j] = gram(at(active, j), gram.cols() - 1);
    }
    Vector coefficients = Vector::Zero(gram.cols() - 1);
    Cholesky factor;
    if (!factor.factor(system)) return coefficients;
    factor.solve_system(solution);
    for (Index j = 0; j < solution.size(); ++j) coefficients[at(active, j)] = solution[j];
    return coefficients;
  }

  Vector compute_jackknife_variances(const Vector& coefficients,
                                     const std::vector<Index>& active) const {
    Vector variances = Vector::Zero(coefficients.size());
    for (const Matrix& gram : grams_) {
      Vector deviations = solve(gram, active);
      add_scaled(deviations, -1, coefficients);
      multiply(deviations, deviations);
      add_scaled(variances, 1 - 1 / static_cast<double>(grams_.size()), deviations);
    }
    return variances;
  }

  Matrix total_;
  std::vector<Matrix> grams_;
};

}  // namespace artesian::detail
