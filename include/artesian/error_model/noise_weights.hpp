#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/sum_of_logs.hpp>

namespace artesian::detail {

/// The reciprocal sds and the log determinant of a diagonal covariance. Roots and logarithms
/// dominate a long table's likelihood, so they are skipped where the variances repeat.
class NoiseWeights {
 public:
  const Vector& weights() const { return weights_; }
  double log_determinant() const { return log_determinant_; }

  void update(const Vector& variances) {
    if (has_variances(variances)) return;
    variances_ = variances;
    weights_.resize(variances.size());
    log_determinant_ = 0;
    for (Index first = 0; first < variances.size(); first += block_size) {
      const Index count = std::min(block_size, variances.size() - first);
      const auto block = variances.segment(first, count).array();
      if (is_equal(block.data(), block.data() + 1, count - 1)) {
        weights_.segment(first, count).setConstant(1 / std::sqrt(block[0]));
        log_determinant_ += static_cast<double>(count) * std::log(block[0]);
      } else {
        weights_.segment(first, count) = block.sqrt().inverse();
        log_determinant_ += sum_of_logs(block);
      }
    }
  }

 private:
  static constexpr Index block_size = 1024;

  static bool is_equal(const double* a, const double* b, Index count) {
    return count == 0 || std::memcmp(a, b, to_size(count) * sizeof(double)) == 0;
  }

  bool has_variances(const Vector& variances) const {
    return variances.size() == variances_.size() &&
           is_equal(variances.data(), variances_.data(), variances.size());
  }

  Vector variances_;
  Vector weights_;
  double log_determinant_ = 0;
};

}  // namespace artesian::detail
