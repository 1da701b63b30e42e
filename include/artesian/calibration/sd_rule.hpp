#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <artesian/calibration/noise_rows.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian::detail {

/// The measurement sd as a function of the value, inferred from the fitted rows of one group. It is
/// piecewise linear if that explains their sds, and otherwise their root mean square.
class SdRule {
 public:
  /// Empty if no fitted row has an sd.
  static std::optional<SdRule> fit(const Observations& table, Index group) {
    std::vector<KeyValuePair> points;
    for (const Index row : table.fitted_rows(group)) {
      if (table.sd(row) >= 0) points.emplace_back(table.value(row), table.sd(row));
    }
    if (points.empty()) return std::nullopt;
    sort_by_key(points);
    const auto count = static_cast<double>(points.size());
    double mean = 0;
    double mean_square = 0;
    for (const auto& [value, sd] : points) {
      mean += sd / count;
      mean_square += sd * sd / count;
    }
    SdRule binned{compute_bin_means(points)};
    double unexplained_variance = 0;
    for (const auto& [value, sd] : points)
      unexplained_variance += std::pow(sd - binned(value), 2) / count;
    if (unexplained_variance < max_unexplained_fraction * (mean_square - mean * mean))
      return binned;
    return SdRule{{{0, std::sqrt(mean_square)}}};
  }

  /// The outer segments continue beyond the knots.
  double operator()(double value) const {
    if (knots_.size() == 1) return knots_.front().second;
    const auto upper = std::upper_bound(knots_.begin() + 1, knots_.end() - 1,
                                        KeyValuePair{value, 0}, compare_keys);
    const auto& [lower_value, lower_sd] = *(upper - 1);
    return std::max(
        std::lerp(lower_sd, upper->second, (value - lower_value) / (upper->first - lower_value)),
        0.0);
  }

 private:
  static constexpr double max_unexplained_fraction = 0.2;

  explicit SdRule(std::vector<KeyValuePair> knots) : knots_{std::move(knots)} {}

  // Of bins of equal counts. Equal values share a bin.
  static std::vector<KeyValuePair> compute_bin_means(const std::vector<KeyValuePair>& sorted) {
    constexpr std::size_t max_bin_count = 16;
    constexpr std::size_t min_bin_size = 3;
    const std::size_t bin_size = std::max(min_bin_size, sorted.size() / max_bin_count);
    std::vector<KeyValuePair> means;
    std::size_t count = bin_size;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      if (i == 0 || (count >= bin_size && i + bin_size <= sorted.size() &&
                     sorted[i].first > sorted[i - 1].first)) {
        means.emplace_back();
        count = 0;
      }
      auto& [value, sd] = means.back();
      value += (sorted[i].first - value) / static_cast<double>(++count);
      sd += (sorted[i].second - sd) / static_cast<double>(count);
    }
    return means;
  }

  std::vector<KeyValuePair> knots_;  // Values in ascending order, with their sds.
};

/// The `SdRule` of each group of a fitted table.
class GroupSdRules {
 public:
  explicit GroupSdRules(const Observations& table) {
    for (Index group = 0; group < std::ssize(table.groups()); ++group)
      rules_.push_back(SdRule::fit(table, group));
  }

  /// `is_fitted` is in the source order of `rows`. Such a row keeps the noise of the fit.
  void fill_missing_sds(NoiseRows& rows, const std::vector<bool>& is_fitted,
                        const Vector& outputs) const {
    for (Index k = 0; const Reading& reading : rows.readings()) {
      const std::optional<SdRule>& rule = at(rules_, reading.group);
      if (rule && std::isnan(reading.table->sd(reading.index)) &&
          !at(is_fitted, at(rows.source_indices(), k)))
        rows.set_sd(k, (*rule)(outputs[reading.index]));
      ++k;
    }
  }

 private:
  std::vector<std::optional<SdRule>> rules_;
};

}  // namespace artesian::detail
