#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/analysis/prior_check.hpp>
#include <artesian/io/report/entry.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

// The sections of a prior check's page.
namespace artesian::detail::report {

inline Html render_prior_status(const PriorCheck& check) {
  Html notes;
  for (const std::string_view note : check.notes) {
    const bool is_warning = note.starts_with(warning_prefix);
    notes += make_element("li", is_warning ? "alarm" : "",
                          escape_html(note.substr(is_warning ? warning_prefix.size() : 0)));
  }
  notes += make_element("li", "", concat(check.runs.runs, " model runs."));
  const Html headline = make_element(
      "strong", "", check.has_conflict() ? "Prior-data conflict" : "No prior-data conflict");
  return make_element("div", "cards",
                      make_element("div", check.has_conflict() ? "card bad" : "card good",
                                   headline + make_element("ul", "", notes)));
}

inline Html render_prior_intervals(const PriorCheck& check) {
  const Observations& table = check.observations;
  const std::string style = get_color_class(0);
  std::vector<Index> groups = make_index_range(0, std::ssize(table.groups()));
  const Html notice = truncate_list(groups, max_panel_count / 4, "first groups");
  std::vector<Html> panels;
  for (const Index group : groups) {
    PointList lower;
    PointList upper;
    PointList medians;
    PointList observed;
    for (const Index row : table.fitted_rows(group)) {
      const auto x = static_cast<double>(row + 1);
      lower.push_back({x, at(check.intervals, row).lower});
      upper.push_back({x, at(check.intervals, row).upper});
      medians.push_back({x, at(check.medians, row)});
      observed.push_back({x, table.value(row)});
    }
    if (observed.empty()) continue;
    Plot plot{{.title = at(table.groups(), group),
               .x = {"row", Scale::integer},
               .y = {"value"},
               .wide = true,
               .height = 200}};
    const bool is_dense = observed.size() > 100;
    if (is_dense) {
      plot.add_band(style, std::move(lower), std::move(upper));
      plot.add_line("thin " + style, std::move(medians));
    } else {
      plot.add_bars(style, std::move(lower), std::move(upper));
      plot.add_dots("small " + style, std::move(medians));
    }
    plot.add_dots(is_dense ? "tiny ink" : "ink", std::move(observed));
    panels.push_back(std::move(plot).render());
  }
  return make_paragraph(
             "The median and 95 % interval of each fitted row under the priors alone, errors "
             "included. The dark dots are the observations.") +
         notice + make_grid(panels);
}

inline Html render_prior_statistics(const PriorCheck& check) {
  constexpr std::size_t point_count = 100;
  std::vector<const PriorStatistic*> statistics;
  statistics.reserve(check.statistics.size());
  for (const PriorStatistic& statistic : check.statistics) statistics.push_back(&statistic);
  std::ranges::stable_sort(statistics, {}, &PriorStatistic::p_value);
  const Html notice = truncate_list(statistics, max_panel_count, "most extreme statistics");
  std::vector<Html> panels;
  for (const PriorStatistic* statistic : statistics) {
    Plot plot{
        {.title = statistic->name + (statistic->group.empty() ? "" : " of " + statistic->group),
         .subtitle = "p = " + format_number(statistic->p_value, 2),
         .x = {"value"},
         .y = {.label = "cumulative probability", .lower = 0, .upper = 1}}};
    PointList curve;
    for (std::size_t k = 1; k < point_count; ++k) {
      const double probability = static_cast<double>(k) / point_count;
      curve.push_back({compute_quantile(statistic->replicates, probability), probability});
    }
    plot.add_line(get_color_class(0), std::move(curve));
    plot.add_line("guide", {{statistic->observed, 0}, {statistic->observed, 1}});
    panels.push_back(std::move(plot).render());
  }
  return make_paragraph(
             "The prior predictive distribution of each statistic, the most extreme first. The "
             "dashed line is its observed value. "
             "A pattern is the standardized projection on a principal component of the model's "
             "outputs.") +
         notice + make_grid(panels);
}

}  // namespace artesian::detail::report
