#pragma once

#include <algorithm>
#include <vector>

#include <artesian/sampler/optimization/local_optimizer.hpp>

namespace artesian::detail {

/// The distinct modes of a warm start, with their Laplace approximations in standard normal space.
class ModeSet {
 public:
  struct Member {
    Vector z;
    Matrix precision;
    Cholesky factor = {};  ///< Of the precision.

    void serialize(StateArchive& archive) {
      archive("z", z);
      archive("precision", precision);
      if (archive.is_restoring()) factor.factor(precision);
    }
  };

  ModeSet() = default;

  explicit ModeSet(const std::vector<const LocalOptimizer*>& optimizers) {
    for (const LocalOptimizer* optimizer : optimizers) add(optimizer->z(), optimizer->precision());
  }

  /// `precision` must be positive definite.
  void add(const Vector& z, const Matrix& precision) {
    modes_.push_back({z, precision});
    modes_.back().factor.factor(precision);
  }

  Index size() const { return std::ssize(modes_); }
  const Member& operator[](Index index) const { return at(modes_, index); }

  /// By each mode's Mahalanobis distance.
  Index find_nearest(const Vector& z) const {
    Vector distances(size());
    for (Index i = 0; const Member& mode : modes_)
      distances[i++] = squared_norm(mode.factor.multiply_transposed(z - mode.z));
    return std::ranges::min_element(distances) - distances.begin();
  }

  void serialize(StateArchive& archive) { archive("modes", modes_); }

 private:
  std::vector<Member> modes_;
};

}  // namespace artesian::detail
