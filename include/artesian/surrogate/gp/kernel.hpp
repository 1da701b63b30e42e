#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/support/serialization/binary_archive.hpp>

namespace artesian::detail {

/// A smooth approximation of |z|. Adding a multiple of it to z stretches one side of an input and
/// compresses the other.
inline double compute_smooth_abs(double z) { return std::sqrt(4 + z * z) - 2; }

/// The features of each row of standardized inputs: the inputs, then their smooth absolute values.
inline Matrix make_gp_features(const Matrix& inputs) {
  Matrix magnitudes = inputs;
  for (double& value : as_span(magnitudes)) value = compute_smooth_abs(value);
  return join_columns(inputs, magnitudes);
}

/// The design matrix of a linear trend: a column of ones, then the inputs.
inline Matrix make_trend_design(const Matrix& features) {
  Matrix design(features.rows(), 1 + features.cols() / 2);
  double* inputs = std::fill_n(design.data(), design.rows(), 1.0);
  std::copy_n(features.data(), features.size() / 2, inputs);
  return design;
}

/// The covariance a(z) a(z') / (1 + |u(z) - u(z')|²), with the warped coordinates
/// u = inverse_lengths (z + warp_coefficients smooth_abs(z)) and an amplitude a whose logarithm is
/// amplitude_coefficients · features, saturated.
///
/// The Cauchy kernel needs no exponential, and is analytic, so smooth models converge fast.
struct GpKernel {
  Vector inverse_lengths = {};  ///< 0 for an inactive input.
  Vector warp_coefficients = {};
  Vector amplitude_coefficients = {};

  Index input_count() const { return inverse_lengths.size(); }

  std::vector<Index> find_active_inputs() const {
    std::vector<Index> active;
    for (Index j = 0; j < input_count(); ++j) {
      if (inverse_lengths[j] != 0) active.push_back(j);
    }
    return active;
  }

  /// u, for each row of features.
  Matrix compute_coordinates(const Matrix& features) const {
    Matrix u = take_first_columns(features, input_count());
    for (Index j = 0; j < input_count(); ++j) {
      add_scaled(u.col(j), warp_coefficients[j], features.col(input_count() + j));
      scale(u.col(j), inverse_lengths[j]);
    }
    return u;
  }

  /// Before saturation, for each row of features.
  Vector compute_log_amplitudes(const Matrix& features) const {
    Vector sum = Vector::Zero(features.rows());
    for (Index j = 0; j < features.cols(); ++j)
      add_scaled(sum, amplitude_coefficients[j], features.col(j));
    return sum;
  }

  /// a, for each row of features.
  Vector compute_amplitudes(const Matrix& features) const {
    Vector amplitudes = compute_log_amplitudes(features);
    for (double& value : as_span(amplitudes)) value = std::exp(saturate(value));
    return amplitudes;
  }

  /// a, for the features of one point.
  double compute_amplitude(const Vector& features) const {
    double sum = 0;
    for (Index j = 0; j < features.size(); ++j) sum += amplitude_coefficients[j] * features[j];
    return std::exp(saturate(sum));
  }

  /// Bounds the log amplitude, so that the linear trend dominates far from the runs.
  static double saturate(double log_amplitude) {
    return max_log_amplitude * std::tanh(log_amplitude / max_log_amplitude);
  }

  static double differentiate_saturation(double log_amplitude) {
    return 1 - std::pow(std::tanh(log_amplitude / max_log_amplitude), 2);
  }

  void serialize(BinaryArchive& archive) {
    archive(inverse_lengths, warp_coefficients, amplitude_coefficients);
    archive.require(warp_coefficients.size() == input_count() &&
                        amplitude_coefficients.size() == 2 * input_count(),
                    "the parts of a kernel do not match");
  }

 private:
  static constexpr double max_log_amplitude = 3;
};

/// Sets `correlations(i, j)` to 1 / (1 + |u_k - u_j|²), where k = `first_row` + i and u_k is a row
/// of `u`. `squared_norms` are those of the rows of `u`.
inline void fill_cauchy_correlations(const Matrix& u, const Vector& squared_norms, Index first_row,
                                     MatrixRef correlations) {
  const Index row_count = correlations.rows();
  Vector offsets(row_count);
  for (Index i = 0; i < row_count; ++i) offsets[i] = squared_norms[first_row + i] + 1;
  for (Index j = 0; j < correlations.cols(); ++j) std::fill_n(&correlations(0, j), row_count, 0.0);
  add_product_nt(correlations, u.middleRows(first_row, row_count), u.topRows(correlations.cols()));
  for (Index j = 0; j < correlations.cols(); ++j) {
    Eigen::Map<Eigen::ArrayXd> column{&correlations(0, j), row_count};
    column = (entries(offsets) + squared_norms[j] - 2 * column).inverse();
  }
}

}  // namespace artesian::detail
