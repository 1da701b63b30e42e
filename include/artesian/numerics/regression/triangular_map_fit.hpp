#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include <artesian/numerics/cost_model.hpp>
#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/regression/sparse_regression.hpp>
#include <artesian/numerics/regression/triangular_map.hpp>
#include <artesian/numerics/statistics/normality.hpp>
#include <artesian/numerics/statistics/spacing.hpp>

namespace artesian::detail {

/// Fits a sparse `TriangularMap` to samples, by forward selection of the earlier coordinates on
/// which each one's mean or sd depends nonlinearly.
class TriangularMapFit {
 public:
  /// `samples` has a row for each sample, in `block_count` independent blocks.
  TriangularMapFit(Matrix samples, Index block_count)
      : block_count_{block_count},
        standardized_(samples.rows(), samples.cols()),
        basis_(samples.rows(), max_power * samples.cols()) {
    const Vector centres = centre_columns(samples);
    const Vector factors = normalise_columns(samples);
    if (std::ranges::count(as_span(factors), 0.0) > 0) return;
    for (Index rank = 0; const std::size_t column : order_by_normality(samples)) {
      const auto axis = static_cast<Index>(column);
      assign(standardized_.col(rank), samples.col(axis));
      fill_basis(rank);
      map_.conditionals.push_back(
          {.axis = axis, .centre = centres[axis], .scale = 1 / factors[axis]});
      fit_conditional(rank++, map_.conditionals.back());
    }
  }

  /// Empty if a coordinate is constant.
  const TriangularMap& map() const { return map_; }

  static double estimate_fit_seconds(Index sample_count, Index dimension) {
    constexpr Index fixed_terms = 1500;  // For each sample and coordinate.
    return estimate_seconds(
        Operation::map_fit_term,
        sample_count * dimension * (fixed_terms + dimension * (dimension + 50)));
  }

 private:
  using Conditional = TriangularMap::Conditional;
  using Term = TriangularMap::Term;

  static constexpr Index max_power = 4;  // Of the mean; a prior's transform distorts a parabola.
  static constexpr Index max_log_sd_power = 3;
  // In standard errors. A noisy term spoils the extrapolation.
  static constexpr double min_significance = 3;
  static constexpr Index max_selection_count = 6;
  static constexpr double min_sd = 1e-12;

  // A coordinate that depends nonlinearly on others is usually the more skewed or heavy-tailed, so
  // the order is by the statistic of Jarque and Bera.
  static std::vector<std::size_t> order_by_normality(const Matrix& samples) {
    Vector statistics(samples.cols());
    for (Index j = 0; j < samples.cols(); ++j) statistics[j] = compute_jarque_bera(samples.col(j));
    return argsort(as_span(statistics));
  }

  // Orthonormal polynomials of one coordinate, from degree 1.
  void fill_basis(Index rank) {
    Vector column = Vector::Ones(basis_.rows());
    for (Index power = 0; power < max_power; ++power) {
      multiply(column, standardized_.col(rank));
      shift(column, -compute_mean(column));
      for (Index j = max_power * rank; j < max_power * rank + power; ++j)
        add_scaled(column, -dot(column, basis_.col(j)), basis_.col(j));
      normalize(column);
      assign(basis_.col(max_power * rank + power), column);
    }
  }

  void fit_conditional(Index rank, Conditional& conditional) const {
    // Of the variance. Below it a term gains little, and may only fit the samples' autocorrelation.
    const double min_explained = 0.02 + 30 / static_cast<double>(basis_.rows());
    Vector weights = Vector::Ones(basis_.rows());
    Vector residuals = fit_mean(rank, weights, conditional);
    for (Index selection = 0; selection < max_selection_count; ++selection) {
      Vector scaled = residuals;
      multiply(scaled, weights);
      const auto [mean_gain, mean_rank] =
          find_predictor(rank, scaled, max_power, conditional.mean_terms);
      for (double& x : scaled) x = std::sqrt(std::abs(x));  // Nearly Gaussian, and robust.
      const auto [sd_gain, sd_rank] =
          find_predictor(rank, scaled, max_log_sd_power, conditional.log_sd_terms);
      const bool has_gain = std::max(mean_gain, sd_gain) > min_explained;
      if (!has_gain && selection == 0) break;
      if (has_gain && mean_gain > sd_gain) {
        for (Index power = 2; power <= max_power; ++power)
          conditional.mean_terms.push_back({mean_rank, power});
      } else if (has_gain) {
        for (Index power = 1; power <= max_log_sd_power; ++power)
          conditional.log_sd_terms.push_back({sd_rank, power});
      }
      weights = fit_log_sd(fit_mean(rank, weights, conditional), conditional);
      residuals = fit_mean(rank, weights, conditional);
      if (!has_gain) break;
    }
    for (auto* terms : {&conditional.mean_terms, &conditional.log_sd_terms})
      std::erase_if(*terms, [](const Term& term) { return term.coefficient == 0; });
    multiply(residuals, weights);
    for (double& x : residuals) x = std::abs(x);
    conditional.log_sd =
        std::log(std::max(compute_mean(residuals) * std::sqrt(std::numbers::pi / 2), min_sd));
  }

  // The earlier coordinate, not among `used`, whose polynomials explain the largest fraction of the
  // variance of `values`. Returns that fraction and its rank.
  std::pair<double, Index> find_predictor(Index rank, Vector values, Index power_count,
                                          const std::vector<Term>& used) const {
    shift(values, -compute_mean(values));
    normalize(values);
    std::pair<double, Index> best{0, 0};
    for (Index candidate = 0; candidate < rank; ++candidate) {
      if (std::ranges::count(used, candidate, &Term::rank) > 0) continue;
      double fraction = 0;
      for (Index power = 0; power < power_count; ++power)
        fraction += std::pow(dot(values, basis_.col(max_power * candidate + power)), 2);
      best = std::max(best, {fraction, candidate});
    }
    return best;
  }

  // Regresses `values` on a constant, the first `linear_count` coordinates and `terms`, with the
  // reciprocal sds `weights`. Sets the terms' coefficients, returns all, and leaves the residuals.
  Vector fit_coefficients(Vector& values, const Vector& weights, Index linear_count,
                          std::vector<Term>& terms) const {
    const Index feature_count = 1 + linear_count + std::ssize(terms);
    Matrix data = Matrix::Ones(values.size(), feature_count + 1);
    std::copy_n(standardized_.data(), linear_count * values.size(), data.data() + values.size());
    for (Index j = 1 + linear_count; const Term& term : terms) {
      for (Index i = 0; i < term.power; ++i) multiply(data.col(j), standardized_.col(term.rank));
      ++j;
    }
    assign(data.col(feature_count), values);
    Matrix weighted = data;
    for (Index j = 0; j < data.cols(); ++j) multiply(weighted.col(j), weights);
    Vector coefficients = SparseRegression{weighted, block_count_}.fit(min_significance);
    for (Index j = 0; j < feature_count; ++j) add_scaled(values, -coefficients[j], data.col(j));
    for (Index j = 1 + linear_count; Term & term : terms) term.coefficient = coefficients[j++];
    return coefficients;
  }

  // Returns the residuals.
  Vector fit_mean(Index rank, const Vector& weights, Conditional& conditional) const {
    Vector residuals = standardized_.col(rank);
    const Vector coefficients = fit_coefficients(residuals, weights, rank, conditional.mean_terms);
    conditional.intercept = coefficients[0];
    conditional.slopes = coefficients.segment(1, rank);
    return residuals;
  }

  // Regresses the logarithms of the residuals' sizes. Returns the reciprocal sds, up to a factor.
  Vector fit_log_sd(Vector residuals, Conditional& conditional) const {
    for (double& x : residuals) x = std::log(std::abs(x) + min_sd);
    Vector weights = residuals;
    const double intercept =
        fit_coefficients(residuals, Vector::Ones(weights.size()), 0, conditional.log_sd_terms)[0];
    for (Index i = 0; i < weights.size(); ++i)
      weights[i] = std::exp(residuals[i] + intercept - weights[i]);
    return weights;
  }

  Index block_count_;
  Matrix standardized_;  // Its columns are in the map's order.
  Matrix basis_;
  TriangularMap map_;
};

}  // namespace artesian::detail
