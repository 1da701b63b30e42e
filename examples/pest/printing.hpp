#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <ostream>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/analysis/forecast.hpp>
#include <artesian/model/pest/case.hpp>

// What pest_calibrate prints about a case, its fit and its forecasts.
namespace example::pest {

using artesian::Index;

/// What the case does not apply, and as warnings the uncertainty that it discards.
inline std::vector<std::string> collect_notes(const artesian::PestCase& pest) {
  std::vector<std::string> notes = pest.control().notes;
  for (const std::string& warning : pest.warnings()) notes.push_back(artesian::warning(warning));
  return notes;
}

inline void print_case(std::ostream& out, const artesian::PestCase& pest) {
  const artesian::Observations& table = pest.observations();
  out << pest.control().parameters.size() << " parameters, sampled as "
      << pest.parameters().dimension() << "; " << table.size() << " observations, of which "
      << table.fitted_rows().size() << " are weighted.\n";
  // A group such as l_flow may be an inequality by accident.
  std::map<std::string, Index> inequality_counts;
  for (const Index row : table.fitted_rows()) {
    if (table.is_inequality(row)) ++inequality_counts[table.group_name(row)];
  }
  for (const auto& [group, count] : inequality_counts) {
    out << "Inequalities in group '" << group << "': " << count << '\n';
  }
  for (const std::string& note : collect_notes(pest)) out << note << '\n';
}

inline void print_phi(std::ostream& out, const artesian::Phi& phi, std::string_view point_name) {
  out << "\nPhi at " << point_name << ":\n"
      << std::defaultfloat << std::setprecision(6) << "  " << std::left << std::setw(28) << "group"
      << std::setw(8) << "rows"
      << "phi\n";
  for (const auto& [group, count, value] : phi.groups) {
    out << "  " << std::setw(27) << group << ' ' << std::setw(8) << count << value << '\n';
  }
  if (std::abs(phi.chi_square - phi.total) > 1e-6 * phi.total) {
    out << "Chi-square by standard_deviation, which the likelihood uses: " << phi.chi_square
        << '\n';
  }
  out << std::right << '\n';
}

/// Warns if chi-square is more than four of its standard deviations above its expected value.
inline void print_misfit_warning(std::ostream& out, const artesian::PestCase& pest,
                                 std::span<const double> outputs) {
  const artesian::Observations& table = pest.observations();
  // A satisfied inequality has no residual, and so must not raise the threshold.
  const auto row_count = std::ranges::count_if(table.fitted_rows(), [&](Index row) {
    return !table.is_inequality(row) ||
           table.residual(row, outputs[static_cast<std::size_t>(row)]) != 0;
  });
  const auto expected = static_cast<double>(row_count);
  const double chi_square = pest.phi(outputs).chi_square;
  if (chi_square <= expected + 4 * std::sqrt(2 * expected)) return;
  out << artesian::warning_prefix << "THE INTERVALS ARE TOO NARROW: chi-square is "
      << std::defaultfloat << std::setprecision(6) << chi_square << " on " << row_count
      << " rows, so the residuals exceed the sds of the likelihood. Use --infer-noise.\n\n";
}

/// The forecasts that the case names, or else the last unfitted or inequality row of each group.
/// If there is none of these either, the last row of each group.
inline std::set<Index> select_forecast_rows(const artesian::PestCase& pest) {
  if (!pest.forecast_rows().empty()) {
    return {pest.forecast_rows().begin(), pest.forecast_rows().end()};
  }
  const artesian::Observations& table = pest.observations();
  std::vector<Index> candidates =
      table.rows([&](Index row) { return !table.fitted(row) || table.is_inequality(row); });
  if (candidates.empty()) candidates = table.fitted_rows();
  std::set<Index> groups;
  std::set<Index> rows;
  std::ranges::reverse(candidates);
  for (const Index row : candidates) {
    if (groups.insert(table.get_group_index(row)).second) rows.insert(row);
  }
  return rows;
}

inline void print_forecasts(std::ostream& out, const artesian::Forecast& forecast,
                            const std::set<Index>& rows) {
  const auto intervals = forecast.interval(0.95);
  out << "Forecasts, " << rows.size() << " of " << forecast.size()
      << " (--out writes all): mean and 95 % interval\n"
      << std::defaultfloat << std::setprecision(5);
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    if (!rows.contains(forecast.rows()[i])) continue;
    out << "  " << std::left << std::setw(31) << forecast.table().name(forecast.rows()[i]) << ' '
        << std::setw(12) << forecast.mean()[i] << intervals[i].lower << " to " << intervals[i].upper
        << std::right << '\n';
  }
}

}  // namespace example::pest
