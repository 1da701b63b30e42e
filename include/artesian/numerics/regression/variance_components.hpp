#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/matrices.hpp>
#include <artesian/support/error.hpp>

namespace artesian::detail {

/// The prior of a linear regression whose samples come in consecutive batches, in its dual form.
/// The covariance of two samples' targets is
///
///     (Σ_g w_g K_g)(i, j) × Φ(batch i, batch j) + noise(batch i) δ_ij + intercepts,
///
/// where K_g is the Gram matrix of feature group g. Φ lets the coefficients drift between batches:
/// it is a weighted sum of a constant, and of the indicators that both batches precede, or that
/// both follow, each boundary. All weights maximize the marginal likelihood.
class VarianceComponents {
 public:
  /// Batch k is the samples from `batch_starts[k]` to `batch_starts[k + 1]`. Each column of
  /// `targets` has its own scale, and counts in the likelihood with its entry of `target_weights`.
  VarianceComponents(std::span<const Matrix> grams, std::vector<Index> batch_starts,
                     const Matrix& targets, Vector target_weights)
      : grams_{grams},
        batch_starts_{std::move(batch_starts)},
        group_weights_(std::ssize(grams)),
        noise_{Vector::Constant(batch_count(), 1)} {
    for (Index g = 0; g < group_weights_.size(); ++g) {
      const double variance = compute_mean_diagonal(at(grams, g));
      group_weights_[g] = variance > 0 ? 1 / (variance * static_cast<double>(grams.size())) : 0;
    }
    const Index count = batch_count();
    drift_terms_.push_back({0, count});
    for (Index k = 1; k < count; ++k) {
      drift_terms_.push_back({0, k});
      drift_terms_.push_back({k, count});
    }
    divide(target_weights, compute_sum(target_weights));
    for (int iteration = 0; iteration < iteration_count; ++iteration) {
      rebuild_precision();
      update_weights(targets, target_weights);
    }
    rebuild_precision();
  }

  /// The inverse of the covariance.
  const Matrix& precision() const { return precision_; }
  const Vector& group_weights() const { return group_weights_; }

  /// Σ_g w_g K_g.
  const Matrix& weighted_gram() const { return weighted_gram_; }

  /// Φ between each sample and the last batch.
  Vector get_relevance_to_last_batch() const {
    Vector result(precision_.rows());
    for (Index k = 0; k < batch_count(); ++k) {
      std::fill(result.data() + at(batch_starts_, k), result.data() + at(batch_starts_, k + 1),
                get_drift_covariance(k, batch_count() - 1));
    }
    return result;
  }

 private:
  static constexpr int iteration_count = 15;
  // Relative to the signal, whose mean variance is scaled to 1.
  static constexpr double min_noise = 1e-9;
  static constexpr double max_noise = 1e6;
  static constexpr double intercept_variance = 10;

  struct DriftTerm {
    Index first_batch;
    Index end_batch;
    double weight = 1;
  };

  Index batch_count() const { return std::ssize(batch_starts_) - 1; }
  Index get_batch_size(Index k) const { return at(batch_starts_, k + 1) - at(batch_starts_, k); }

  static double compute_mean_diagonal(const Matrix& matrix) {
    return matrix.trace() / static_cast<double>(matrix.rows());
  }

  double get_drift_covariance(Index a, Index b) const {
    double sum = 0;
    for (const auto& [first, end, weight] : drift_terms_)
      sum += std::min(a, b) >= first && std::max(a, b) < end ? weight : 0;
    return sum;
  }

  // Calls `visit(batch of the rows, batch of the column, that part of the column)`.
  template <class Dense, class Visit>
  void for_each_segment(Dense& matrix, Visit visit) const {
    for (Index b = 0; b < batch_count(); ++b) {
      for (Index j = at(batch_starts_, b); j < at(batch_starts_, b + 1); ++j) {
        for (Index a = 0; a < batch_count(); ++a)
          visit(a, b, matrix.col(j).segment(at(batch_starts_, a), get_batch_size(a)));
      }
    }
  }

  void multiply_by_drift(Matrix& matrix) const {
    for_each_segment(matrix, [this](Index a, Index b, auto segment) {
      scale(segment, get_drift_covariance(a, b));
    });
  }

  void rebuild_precision() {
    const double drift_scale = get_drift_covariance(batch_count() - 1, batch_count() - 1);
    for (DriftTerm& term : drift_terms_) term.weight /= drift_scale;
    weighted_gram_.setZero(batch_starts_.back(), batch_starts_.back());
    for (Index g = 0; g < group_weights_.size(); ++g)
      add_scaled(weighted_gram_, group_weights_[g], at(grams_, g));
    Matrix covariance = weighted_gram_;
    multiply_by_drift(covariance);
    const double signal = compute_mean_diagonal(covariance);
    for (Matrix* matrix : {&covariance, &weighted_gram_}) divide(*matrix, signal);
    divide(group_weights_, signal);
    for_each_segment(covariance, [](Index a, Index b, auto segment) {
      if (a == b) shift(segment, intercept_variance);
    });
    for (Index k = 0; k < batch_count(); ++k) {
      noise_[k] = std::clamp(noise_[k] / signal, min_noise, max_noise);
      for (Index i = at(batch_starts_, k); i < at(batch_starts_, k + 1); ++i)
        covariance(i, i) += noise_[k];
    }
    std::optional<Matrix> inverse = invert_positive_definite(covariance);
    if (!inverse) fail("the regression of the outputs on the parameters is singular");
    precision_ = std::move(*inverse);
  }

  // The gradient of the log-likelihood along a component B is ⟨Q − precision, B⟩ / 2. Each weight
  // is multiplied by ⟨Q, B⟩ / ⟨precision, B⟩, as in MacKay's (1992) evidence procedure.
  void update_weights(const Matrix& targets, const Vector& target_weights) {
    Matrix solved = multiply_nn(precision_, targets);
    for (Index c = 0; c < solved.cols(); ++c) {
      const double variance =
          dot(solved.col(c), targets.col(c)) / static_cast<double>(solved.rows());
      scale(solved.col(c), variance > 0 ? std::sqrt(target_weights[c] / variance) : 0);
    }
    const Vector numerators = project_on_components(multiply_nt(solved, solved));
    const Vector denominators = project_on_components(precision_);
    Index index = 0;
    const auto update = [&](double& weight) {
      constexpr double max_factor = 30;
      if (denominators[index] > 0)
        weight *= std::clamp(numerators[index] / denominators[index], 1 / max_factor, max_factor);
      ++index;
    };
    for (double& weight : as_span(noise_)) update(weight);
    for (DriftTerm& term : drift_terms_) update(term.weight);
    for (double& weight : as_span(group_weights_)) update(weight);
  }

  // ⟨matrix, B⟩ for the component B of each noise, each drift term and each group.
  Vector project_on_components(Matrix matrix) const {
    std::vector<double> result;
    for (Index k = 0; k < batch_count(); ++k) {
      double& sum = result.emplace_back();
      for (Index i = at(batch_starts_, k); i < at(batch_starts_, k + 1); ++i) sum += matrix(i, i);
    }
    Matrix products = matrix;
    multiply(products, weighted_gram_);
    Matrix block_sums = Matrix::Zero(batch_count(), batch_count());
    for_each_segment(products, [&](Index a, Index b, auto segment) {
      block_sums(a, b) += compute_sum(segment);
    });
    for (const DriftTerm& term : drift_terms_) {
      const Index size = term.end_batch - term.first_batch;
      result.push_back(block_sums.block(term.first_batch, term.first_batch, size, size).sum());
    }
    multiply_by_drift(matrix);
    for (const Matrix& gram : grams_) result.push_back(dot(matrix, gram));
    return as_vector(result);
  }

  std::span<const Matrix> grams_;
  std::vector<Index> batch_starts_;
  Vector group_weights_;
  Vector noise_;
  std::vector<DriftTerm> drift_terms_;
  Matrix weighted_gram_;
  Matrix precision_;
};

}  // namespace artesian::detail
