#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/entry.hpp>
#include <artesian/sampler/glue/report.hpp>
#include <artesian/sampler/mcmc/report.hpp>

// The accuracy of the model's coarse levels.
namespace artesian::detail::report {

inline Html render_level_panel(const Entry& entry, const std::string& title, const Axis& y,
                               const std::vector<double>& by_level) {
  PointList points;
  for (const double value : by_level) points.push_back({static_cast<double>(points.size()), value});
  if (std::ranges::all_of(by_level, [](double x) { return std::isnan(x); })) return {};
  Plot plot{{.title = title, .x = {"level", Scale::integer}, .y = y}};
  plot.add_line(entry.key.style, points);
  plot.add_dots(entry.key.style, points);
  return std::move(plot).render();
}

/// One value for each level; NaN where a level has none.
struct LevelMetric {
  std::string name;
  Axis axis;
  std::vector<double> values = {};
};

inline std::vector<LevelMetric> collect_level_metrics(const Posterior& posterior,
                                                      std::size_t levels) {
  std::vector<LevelMetric> metrics;
  if (posterior.has_details<MlGlueReport>()) {
    const auto add = [&](const char* name, const Axis& axis, double GlueLevel::*metric) {
      metrics.push_back({name, axis});
      for (const GlueLevel& level : posterior.details<MlGlueReport>().levels)
        metrics.back().values.push_back(level.*metric);
    };
    add("Threshold", {"log-likelihood"}, &GlueLevel::threshold);
    add("Mean log-likelihood", {"mean"}, &GlueLevel::mean);
    add("Its variance", {"variance", Scale::logarithmic}, &GlueLevel::variance);
    add("Mean change from the level below", {"mean"}, &GlueLevel::difference_mean);
    add("Variance of that change", {"variance", Scale::logarithmic},
        &GlueLevel::difference_variance);
    add("Correlation with the level below", {.label = "correlation", .upper = 1},
        &GlueLevel::correlation);
    add("Rank correlation with the finest", {.label = "correlation", .upper = 1},
        &GlueLevel::rank_correlation);
  } else if (posterior.has_details<ChainReport>()) {
    const auto& chains = posterior.details<ChainReport>();
    metrics.push_back({"Subchain length",
                       {"steps", Scale::integer, 0},
                       {chains.subchains.begin(), chains.subchains.end()}});
    metrics.push_back({"Accepted by the next level",
                       {.label = "fraction", .lower = 0, .upper = 1},
                       chains.acceptance});
  }
  for (LevelMetric& metric : metrics) metric.values.resize(levels, not_a_number);
  return metrics;
}

/// Whether the sampler had one more level than the model has.
inline bool starts_with_surrogate(const Posterior& posterior) {
  const std::size_t levels = posterior.runs().levels.size();
  if (posterior.has_details<ChainReport>())
    return posterior.details<ChainReport>().subchains.size() == levels;
  return posterior.has_details<MlGlueReport>() &&
         posterior.details<MlGlueReport>().levels.size() > levels;
}

inline Html render_level_diagnostics(const Entries& entries) {
  Html html;
  for (const Entry& entry : entries) {
    std::vector<RunStatistics> level_statistics = entry.summary.runs.levels;
    const bool surrogate_first = starts_with_surrogate(entry.posterior());
    if (surrogate_first)
      level_statistics.insert(level_statistics.begin(), entry.summary.runs.surrogate);
    if (std::ranges::count_if(level_statistics, [](const RunStatistics& statistics) {
          return statistics.runs > 0;
        }) < 2)
      continue;

    const std::vector<LevelMetric> metrics =
        collect_level_metrics(entry.posterior(), level_statistics.size());
    std::vector<std::string> columns{"Level", "Runs", "Failed"};
    for (const LevelMetric& metric : metrics) columns.push_back(metric.name);
    HtmlTable table{columns};
    std::vector<double> runs;
    for (std::size_t level = 0; level < level_statistics.size(); ++level) {
      runs.push_back(static_cast<double>(level_statistics[level].runs));
      table.add_label(concat(level, surrogate_first && level == 0 ? " (surrogate)" : ""));
      table.add_cell(concat(level_statistics[level].runs))
          .add_cell(concat(level_statistics[level].failures));
      for (const LevelMetric& metric : metrics)
        table.add_cell(metric.axis.scale == Scale::integer
                           ? format_fixed(metric.values[level], 0)
                           : format_number(metric.values[level], 4));
      table.end_row();
    }
    std::vector<Html> panels{render_level_panel(entry, "Runs", {"runs", Scale::logarithmic}, runs)};
    for (const auto& [name, axis, values] : metrics)
      panels.push_back(render_level_panel(entry, name, axis, values));
    html += entry.render_heading() + table.render() + make_grid(panels);
  }
  if (html.empty()) return {};
  return make_paragraph(
             "Level 0 is the cheapest. In an efficient hierarchy the runs fall, and the agreement "
             "rises, towards the finest level.") +
         html;
}

}  // namespace artesian::detail::report
