#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/core/concepts/evaluation.hpp>
#include <artesian/numerics/linalg/principal_axes.hpp>

namespace artesian::detail {

/// The principal components of the runs' whitened output anomalies. The unit of a component is one
/// noise sd, and the anomalies of the fitted rows are `patterns` × `values`ᵀ.
struct OutputComponents {
  static constexpr Index max_count = 200;

  Matrix values;             ///< A row for each run.
  Matrix patterns;           ///< A row for each output.
  Matrix whitened_patterns;  ///< Orthonormal columns.
  double omitted_variance;   ///< Of a run's whitened anomaly, outside the components.

  /// `anomalies` has a column for each run. There is no component if no fitted row varies.
  OutputComponents(const Matrix& anomalies, const LinearizedLikelihood& likelihood) {
    constexpr double min_variance = 1e-6;
    constexpr double min_relative_variance = 1e-13;
    const Matrix whitened = likelihood.whiten(anomalies);
    const auto [axes, mean_squares] = compute_principal_axes(whitened, max_count);
    const auto run_count = static_cast<double>(anomalies.cols());
    Vector norms = mean_squares;
    for (double& norm : as_span(norms))
      norm = std::sqrt(norm * static_cast<double>(whitened.rows()));
    const double min_norm =
        std::max(std::sqrt(min_variance * run_count), std::sqrt(min_relative_variance) * norms[0]);
    Index count = norms[0] > 0 ? 1 : 0;
    while (count < norms.size() && norms[count] > min_norm) ++count;
    values = take_first_columns(axes, count);
    Matrix weights = values;
    for (Index c = 0; c < count; ++c) {
      scale(values.col(c), norms[c]);
      divide(weights.col(c), norms[c]);
    }
    patterns = multiply_nn(anomalies, weights);
    whitened_patterns = multiply_nn(whitened, weights);
    omitted_variance = (squared_norm(whitened) - squared_norm(values)) / run_count;
  }

  Index count() const { return values.cols(); }
};

}  // namespace artesian::detail
