#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <utility>

#include <artesian/analysis/summary.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

namespace artesian {
namespace detail {

inline void print_estimate(std::ostream& out, const Estimate& row) {
  if (row.fixed) {
    out << std::defaultfloat << std::setprecision(6) << std::setw(12) << row.mean << "  (fixed)\n";
    return;
  }
  // Enough digits to resolve the sd, even for a head of 1715.69 ± 0.02.
  const double ratio = std::abs(row.mean) / row.sd;
  const int digits = ratio > 10 ? static_cast<int>(std::min(std::log10(ratio), 12.0)) + 3 : 4;
  out << std::defaultfloat << std::setprecision(digits) << ' ' << std::setw(11) << row.mean;
  out << std::setprecision(3) << std::setw(10) << row.sd << std::setprecision(digits);
  for (const double x : {row.lower, row.median, row.upper}) out << ' ' << std::setw(11) << x;
  out << std::setprecision(2) << std::setw(10) << row.mcse << (row.is_mcse_reliable ? ' ' : '*')
      << std::fixed;
  int width = 8;
  for (const auto& [x, decimals] : {std::pair{row.ess_bulk, 0}, {row.ess_tail, 0}, {row.rhat, 3}}) {
    out << std::setprecision(decimals) << std::setw(std::exchange(width, 9));
    std::isnan(x) ? out << '-' : out << x;
  }
  out << '\n';
}

Estimate compute_estimate(const Matrix& draws, std::span<const double> weights, bool weighted) {
  require_no_nan(draws);
  const auto weight_vector = as_vector(weights);
  const double kish_ess = 1 / squared_norm(weight_vector);
  const WeightedQuantiles quantile{as_span(draws), weights, QuantileInterpolation::midpoint};
  Estimate result;
  result.lower = quantile(0.025);
  result.median = quantile(0.5);
  result.upper = quantile(0.975);
  Matrix deviations = draws;
  shift(deviations, -result.median);
  result.mean = result.median + dot(weight_vector, deviations);
  shift(deviations, result.median - result.mean);
  multiply(deviations, deviations);
  result.sd = std::sqrt(dot(weight_vector, deviations) / (1 - 1 / kish_ess));
  Diagnostics& diagnostics = result;
  diagnostics = weighted
                    ? Diagnostics{.ess_bulk = kish_ess, .mcse = result.sd / std::sqrt(kish_ess)}
                    : diagnose(draws);
  return result;
}

GroupEstimate summarize_group(const std::string& name, const std::vector<Index>& indices,
                              const std::vector<Estimate>& estimates) {
  Vector means(std::ssize(indices));
  Vector sds(means.size());
  for (Index i = 0; i < means.size(); ++i) {
    means[i] = at(estimates, at(indices, i)).mean;
    sds[i] = at(estimates, at(indices, i)).sd;
  }
  if (means.hasNaN() || sds.hasNaN()) return {name, indices};
  return {name,
          indices,
          means.minCoeff(),
          compute_median(means),
          means.maxCoeff(),
          compute_median(sds)};
}

std::vector<Index> select_listed_estimates(const Summary& summary, Index max_count) {
  std::vector<Index> indices = make_index_range(0, std::ssize(summary.estimates));
  if (!is_abridged(summary)) return indices;
  for (const GroupEstimate& group : summary.groups) {
    for (const Index index : group.indices) at(indices, index) = -1;
  }
  std::erase(indices, -1);
  if (std::ssize(indices) > max_count)
    indices.erase(indices.begin() + max_count / 2, indices.end() - max_count / 2);
  return indices;
}

const char* describe_ending(Ending ending) {
  switch (ending) {
    case Ending::converged:
      return "Converged";
    case Ending::complete:
      return "Complete";
    case Ending::budget:
      return "NOT CONVERGED, as the budget ran out";
    case Ending::stopped:
      break;
  }
  return "NOT FINISHED, as the run was stopped";
}

void print_runs(std::ostream& out, const RunCounts& runs) {
  for (const RunStatistics& level : runs.levels) {
    const bool is_finest = &level == &runs.model();
    if (level.runs == 0 && (!is_finest || runs.surrogate.runs > 0)) continue;
    out << level.runs
        << (is_finest ? " model runs" : concat(" runs of level ", &level - runs.levels.data()));
    if (level.failures > 0) {
      out << ", of which " << level.failures
          << (is_finest ? " failed and were rejected" : " failed")
          << ". The first reason: " << level.first_failure;
    }
    out << ".\n";
  }
  if (runs.surrogate.runs > 0) out << runs.surrogate.runs << " evaluations of the surrogate.\n";
}

}  // namespace detail

const Estimate& Summary::operator[](const std::string& name) const {
  for (const Estimate& estimate : estimates) {
    if (estimate.name == name) return estimate;
  }
  detail::fail("the summary has no parameter '", name, "'");
}

bool Summary::trustworthy() const {
  bool has_warning = false;
  for (const std::string& note : notes) has_warning |= note.starts_with(warning_prefix);
  return detail::has_finished(ending) && !has_warning;
}

double Summary::find_worst(double Diagnostics::*statistic, double sign) const {
  double result = -infinity;
  for (const Estimate& estimate : estimates) {
    if (estimate.fixed) continue;
    if (std::isnan(estimate.*statistic)) return not_a_number;
    result = std::max(result, sign * estimate.*statistic);
  }
  return sign * result;
}

std::ostream& operator<<(std::ostream& stream, const Summary& summary) {
  const detail::FloatingPointGuard guard;
  std::ostringstream out;  // Preserves the format flags of `stream`.
  out.imbue(std::locale::classic());
  const auto count_characters = [](const std::string& text) {  // Skips UTF-8 continuation bytes.
    return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
  };
  Index width = 9;
  constexpr Index max_line_count = 60;
  const std::vector<Index> listed = detail::select_listed_estimates(summary, max_line_count);
  const auto groups = std::span{summary.groups}.first(
      detail::is_abridged(summary) ? std::min<std::size_t>(summary.groups.size(), max_line_count)
                                   : 0);
  for (const Index i : listed)
    width = std::max(width, count_characters(detail::at(summary.estimates, i).name));
  for (const GroupEstimate& group : groups) width = std::max(width, count_characters(group.name));
  const auto pad_name = [&](const std::string& name) {
    return name + std::string(detail::to_size(width - count_characters(name)), ' ');
  };
  if (!groups.empty())
    out << pad_name("group") << "  parameters    min mean median mean    max mean   median sd\n";
  for (const GroupEstimate& group : groups) {
    out << pad_name(group.name) << std::setw(12) << group.indices.size() << std::setprecision(4);
    for (const double x : {group.min_mean, group.median_mean, group.max_mean, group.median_sd})
      out << ' ' << std::setw(11) << x;
    out << '\n';
  }
  if (!listed.empty()) {
    out << pad_name("parameter") << "        mean        sd        2.5%         50%       97.5%"
        << "      mcse ess_bulk ess_tail    r_hat\n";
  }
  for (const Index i : listed) {
    const Estimate& row = detail::at(summary.estimates, i);
    detail::print_estimate(out << pad_name(row.name), row);
  }
  if (detail::is_abridged(summary))
    out << "Abridged: write_csv gives all " << summary.estimates.size() << " parameters.\n";

  out << detail::describe_ending(summary.ending)
      << (detail::has_finished(summary.ending) && !summary.trustworthy() ? ", with warnings: "
                                                                         : ": ")
      << std::fixed;
  if (summary.weighted) {
    out << summary.draws << " weighted draws";
  } else {
    out << summary.chains << " chains of " << summary.draws << " draws, R-hat at most "
        << std::setprecision(3) << summary.max_rhat();
  }
  out << ", ESS at least " << std::setprecision(0) << summary.min_ess() << ".\n";
  detail::print_runs(out, summary.runs);
  for (const std::string& note : summary.notes) out << note << '\n';
  return stream << out.str();
}

}  // namespace artesian
