#pragma once

#include <cmath>
#include <span>

#include <artesian/analysis/variance.hpp>
#include <artesian/numerics/statistics/design.hpp>
#include <artesian/numerics/statistics/k_means.hpp>
#include <artesian/numerics/statistics/standardizer.hpp>

namespace artesian::detail {

VarianceShares to_variance_fractions(VarianceShares variances) {
  const double total = variances.parameters + variances.structure + variances.surrogate +
                       variances.unresolvable + variances.measurement + variances.models;
  if (total == 0) return {.parameters = 1};
  return {variances.parameters / total,  variances.structure / total,
          variances.surrogate / total,   variances.unresolvable / total,
          variances.measurement / total, total,
          variances.models / total};
}

std::vector<Index> assign_bins(const Matrix& points, Index bin_count, Random random) {
  constexpr int max_iterations = 100;
  const Matrix samples = transposed(points);
  const Matrix standardized = transposed(Standardizer::fit(samples).apply(samples));
  std::vector<Index> centres = draw_permutation(points.cols(), random);
  centres.resize(to_size(bin_count));
  return run_k_means(standardized, take_columns(standardized, centres), max_iterations);
}

BinnedVariance compute_binned_variance(const Vector& values, const std::vector<Index>& bin_indices,
                                       Index bin_count) {
  Vector means = Vector::Zero(bin_count);
  Vector sizes = Vector::Zero(bin_count);
  for (Index i = 0; i < values.size(); ++i) {
    const Index bin = at(bin_indices, i);
    means[bin] += (values[i] - means[bin]) / ++sizes[bin];
  }
  const auto count = static_cast<double>(values.size());
  const double mean = compute_mean(values);
  BinnedVariance result;
  for (Index bin = 0; bin < bin_count; ++bin)
    result.between += sizes[bin] * std::pow(means[bin] - mean, 2) / count;
  for (Index i = 0; i < values.size(); ++i)
    result.within += std::pow(values[i] - means[at(bin_indices, i)], 2) / count;
  return result;
}

}  // namespace artesian::detail
