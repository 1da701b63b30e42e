#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <artesian/numerics/regression/ridge.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian::detail {

/// A sparse quadratic regression of several targets on a point. Forward selection adds linear
/// terms, squares and then products, while the error on the last quarter of the samples decreases.
class Quadratic {
 public:
  Quadratic() = default;

  /// Samples are rows. Leaves the residuals in `targets`.
  Quadratic(Matrix points, Matrix& targets)
      : mean_{centre_columns(points)}, scale_{normalise_columns(points)} {
    select_terms(points, targets);
    Matrix features = make_features(points, terms_);
    const Vector means = centre_columns(features);
    offset_ = centre_columns(targets);
    coefficients_ = transposed(fit_ridge_regression(features, targets, ridge_penalty));
    add_scaled(offset_, -1, multiply_vector(coefficients_, means));
  }

  /// The root mean square norm of the residuals of the held-out samples.
  double error() const { return error_; }
  /// The multiplications that a prediction takes.
  Index coefficient_count() const { return coefficients_.size(); }

  /// Uses as many of the point's leading coordinates as it was fitted on.
  Vector operator()(const Vector& point) const {
    const Vector x = standardize(point);
    Vector sum = offset_;
    for (Index k = 0; const auto [first, second] : terms_) {
      add_scaled(sum, x[first] * (second < 0 ? 1 : x[second]), coefficients_.col(k++));
    }
    return sum;
  }

  /// Adds the gradient of weights · prediction.
  void add_gradient(const Vector& point, const Vector& weights, Vector& gradient) const {
    const Vector x = standardize(point);
    for (Index k = 0; const auto [first, second] : terms_) {
      const double coefficient = dot(weights, coefficients_.col(k++));
      gradient[first] += coefficient * (second < 0 ? 1 : x[second]) * scale_[first];
      if (second >= 0) gradient[second] += coefficient * x[first] * scale_[second];
    }
  }

  void serialize(StateArchive& archive) {
    archive("mean", mean_);
    archive("scale", scale_);
    archive("terms", terms_);
    archive("offset", offset_);
    archive("coefficients", coefficients_);
    archive("error", error_);
  }

 private:
  struct Term {
    Index first;
    Index second;  // Negative in a linear term.

    void serialize(StateArchive& archive) {
      archive("first", first);
      archive("second", second);
    }
  };

  static constexpr double ridge_penalty = 0.01;
  static constexpr Index max_round_count = 14;
  static constexpr double max_error_ratio = 0.98;  // A round of products must achieve this.

  Vector standardize(const Vector& point) const {
    Vector x = point.head(mean_.size());
    add_scaled(x, -1, mean_);
    multiply(x, scale_);
    return x;
  }

  static Matrix make_features(const Matrix& points, const std::vector<Term>& terms) {
    Matrix result(points.rows(), std::ssize(terms));
    for (Index k = 0; const auto [first, second] : terms) {
      assign(result.col(k), points.col(first));
      if (second >= 0) multiply(result.col(k), points.col(second));
      ++k;
    }
    return result;
  }

  void select_terms(const Matrix& points, const Matrix& targets) {
    const Index training_count = points.rows() * 3 / 4;
    const Index dimension = points.cols();
    std::vector<Term> terms;
    Matrix residuals;
    for (Index round = 0; round < max_round_count; ++round) {
      if (round == 1 || round == 2) {
        for (Index j = 0; j < dimension; ++j) terms.push_back({j, round == 1 ? -1 : j});
      } else if (round > 2) {
        add_products(points.topRows(training_count), residuals, terms);
      }
      if (2 * std::ssize(terms) > training_count) return;
      residuals = targets.topRows(training_count);
      const double error = compute_held_out_error(make_features(points, terms), targets, residuals);
      const bool is_better = error < max_error_ratio * error_;
      if (error < error_) terms_ = terms;
      error_ = std::min(error, error_);
      if (round > 2 && !is_better) return;
    }
  }

  // Fits the leading rows, which are in `residuals`, and leaves their residuals there.
  static double compute_held_out_error(const Matrix& all_features, const Matrix& targets,
                                       Matrix& residuals) {
    const Index held_out_count = all_features.rows() - residuals.rows();
    Matrix features = all_features.topRows(residuals.rows());
    const Vector offset = centre_columns(residuals);
    const Vector means = centre_columns(features);
    const Matrix coefficients = fit_ridge_regression(features, residuals, ridge_penalty);
    Matrix errors = targets;
    subtract_product(errors, all_features, coefficients);
    double sum = 0;
    for (Index k = 0; k < targets.cols(); ++k) {
      const double constant = offset[k] - dot(means, coefficients.col(k));
      for (Index i = features.rows(); i < all_features.rows(); ++i)
        sum += std::pow(errors(i, k) - constant, 2);
    }
    return std::sqrt(sum / static_cast<double>(held_out_count));
  }

  // Appends the products that explain most of `residuals`, at most one for each coordinate.
  static void add_products(const Matrix& points, const Matrix& residuals,
                           std::vector<Term>& terms) {
    const Index dimension = points.cols();
    Matrix gains = Matrix::Zero(dimension, dimension);
    for (Index j = 1; j < dimension; ++j) {
      Matrix products = points.leftCols(j);
      for (Index i = 0; i < j; ++i) multiply(products.col(i), points.col(j));
      const Matrix projections = multiply_transposed(residuals, products);
      for (Index i = 0; i < j; ++i) {
        gains(j, i) =
            squared_norm(projections.col(i)) / (ridge_penalty + squared_norm(products.col(i)));
      }
    }
    for (const auto [first, second] : terms)
      gains(first, std::max<Index>(second, 0)) *= second < 0 ? 1 : 0;
    for (Index added = 0; added < dimension; ++added) {
      double* best = std::max_element(gains.data(), gains.data() + gains.size());
      if (!(std::exchange(*best, 0) > 0)) return;
      terms.push_back({(best - gains.data()) % dimension, (best - gains.data()) / dimension});
    }
  }

  Vector mean_;
  Vector scale_;
  std::vector<Term> terms_;
  Vector offset_;
  Matrix coefficients_;  // A column for each term.
  double error_ = infinity;
};

}  // namespace artesian::detail
