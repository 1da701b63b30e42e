#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <ostream>
#include <span>
#include <sstream>

#include <artesian/analysis/prior_check.hpp>
#include <artesian/core/draws.hpp>
#include <artesian/numerics/linalg/principal_axes.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian {
namespace detail {

/// By the rank of `observed`. Beyond all replicates, a Gaussian tail through the median and the
/// last replicate extrapolates it.
inline double compute_tail_probability(std::span<const double> sorted, double observed) {
  const auto count = static_cast<double>(sorted.size());
  const auto ties = std::ranges::equal_range(sorted, observed);
  const auto tail_count =
      static_cast<double>(std::min(ties.end() - sorted.begin(), sorted.end() - ties.begin()));
  if (tail_count > 0) return std::min(2 * (tail_count + 1) / (count + 1), 1.0);
  const double median = compute_quantile(sorted, 0.5);
  const double last = observed > median ? sorted.back() : sorted.front();
  return 2 * normal_cdf(normal_quantile(1 / (count + 1)) *
                        std::abs((observed - median) / (last - median)));
}

void add_prior_statistics(const std::string& group, const Vector& observed, Matrix outputs,
                          const Matrix& replicates, std::vector<PriorStatistic>& statistics) {
  const auto add = [&](const std::string& name, const std::function<double(Vector)>& compute) {
    PriorStatistic& statistic =
        statistics.emplace_back(PriorStatistic{group, name, compute(observed)});
    for (Index run = 0; run < replicates.rows(); ++run)
      statistic.replicates.push_back(compute(get_row(replicates, run)));
    sort_values(statistic.replicates);
  };
  add("mean", [](const Vector& values) { return compute_mean(values); });
  if (observed.size() == 1) return;
  add("sd", [](Vector values) { return standardize(values).second; });
  // Along these directions the parameters act. A wide prior of the noise could explain any
  // projection, so each is divided by the sd that the data's own remainder implies for it.
  constexpr Index max_pattern_count = 4;
  constexpr double min_relative_variance = 1e-12;
  const Vector means = centre_columns(outputs);
  const PrincipalAxes patterns = compute_principal_axes(outputs, max_pattern_count);
  Index count = 0;
  while (count < patterns.axes.cols() &&
         patterns.variances[count] > min_relative_variance * patterns.variances[0])
    ++count;
  const Matrix axes = take_first_columns(patterns.axes, count);
  for (Index k = 0; k < count; ++k) {
    add(concat("pattern ", k + 1), [&](Vector values) {
      add_scaled(values, -1, means);
      const Vector projections = multiply_vector_t(axes, values);
      subtract_vector_product(values, axes, projections);
      const double noise_variance =
          squared_norm(values) / static_cast<double>(std::max<Index>(values.size() - count, 1));
      return projections[k] / std::sqrt(patterns.variances[k] + noise_variance);
    });
  }
}

void test_prior_statistics(PriorCheck& check) {
  constexpr double level = 0.01;
  const std::string* reported_group = nullptr;
  for (PriorStatistic& statistic : check.statistics) {
    statistic.p_value = compute_tail_probability(statistic.replicates, statistic.observed);
    statistic.is_conflict =
        statistic.p_value * static_cast<double>(check.statistics.size()) < level;
    if (!statistic.is_conflict || (reported_group != nullptr && *reported_group == statistic.group))
      continue;
    reported_group = &statistic.group;
    check.notes.push_back(warning(
        std::setprecision(4), "The data conflict with the prior: the observed ", statistic.name,
        statistic.group.empty() ? "" : " of group '" + statistic.group + "'", " is ",
        statistic.observed, ", but the prior gives ", statistic.replicates.front(), " to ",
        statistic.replicates.back(), ". Check the units, the priors and the model."));
  }
}

}  // namespace detail

std::ostream& operator<<(std::ostream& stream, const PriorCheck& check) {
  const detail::FloatingPointGuard guard;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << "statistic    observed        2.5%       97.5%   p-value  group\n";
  for (const PriorStatistic& statistic : check.statistics) {
    out << std::left << std::setw(9) << statistic.name << std::right << std::setprecision(4);
    for (const double x :
         {statistic.observed, detail::compute_quantile(statistic.replicates, 0.025),
          detail::compute_quantile(statistic.replicates, 0.975)})
      out << std::setw(12) << x;
    out << std::setprecision(2) << std::setw(10) << statistic.p_value << "  " << statistic.group
        << '\n';
  }
  out << (check.has_conflict() ? "PRIOR-DATA CONFLICT" : "No prior-data conflict") << " in "
      << check.runs.runs << " runs.\n";
  for (const std::string& note : check.notes) out << note << '\n';
  return stream << out.str();
}

}  // namespace artesian
