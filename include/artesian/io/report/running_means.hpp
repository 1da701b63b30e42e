#pragma once

#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/entry.hpp>

// The convergence statistic of Rudolph et al. (2023), for any sampler.
namespace artesian::detail::report {

/// The weighted mean of the first draws minus the mean of all, divided by `unit`, at counts that
/// grow geometrically. It takes a draw from each chain in turn.
inline PointList compute_running_deviations(const Entry& entry, Index parameter_index,
                                            double unit) {
  constexpr double growth = 1.15;
  const Posterior& posterior = entry.posterior();
  const std::size_t chain_count = to_size(entry.summary.chains);
  const double mean = at(entry.summary.estimates, parameter_index).mean;
  PointList points;
  double weight = 0;
  double sum = 0;
  for (std::size_t i = 0; i < posterior.weights().size(); ++i) {
    const std::size_t draw = i % chain_count * to_size(entry.summary.draws) + i / chain_count;
    weight += posterior.weights().data()[draw];
    sum += posterior.weights().data()[draw] *
           (get_draw_value(posterior, draw, parameter_index) - mean);
    const auto count = static_cast<double>(i + 1);
    if (points.empty() || count >= growth * points.back().x || i + 1 == posterior.weights().size())
      points.push_back({count, sum / weight / unit});
  }
  return points;
}

inline Html render_running_mean_panel(const Entries& entries, const Estimate& reference) {
  const bool is_relative = std::abs(reference.mean) > reference.sd;
  Plot plot{{.title = reference.name,
             .x = {"draws (log scale)", Scale::logarithmic},
             .y = {is_relative ? "per cent" : "sds"},
             .height = 100}};
  plot.add_horizontal_guide(0);
  for (const Entry& entry : entries) {
    const std::optional<Index> index = entry.find(reference.name);
    if (!index || !entry.has_draws() || entry.prior(*index).fixed()) continue;
    const Estimate& estimate = at(entry.summary.estimates, *index);
    const double unit = is_relative ? estimate.mean / 100 : estimate.sd;
    PointList points = compute_running_deviations(entry, *index, unit);
    const double count = points.back().x;
    plot.add_line("thin " + entry.key.style, std::move(points));
    plot.add_bars(entry.key.style, {{count, -2 * estimate.mcse / unit}},
                  {{count, 2 * estimate.mcse / unit}});
  }
  return std::move(plot).render();
}

inline Html render_running_means(const Entries& entries) {
  std::vector<const Estimate*> estimates;
  std::set<std::string> names;
  for (const Entry& entry : entries) {
    for (const Index index : entry.get_inferred_indices()) {
      const Estimate& estimate = at(entry.summary.estimates, index);
      if (names.insert(estimate.name).second) estimates.push_back(&estimate);
    }
  }
  if (estimates.empty()) return {};
  const Html notice = truncate_list(estimates, max_panel_count / 4, "first parameters");
  std::vector<Html> panels;
  panels.reserve(estimates.size());
  for (const Estimate* estimate : estimates)
    panels.push_back(render_running_mean_panel(entries, *estimate));
  return make_paragraph(
             "The mean of the first draws, as a deviation from the mean of all; in posterior sds "
             "if that mean is near zero. "
             "It should settle well before the end. The bar is twice the Monte Carlo error.") +
         make_overlay_legend(entries, "running mean") + notice + make_grid(panels, 4);
}

}  // namespace artesian::detail::report
