#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/numerics/statistics/spacing.hpp>
#include <artesian/sampler/ensemble/linear_system.hpp>
#include <artesian/sampler/ensemble/run_history.hpp>

namespace artesian::detail {

/// The quantile at `probability` of a normal distribution that is truncated to `range`.
inline double compute_truncated_quantile(double mean, double sd, Interval range,
                                         double probability) {
  // The cdf is accurate only in the lower tail.
  const double sign = range.lower > mean ? -1 : 1;
  const double first = normal_cdf(sign * (range.lower - mean) / sd);
  const double last = normal_cdf(sign * (range.upper - mean) / sd);
  if (first == last) return std::clamp(mean, range.lower, range.upper);
  return std::clamp(mean + sign * sd * normal_quantile(std::lerp(first, last, probability)),
                    range.lower, range.upper);
}

/// The fitted inequalities that some run has violated. Each member fits a latent observation for
/// each of them, drawn from its truncated predictive distribution. A member that fitted the limit
/// itself would end on the limit.
class InequalityRows {
 public:
  InequalityRows(const Observations& table, const RunHistory& history) {
    std::vector<Index> rows;
    std::vector<double> satisfied_counts;
    for (const Index row : table.fitted_rows()) {
      if (!table.is_inequality(row)) continue;
      Index count = 0;
      for (const RunHistory::Batch& batch : history.batches()) {
        for (Index j = 0; j < batch.outputs.cols(); ++j)
          count += table.residual(row, batch.outputs(row, j)) == 0 ? 1 : 0;
      }
      if (count == history.run_count()) continue;
      rows.push_back(row);
      satisfied_counts.push_back(static_cast<double>(count));
    }
    for (const std::size_t i : argsort(satisfied_counts)) {
      if (size() < max_count)
        rows_.push_back({rows[i], {table.at_least(rows[i]), table.at_most(rows[i])}});
    }
  }

  Index size() const { return std::ssize(rows_); }

  /// `outputs` with these rows just outside a limit, where the likelihood treats them as
  /// observations of that limit.
  Vector activate(Vector outputs) const {
    for (const Row& row : rows_)
      outputs[row.index] =
          std::nextafter(row.get_anchor(), row.limits.lower > -infinity ? -infinity : infinity);
    return outputs;
  }

  /// `outputs` with these rows shifted so that the distance from that limit is their violation.
  Matrix substitute_violations(Matrix outputs) const {
    for (Index j = 0; j < outputs.cols(); ++j) {
      for (const Row& row : rows_) {
        double& output = outputs(row.index, j);
        output += row.get_anchor() - std::clamp(output, row.limits.lower, row.limits.upper);
      }
    }
    return outputs;
  }

  /// What the latent observations of the members `ids` add to their whitened residuals.
  /// `prior_residuals` are the whitened residuals of the prior mean of the outputs.
  Matrix draw_latent_residuals(const LinearSystem& system, const Matrix& prior_residuals,
                               Index output_count, std::span<const Index> ids,
                               std::uint64_t seed) const {
    Matrix unit_columns = Matrix::Zero(output_count, size());
    for (Index k = 0; k < size(); ++k) unit_columns(at(rows_, k).index, k) = 1;
    unit_columns = system.likelihood().whiten(unit_columns);
    const Matrix solved = system.solve(unit_columns);
    Latent latent{multiply_tn(unit_columns, solved), multiply_tn(solved, prior_residuals), {}, {}};
    for (Index k = 0; const Row& row : rows_) {
      // This margin gives a step, blurred by the noise, the integral of the likelihood's Gaussian
      // tail.
      const double margin = std::sqrt(std::numbers::pi / 2 / squared_norm(unit_columns.col(k++)));
      latent.ranges.push_back({row.limits.lower - row.get_anchor() - margin,
                               row.limits.upper - row.get_anchor() + margin});
    }
    Cholesky cholesky;
    if (!cholesky.factor(latent.precision))
      fail("the inequalities' noise is too small to sample them");
    cholesky.solve_system(latent.mean);
    scale(latent.mean, -1);
    latent.factor = cholesky.lower();
    Matrix offsets(size(), std::ssize(ids));
    for (Index j = 0; j < offsets.cols(); ++j)
      assign(offsets.col(j), draw_offsets(latent, Random{seed, "smoother latent", at(ids, j)}()));
    return multiply_nn(unit_columns, offsets);
  }

 private:
  static constexpr Index max_count = 1000;  // The time is cubic in it.
  static constexpr int sweep_count = 20;

  struct Row {
    Index index;
    Interval limits;

    double get_anchor() const { return limits.lower > -infinity ? limits.lower : limits.upper; }
  };

  // The truncated Gaussian of the latent observations minus their anchors.
  struct Latent {
    Matrix precision;
    Vector mean;
    Matrix factor;  // Of the precision.
    std::vector<Interval> ranges;
  };

  // A sequential draw (the GHK simulator), and then Gibbs sweeps. Each row has its own stream, so a
  // member's draw changes little between iterations.
  Vector draw_offsets(const Latent& latent, std::uint64_t seed) const {
    std::vector<Random> streams;
    streams.reserve(rows_.size());
    for (const Row& row : rows_) streams.emplace_back(seed, "row", row.index);
    Vector deviations = Vector::Zero(size());
    const auto draw = [&](Index k, const Matrix& couplings, double sd) {
      deviations[k] = 0;
      const double mean = latent.mean[k] - dot(couplings.col(k), deviations) / couplings(k, k);
      deviations[k] =
          compute_truncated_quantile(mean, sd, at(latent.ranges, k), at(streams, k).uniform()) -
          latent.mean[k];
    };
    for (Index k = size() - 1; k >= 0; --k) draw(k, latent.factor, 1 / latent.factor(k, k));
    for (int sweep = 0; sweep < sweep_count; ++sweep) {
      for (Index k = 0; k < size(); ++k)
        draw(k, latent.precision, 1 / std::sqrt(latent.precision(k, k)));
    }
    add_scaled(deviations, 1, latent.mean);
    return deviations;
  }

  std::vector<Row> rows_;
};

}  // namespace artesian::detail
