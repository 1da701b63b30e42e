#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/analysis/forecast.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/support/random.hpp>

namespace artesian {

std::vector<double> Forecast::quantile(double probability) const {
  const detail::FloatingPointGuard guard;
  detail::check_option(probability >= 0 && probability <= 1, "the quantile's probability",
                       probability, "from 0 to 1");
  std::vector<double> result(data_.rows.size());
  for (Index i = 0; i < size(); ++i)
    detail::at(result, i) = detail::compute_predictive_quantile(get_sorted_samples(i), probability);
  return result;
}

std::vector<Interval> Forecast::interval(double level) const {
  const detail::FloatingPointGuard guard;
  std::vector<Interval> result(data_.rows.size());
  for (Index i = 0; i < size(); ++i)
    detail::at(result, i) = detail::compute_central_interval(get_sorted_samples(i), level);
  return result;
}

std::vector<double> Forecast::exceedance(double threshold) const {
  return exceedance(std::vector<double>(data_.rows.size(), threshold));
}

std::vector<double> Forecast::exceedance(std::span<const double> thresholds) const {
  const detail::FloatingPointGuard guard;
  detail::check_option(std::ssize(thresholds) == size(), "the number of thresholds",
                       thresholds.size(), detail::concat("that of the forecast's rows, ", size()));
  std::vector<double> result(data_.rows.size());
  for (Index i = 0; i < size(); ++i) {
    if (std::isnan(detail::at(thresholds, i)))
      detail::fail("threshold ", i + 1, " is not a number");
    const std::span<const double> sorted = get_sorted_samples(i);
    detail::at(result, i) =
        static_cast<double>(sorted.end() -
                            std::ranges::upper_bound(sorted, detail::at(thresholds, i))) /
        static_cast<double>(sorted.size());
  }
  return result;
}

std::vector<VarianceShares> Forecast::variance_decomposition() const {
  const detail::FloatingPointGuard guard;
  std::vector<VarianceShares> result(data_.rows.size());
  for (Index i = 0; i < size(); ++i)
    detail::at(result, i) = detail::to_variance_fractions(detail::at(data_.variances, i));
  return result;
}

std::vector<VarianceShares> Forecast::binned_variance_decomposition(
    std::optional<Index> bins) const {
  const detail::FloatingPointGuard guard;
  const Index draw_count = data_.points.cols();
  if (draw_count == 0)
    detail::fail(
        "an average of models has no common parameters to bin; use variance_decomposition");
  const Index bin_count = bins.value_or(std::lround(std::sqrt(draw_count)));
  detail::check_option(bin_count >= 1 && bin_count <= draw_count, "bins", bin_count,
                       detail::concat("from 1 to ", draw_count));
  const std::vector<Index> bin_indices =
      detail::assign_bins(data_.points, bin_count, Random{0, "bins"});
  std::vector<VarianceShares> result = data_.variances;
  for (Index i = 0; i < size(); ++i) {
    VarianceShares& components = detail::at(result, i);
    const auto [between, within] =
        detail::compute_binned_variance(data_.noise_free.col(i), bin_indices, bin_count);
    components.parameters = between;
    components.structure = within;
    components = detail::to_variance_fractions(components);
  }
  return result;
}

const Tensor<2>& Forecast::realisations() const {
  if (!data_.realisations) detail::fail("realisations need a forecast made with .joint = true");
  return *data_.realisations;
}

Scores Forecast::scores(const ScoreOptions& options) const {
  const detail::FloatingPointGuard guard;
  return detail::compute_scores(select_scored_rows(options), options.level);
}

std::vector<double> Forecast::pit(const ScoreOptions& options) const {
  const detail::FloatingPointGuard guard;
  Random random{0, "ties"};
  std::vector<double> result;
  for (const auto& [observed, mean, sorted] : select_scored_rows(options)) {
    const auto ties = std::ranges::equal_range(sorted, observed);
    const auto lower_count = static_cast<double>(ties.begin() - sorted.begin());
    result.push_back((lower_count + random.uniform() * static_cast<double>(ties.size())) /
                     static_cast<double>(sorted.size()));
  }
  return result;
}

std::vector<detail::ScoredRow> Forecast::select_scored_rows(const ScoreOptions& options) const {
  const Index group = options.group ? table().group(*options.group) : -1;
  std::vector<detail::ScoredRow> scored;
  for (Index i = 0; i < size(); ++i) {
    const Index row = detail::at(rows(), i);
    if (!table().is_measurement(row) || fitted(i) != options.fitted) continue;
    if (options.group && table().get_group_index(row) != group) continue;
    scored.push_back({table().value(row), detail::at(mean(), i), get_sorted_samples(i)});
  }
  if (scored.empty()) {
    detail::fail("the forecast has no ", options.fitted ? "fitted" : "held-out", " value to score",
                 options.group ? " in group '" + *options.group + "'" : "");
  }
  return scored;
}

}  // namespace artesian
