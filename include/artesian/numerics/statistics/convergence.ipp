#pragma once

#include <algorithm>
#include <bit>
#include <complex>
#include <utility>
#include <vector>

#include <unsupported/Eigen/FFT>

#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/convergence.hpp>
#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/numerics/statistics/pareto.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/support/error.hpp>

namespace artesian {
namespace detail {

/// Up to this many lags, direct sums are faster than Fourier transforms.
inline constexpr Index max_direct_lag_count = 128;

/// The unnormalized autocovariance at one lag, summed over the columns.
inline double sum_lagged_products(const Matrix& columns, Index lag) {
  double sum = 0;
  for (Index c = 0; c < columns.cols(); ++c) {
    const auto column = as_span(columns.col(c));
    sum += dot(as_vector(column.first(column.size() - to_size(lag))),
               as_vector(column.subspan(to_size(lag))));
  }
  return sum;
}

/// The same at all lags.
inline std::vector<double> sum_lagged_products(const Matrix& columns) {
  const Index length = columns.rows();
  const auto padded_length = static_cast<Index>(std::bit_ceil(to_size(2 * length)));
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  Vector series = Vector::Zero(padded_length);
  std::vector<std::complex<double>> spectrum(to_size(padded_length / 2 + 1));
  std::vector<std::complex<double>> power(spectrum.size());
  for (Index c = 0; c < columns.cols(); ++c) {
    assign(series, columns.col(c));
    fft.fwd(spectrum.data(), series.data(), padded_length);
    for (std::size_t k = 0; k < power.size(); ++k) power[k] += std::norm(spectrum[k]);
  }
  fft.inv(series.data(), power.data(), padded_length);
  return {series.data(), series.data() + length};
}

double compute_ess(Matrix halves) {
  const auto total = static_cast<double>(halves.size());
  if (is_constant(halves)) return total;
  const ChainVariances variances{halves, centre_columns(halves)};
  std::vector<double> products;
  const auto rho = [&](Index lag) {
    if (lag >= std::max(std::ssize(products), max_direct_lag_count))
      products = sum_lagged_products(halves);
    while (lag >= std::ssize(products))
      products.push_back(sum_lagged_products(halves, std::ssize(products)));
    return lag == 0 ? 1 : 1 - (variances.within - at(products, lag) / total) / variances.pooled;
  };
  double autocorrelation_time = -1;
  double pair_sum = infinity;
  Index lag = 0;
  for (; lag + 4 < halves.rows() && rho(lag) + rho(lag + 1) > 0; lag += 2) {
    pair_sum = std::min(pair_sum, rho(lag) + rho(lag + 1));
    autocorrelation_time += 2 * pair_sum;
  }
  if (rho(lag) > 0 || rho(lag) + rho(lag + 1) >= 0) autocorrelation_time += rho(lag);
  return total / std::max(autocorrelation_time, 1 / std::log10(total));
}

/// Tied values get their mean rank.
inline void write_normal_scores(const std::vector<KeyValuePair>& order, const NormalScores& scores,
                                Matrix& z_values) {
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && !(order[first].first < order[end].first)) ++end;
    const double z = scores.get_score(first + end - 1);
    for (std::size_t i = first; i < end; ++i) z_values(static_cast<Index>(order[i].second)) = z;
  }
}

Matrix split_chains(const Matrix& chains) {
  const Index half_length = chains.rows() / 2;
  Matrix halves(half_length, 2 * chains.cols());
  for (Index c = 0; c < chains.cols(); ++c) {
    std::copy_n(&chains(0, c), half_length, halves.col(c).data());
    std::copy_n(&chains(chains.rows() - half_length, c), half_length,
                halves.col(chains.cols() + c).data());
  }
  return halves;
}

ChainVariances::ChainVariances(Matrix chains) : ChainVariances{chains, centre_columns(chains)} {}

ChainVariances::ChainVariances(const Matrix& centered_chains, Matrix means) {
  const auto length = static_cast<double>(centered_chains.rows());
  const auto count = static_cast<double>(centered_chains.cols());
  centre_columns(means);
  within = squared_norm(centered_chains) / (length - 1) / count;
  pooled = within * (length - 1) / length + squared_norm(means) / (count - 1);
}

NormalScores::NormalScores(Index chain_length, Index chain_count)
    : scores_(to_size(chain_length / 2 * 2 * chain_count)) {
  const auto total = static_cast<double>(scores_.size());
  for (double rank = 1; double& score : scores_) {
    score = normal_quantile((rank - 0.375) / (total + 0.25));
    rank += 0.5;
  }
}

RankedChains::RankedChains(const Matrix& chains, const NormalScores& scores)
    : bulk_{split_chains(chains)}, folded_{bulk_} {
  std::vector<KeyValuePair> order(to_size(bulk_.size()));
  for (Index i = 0; i < bulk_.size(); ++i) at(order, i) = {bulk_(i), static_cast<double>(i)};
  sort_by_key(order);
  write_normal_scores(order, scores, bulk_);

  // The distances from the median are two sorted runs already.
  const auto middle = order.begin() + std::ssize(order) / 2;
  const double median = (middle[-1].first + middle[0].first) / 2;
  for (KeyValuePair& item : order) item.first = std::abs(item.first - median);
  std::reverse(order.begin(), middle);
  std::vector<KeyValuePair> merged(order.size());
  std::merge(order.begin(), middle, middle, order.end(), merged.begin(), compare_keys);
  write_normal_scores(merged, scores, folded_);
}

double RankedChains::rhat() const {
  return std::max(ChainVariances{bulk_}.rhat(), ChainVariances{folded_}.rhat());
}

double RankedChains::ess() const { return compute_ess(bulk_); }

double RankedChains::compute_tail_ess() const {
  double ess = infinity;
  for (const double threshold : {normal_quantile(0.05), normal_quantile(0.95)}) {
    Matrix indicators = bulk_;
    for (double& x : as_span(indicators)) x = x <= threshold ? 1 : 0;
    ess = std::min(ess, compute_ess(std::move(indicators)));
  }
  return ess;
}

bool can_diagnose(const Matrix& chains) { return chains.rows() >= 4 && !is_constant(chains); }

void require_no_nan(const Matrix& chains) {
  for (Index i = 0; i < chains.size(); ++i) {
    if (std::isnan(chains(i)))
      fail("draw ", i % chains.rows() + 1, " of chain ", i / chains.rows() + 1, " is NaN");
  }
}

}  // namespace detail

Diagnostics diagnose(const Matrix& chains) {
  // Beyond it the fourth moment is infinite, so that a variance has no estimable error.
  constexpr double max_reliable_pareto_k = 0.25;
  detail::require_no_nan(chains);
  if (!detail::can_diagnose(chains)) return {};
  const detail::RankedChains ranked{chains, {chains.rows(), chains.cols()}};
  const Matrix halves = detail::split_chains(chains);
  Matrix pooled = detail::as_vector(detail::as_span(chains));
  detail::sort_values(detail::as_span(pooled));
  const auto compute_quantile_ess = [&](double probability) {
    const double quantile = detail::compute_quantile(detail::as_span(pooled), probability);
    Matrix indicators = halves;
    for (double& x : detail::as_span(indicators)) x = x <= quantile ? 1 : 0;
    return detail::compute_ess(std::move(indicators));
  };
  const double ess_tail = std::min(compute_quantile_ess(0.05), compute_quantile_ess(0.95));
  const double pareto_k = detail::estimate_tail_shape(detail::as_span(pooled), ess_tail);
  detail::centre_columns(pooled);
  const double variance = detail::squared_norm(pooled) / static_cast<double>(pooled.size() - 1);
  return {.rhat = ranked.rhat(),
          .ess_bulk = ranked.ess(),
          .ess_tail = ess_tail,
          .mcse = std::sqrt(variance / detail::compute_ess(halves)),
          .pareto_k = pareto_k,
          .is_mcse_reliable = !(pareto_k > max_reliable_pareto_k)};
}

}  // namespace artesian
