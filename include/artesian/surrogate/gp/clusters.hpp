#pragma once

#include <cmath>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/statistics/k_means.hpp>
#include <artesian/support/random.hpp>

namespace artesian::detail {

/// Inputs x outputs: the sensitivity of each output to each input, in columns of unit length. The
/// square root raises the weight of minor inputs, since a kernel must resolve those too.
inline Matrix compute_sensitivity_profiles(const Matrix& inputs, const Matrix& slopes,
                                           const Matrix& residuals) {
  Matrix squares = inputs;
  multiply(squares, inputs);
  Matrix curvatures = multiply_tn(squares, residuals);
  divide(curvatures, static_cast<double>(inputs.rows()));
  Matrix profiles(slopes.rows(), slopes.cols());
  for (Index k = 0; k < profiles.size(); ++k) {
    profiles(k) = std::sqrt(std::sqrt(slopes(k) * slopes(k) + curvatures(k) * curvatures(k)));
  }
  for (Index j = 0; j < profiles.cols(); ++j) normalize(profiles.col(j));
  return profiles;
}

/// Partitions the column indices of `profiles` into at most `max_count` groups, by k-means.
inline std::vector<std::vector<Index>> cluster_profiles(const Matrix& profiles, Index max_count,
                                                        Random random) {
  constexpr double radius = 0.1;  // Profiles closer than this to a centre need no other.
  constexpr int max_iterations = 30;
  const Matrix centres = choose_initial_centres(profiles, max_count, radius, random);
  std::vector<std::vector<Index>> groups(to_size(centres.cols()));
  for (Index i = 0; const Index label : run_k_means(profiles, centres, max_iterations)) {
    at(groups, label).push_back(i++);
  }
  std::erase(groups, std::vector<Index>{});
  return groups;
}

}  // namespace artesian::detail
