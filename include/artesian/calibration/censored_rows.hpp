#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <artesian/calibration/noise_rows.hpp>

namespace artesian::detail {

/// The censored rows under noise that is not Gaussian. Each has its probability, from the cdf that
/// `score_rows` gives, in place of the density at its limit.
class CensoredRows {
 public:
  CensoredRows(const BoundNoise& noise, const NoiseRows& rows) {
    for (Index i = rows.gaussian_count(); i < rows.size(); ++i) {
      const Reading& reading = at(rows.readings(), i);
      if (rows.censoring(i) == Censoring::none) continue;
      if (noise.is_informal())
        fail("observation '", reading.name(), "' is censored, which needs a formal likelihood");
      if (!noise.get_time_column(reading.group).empty()) {
        fail("observation '", reading.name(),
             "' is censored, which noise with a memory cannot be; use a GpError with Matern12 in "
             "time");
      }
      indices_.push_back(i);
    }
  }

  /// What the censoring adds to the noise's log density.
  double compute_correction(const BoundNoise& noise, const Vector& values,
                            const NoiseRows& rows) const {
    double sum = 0;
    for (const Index i : indices_) {
      RowScore score;
      noise.score_rows(values, {&at(rows.readings(), i), 1}, {&rows.simulated()[i], 1},
                       {&score, 1});
      sum += censor_score(score, rows, i).log_density - score.log_density;
    }
    return sum;
  }

  /// Replaces the scores of the censored rows.
  void score_rows(const NoiseRows& rows, std::span<RowScore> scores) const {
    for (const Index i : indices_) at(scores, i) = censor_score(at(scores, i), rows, i);
  }

 private:
  static RowScore censor_score(const RowScore& score, const NoiseRows& rows, Index i) {
    // A smaller complement of the cdf has lost its digits.
    constexpr double min_probability = 1e-12;
    const bool is_below = rows.censoring(i) == Censoring::below;
    const double distance = std::abs(at(rows.readings(), i).value - rows.simulated()[i]);
    const double probability = is_below ? score.probability : 1 - score.probability;
    // Further out, the tail probability is of the order of the density times the distance.
    const double log_probability =
        probability > min_probability
            ? std::log(probability)
            : std::min(std::log(min_probability), score.log_density + std::log(distance));
    return {log_probability, is_below ? probability / 2 : 1 - probability / 2};
  }

  std::vector<Index> indices_;  // In the `NoiseRows`.
};

}  // namespace artesian::detail
