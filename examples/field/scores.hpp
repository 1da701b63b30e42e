#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <ostream>
#include <vector>

#include <artesian/analysis/forecast.hpp>
#include <artesian/analysis/posterior.hpp>

// Scores that do not depend on an ensemble's size, so that ensembles of different sizes compare.
namespace example::field {

struct EnsembleScores {
  double crps = 0;  ///< The fair estimate (Ferro 2014).
  /// Of the 95 % interval; the k-th of n members is the quantile k / (n + 1).
  double coverage = 0;

  void add(const EnsembleScores& other, double weight) {
    crps += weight * other.crps;
    coverage += weight * other.coverage;
  }

  friend std::ostream& operator<<(std::ostream& out, const EnsembleScores& scores) {
    return out << std::defaultfloat << std::setprecision(3) << "CRPS " << scores.crps
               << ", coverage " << scores.coverage;
  }
};

inline EnsembleScores score_members(std::vector<double> members, double truth) {
  std::ranges::sort(members);
  const auto count = static_cast<double>(members.size());
  const auto compute_quantile = [&](double probability) {
    const double rank = std::clamp(probability * (count + 1) - 1, 0.0, count - 1);
    const std::size_t index = std::min(static_cast<std::size_t>(rank), members.size() - 2);
    return std::lerp(members[index], members[index + 1], rank - static_cast<double>(index));
  };
  EnsembleScores scores{
      .coverage = compute_quantile(0.025) <= truth && truth <= compute_quantile(0.975) ? 1.0 : 0.0};
  for (double rank = 0; const double member : members)
    scores.crps +=
        (std::abs(member - truth) - member * (2 * ++rank - count - 1) / (count - 1)) / count;
  return scores;
}

inline EnsembleScores score_field(const artesian::Posterior& posterior,
                                  const artesian::Vector& truth) {
  EnsembleScores scores;
  std::vector<double> members(posterior.weights().size());
  for (artesian::Index cell = 0; cell < truth.size(); ++cell) {
    for (std::size_t j = 0; j < members.size(); ++j) members[j] = posterior.draws()(0, j, cell);
    scores.add(score_members(members, truth[cell]), 1 / static_cast<double>(truth.size()));
  }
  return scores;
}

inline EnsembleScores score_heads(const artesian::Forecast& forecast) {
  EnsembleScores scores;
  for (artesian::Index i = 0; const artesian::Index row : forecast.rows()) {
    const auto members = forecast.replicates().col(i++);
    scores.add(score_members({members.begin(), members.end()}, forecast.table().value(row)),
               1 / static_cast<double>(forecast.size()));
  }
  return scores;
}

}  // namespace example::field
