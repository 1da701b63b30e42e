#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/entry.hpp>
#include <artesian/sampler/ensemble/options.hpp>

// The draws themselves: traces, dotty plots and pairs.
namespace artesian::detail::report {

inline Html render_trace_panel(const Entry& entry, Index parameter_index,
                               std::size_t max_point_count) {
  const Estimate& estimate = at(entry.summary.estimates, parameter_index);
  Plot plot{{.title = estimate.name,
             .subtitle = "R-hat " + format_fixed(estimate.rhat, 3),
             .x = {.label = "draw", .scale = Scale::integer, .lower = 0, .margin = 0},
             .y = entry.axis(parameter_index, "value"),
             .height = 100}};
  const std::size_t length = to_size(entry.summary.draws);
  const std::size_t count = std::min(max_point_count, length);
  for (std::size_t chain = 0; chain < std::min<std::size_t>(to_size(entry.summary.chains), 8);
       ++chain) {
    PointList trace;
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t draw = k * (length - 1) / std::max<std::size_t>(count - 1, 1);
      trace.push_back({static_cast<double>(draw + 1),
                       get_draw_value(entry.posterior(), chain * length + draw, parameter_index)});
    }
    plot.add_line("thin " + get_color_class(chain), std::move(trace));
  }
  return std::move(plot).render();
}

inline Html render_traces(const Entries& entries) {
  Html html;
  for (const Entry& entry : entries) {
    std::vector<Index> indices = entry.get_inferred_indices();
    if (entry.summary.weighted || indices.empty()) continue;
    std::ranges::stable_sort(indices, {}, [&](Index parameter_index) {
      const double rhat = at(entry.summary.estimates, parameter_index).rhat;
      return std::isnan(rhat) ? -infinity : -rhat;
    });
    const Html notice =
        truncate_list(indices, max_panel_count / entries.size(), "worst parameters");
    const std::size_t max_point_count =
        get_point_budget(12'000, entries.size() * indices.size(), 150);
    std::vector<Html> panels;
    panels.reserve(indices.size());
    for (const Index parameter_index : indices)
      panels.push_back(render_trace_panel(entry, parameter_index, max_point_count));
    html += entry.render_heading() + notice + make_grid(panels, 4);
  }
  if (html.empty()) return {};
  return make_paragraph(
             "Up to eight chains, thinned, each in its own colour; the largest R-hat comes first. "
             "Chains that have converged lie on top of each other and do not drift.") +
         html;
}

inline Html render_dotty_plots(const Entries& entries) {
  Html html;
  for (const Entry& entry : entries) {
    std::vector<Index> indices = entry.get_inferred_indices();
    if (!entry.summary.weighted || indices.empty() ||
        entry.posterior().has_details<SmootherReport>())
      continue;
    const Html notice =
        truncate_list(indices, max_panel_count / entries.size(), "first parameters");
    const auto max_dot_count =
        static_cast<Index>(get_point_budget(80'000, entries.size() * indices.size(), 1500));
    const auto& log_likelihoods = entry.posterior().log_likelihood().storage();
    std::vector<Html> panels;
    for (const Index parameter_index : indices) {
      Plot plot{{.title = at(entry.posterior().names(), parameter_index),
                 .x = entry.axis(parameter_index, "value"),
                 .y = {"log-likelihood"},
                 .max_dot_count = max_dot_count}};
      PointList points;
      for (std::size_t draw = 0; draw < log_likelihoods.size(); ++draw)
        points.push_back(
            {get_draw_value(entry.posterior(), draw, parameter_index), log_likelihoods[draw]});
      plot.add_dots("small " + entry.key.style, std::move(points));
      panels.push_back(std::move(plot).render());
    }
    html += entry.render_heading() + notice + make_grid(panels);
  }
  if (html.empty()) return {};
  return make_paragraph(
             "Each dot is a behavioural sample. A flat upper edge means that good fits are found "
             "at any value of that parameter.") +
         html;
}

struct CorrelatedPair {
  std::string first;
  std::string second;
  double correlation;
};

/// The `max_count` strongest correlations between coordinates, the strongest first.
inline std::vector<CorrelatedPair> find_strongest_pairs(const Entry& entry, std::size_t max_count) {
  const std::vector<std::size_t>& draws = entry.scatter_draws;
  const std::vector<Index> indices = entry.get_inferred_indices();
  std::vector<std::vector<double>> columns;
  std::vector<CorrelatedPair> pairs;
  for (const Index parameter_index : indices) {
    std::vector<double> column;
    column.reserve(draws.size());
    for (const std::size_t draw : draws)
      column.push_back(entry.prior(parameter_index)
                           .coordinate(get_draw_value(entry.posterior(), draw, parameter_index)));
    const double first = column.front();  // So that equal values have exactly zero variance.
    for (double& x : column) x -= first;
    const double mean =
        std::reduce(column.begin(), column.end()) / static_cast<double>(column.size());
    for (double& x : column) x -= mean;
    const double norm =
        std::sqrt(std::transform_reduce(column.begin(), column.end(), column.begin(), 0.0));
    for (double& x : column) x /= norm;

    for (std::size_t other = 0; other < columns.size(); ++other) {
      const double r =
          std::transform_reduce(column.begin(), column.end(), columns[other].begin(), 0.0);
      const auto insertion_point = std::ranges::find_if(pairs, [&](const CorrelatedPair& pair) {
        return std::abs(pair.correlation) < std::abs(r);
      });
      if (std::isnan(r) || to_size(insertion_point - pairs.begin()) == max_count) continue;
      const auto& names = entry.posterior().names();
      pairs.insert(insertion_point, {at(names, indices[other]), at(names, parameter_index), r});
      if (pairs.size() > max_count) pairs.pop_back();
    }
    columns.push_back(std::move(column));
  }
  return pairs;
}

inline Html render_pair_panel(const Entries& entries, const Entry& source,
                              const CorrelatedPair& pair) {
  const Parameters& parameters = source.posterior().parameters();
  Plot plot{{.title = "r = " + format_fixed(pair.correlation, 2),
             .subtitle = source.key.text,
             .x = source.axis(parameters.position(pair.first), pair.first),
             .y = source.axis(parameters.position(pair.second), pair.second),
             .height = 170}};
  for (const Entry& entry : entries) {
    const auto first = entry.find(pair.first);
    const auto second = entry.find(pair.second);
    if (!first || !second) continue;
    PointList points;
    for (const std::size_t draw : entry.scatter_draws) {
      points.push_back({get_draw_value(entry.posterior(), draw, *first),
                        get_draw_value(entry.posterior(), draw, *second)});
    }
    plot.add_dots("small " + entry.key.style, std::move(points));
  }
  return std::move(plot).render();
}

/// Takes each calibration's strongest pairs in turn.
inline Html render_pairs(const Entries& entries) {
  constexpr std::size_t max_count = 8;
  std::vector<std::vector<CorrelatedPair>> ranked;
  for (const Entry& entry : entries) ranked.push_back(find_strongest_pairs(entry, max_count));
  std::vector<Html> panels;
  std::set<std::pair<std::string, std::string>> seen;
  for (std::size_t rank = 0; rank < max_count; ++rank) {
    for (std::size_t e = entries.size(); e-- > 0 && panels.size() < max_count;) {
      if (rank >= ranked[e].size()) continue;
      const CorrelatedPair& pair = ranked[e][rank];
      if (seen.insert(std::minmax(pair.first, pair.second)).second)
        panels.push_back(render_pair_panel(entries, entries[e], pair));
    }
  }
  if (panels.empty()) return {};
  return make_paragraph(
             "The most strongly correlated parameters. Along a narrow ridge, the data fix only a "
             "combination of the two.") +
         make_overlay_legend(entries, "posterior draws") + make_grid(panels);
}

}  // namespace artesian::detail::report
