#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>
#include <span>

#include <artesian/analysis/leave_one_out.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/log_sum_exp.hpp>
#include <artesian/numerics/statistics/pareto.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/support/error.hpp>

namespace artesian {
namespace detail {

inline ElpdEstimate sum_elpd_terms(std::span<const double> terms) {
  Matrix column = as_vector(terms);
  const double mean = centre_columns(column)[0];
  return {mean * static_cast<double>(terms.size()), std::sqrt(squared_norm(column))};
}

/// Replaces the largest of ascending log weights, which end at zero, by the quantiles of a Pareto
/// tail. Returns its shape.
inline double smooth_tail(Eigen::ArrayXd& log_weights) {
  const auto count = static_cast<double>(log_weights.size());
  const auto max_tail_length =
      static_cast<Index>(std::ceil(std::min(count / 5, 3 * std::sqrt(count))));
  const double log_cutoff = std::max(log_weights[log_weights.size() - max_tail_length - 1], -700.0);
  const Index tail_length =
      std::ranges::count_if(as_span(log_weights), [&](double x) { return x > log_cutoff + 1e-12; });
  if (tail_length == 0) return -infinity;  // The largest weights are all equal.
  if (tail_length < 5) return infinity;
  double* tail = &log_weights[log_weights.size() - tail_length];
  Eigen::ArrayXd excesses(tail_length);
  for (Index i = 0; i < tail_length; ++i) excesses[i] = std::exp(tail[i]) - std::exp(log_cutoff);
  const auto [shape, scale] = fit_pareto(excesses);
  if (!std::isfinite(shape)) return infinity;
  for (Index i = 0; i < tail_length; ++i) {
    const double p = (static_cast<double>(i) + 0.5) / static_cast<double>(tail_length);
    const double excess = scale * std::expm1(-shape * std::log1p(-p)) / shape;
    tail[i] = std::min(std::log(excess + std::exp(log_cutoff)), 0.0);
  }
  return shape;
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const LeaveOneOut& loo) {
  return out << detail::concat("leave-one-out score ", loo.score.value, ", standard error ",
                               loo.score.standard_error, ", unreliable for ",
                               loo.unreliable_row_count(), " of ", loo.by_row.size(), " rows");
}

LeaveOneOut leave_one_out(const Pointwise& pointwise) {
  const detail::FloatingPointGuard guard;
  const std::size_t draw_count = pointwise.log_likelihood.shape()[0];
  const std::size_t row_count = pointwise.log_likelihood.shape()[1];
  detail::check_option(draw_count >= 25, "the number of draws", draw_count,
                       "at least 25 for leave-one-out");
  LeaveOneOut result{.one_step_ahead = pointwise.one_step_ahead};
  Eigen::ArrayXd log_ratios(static_cast<Index>(draw_count));
  for (std::size_t row = 0; row < row_count; ++row) {
    for (std::size_t d = 0; d < draw_count; ++d)
      log_ratios.data()[d] = -pointwise.log_likelihood.data()[d * row_count + row];
    detail::sort_values(detail::as_span(log_ratios));
    Eigen::ArrayXd log_weights = log_ratios;
    detail::shift(log_weights, -log_ratios[log_ratios.size() - 1]);
    result.pareto_k.push_back(detail::smooth_tail(log_weights));
    const Eigen::ArrayXd log_terms = log_weights - log_ratios;
    result.by_row.push_back(detail::log_sum_exp(detail::as_span(log_terms)) -
                            detail::log_sum_exp(detail::as_span(log_weights)));
  }
  result.score = detail::sum_elpd_terms(result.by_row);
  return result;
}

ElpdEstimate advantage(const LeaveOneOut& first, const LeaveOneOut& second) {
  const detail::FloatingPointGuard guard;
  if (first.by_row.size() != second.by_row.size()) {
    detail::fail("the two scores are of different data, with ", first.by_row.size(), " and ",
                 second.by_row.size(), " fitted rows");
  }
  if (first.one_step_ahead != second.one_step_ahead) {
    detail::fail("cannot compare ELPD estimates: first.one_step_ahead is ",
                 first.one_step_ahead ? "true" : "false", " and second.one_step_ahead is ",
                 second.one_step_ahead ? "true" : "false",
                 "; both must be equal. Compare forecasts of held-out rows instead");
  }
  std::vector<double> differences = first.by_row;
  for (std::size_t i = 0; i < differences.size(); ++i) differences[i] -= second.by_row[i];
  return detail::sum_elpd_terms(differences);
}

}  // namespace artesian
