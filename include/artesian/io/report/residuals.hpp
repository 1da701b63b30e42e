#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/residuals.hpp>
#include <artesian/io/report/sites.hpp>
#include <artesian/io/report/status_cards.hpp>

namespace artesian::detail::report {

/// One calibration's residuals in one group.
struct GroupResiduals {
  const Entry* entry;
  GroupLayout layout;
  std::vector<double> values;  ///< For all fitted rows, as is the next.
  std::vector<double> simulated;

  /// `column(i)` for each of `entry_indices`.
  template <std::invocable<Index> Column>
  static std::vector<double> gather(const std::vector<Index>& entry_indices, Column column) {
    std::vector<double> result(entry_indices.size());
    std::ranges::transform(entry_indices, result.begin(), column);
    return result;
  }

  std::vector<double> select_group(const std::vector<double>& column) const {
    return gather(layout.entry_indices(), [&](Index i) { return at(column, i); });
  }

  Curve compute_qq() const { return normal_qq(select_group(values)); }
  Curve compute_rms_by_level() const {
    return spread_against_level(select_group(values), select_group(simulated),
                                std::clamp<Index>(std::ssize(layout.entry_indices()) / 8, 1, 10));
  }

  /// At the site with the longest record.
  Curve compute_autocorrelation() const {
    const Site& site = *std::ranges::max_element(
        layout.sites(), {}, [](const Site& s) { return s.entry_indices.size(); });
    const Index count = std::ssize(site.entry_indices);
    if (!layout.has_time() || count < 20) return {};
    return autocorrelation(gather(site.entry_indices, [&](Index i) { return at(values, i); }),
                           gather(site.entry_indices, [&](Index i) { return layout.position(i); }),
                           std::min<Index>(30, count / 4));
  }

  Curve compute_variogram() const {
    if (!layout.has_coordinates() || layout.sites().size() < 8) return {};
    return variogram(
        select_group(values),
        {gather(layout.entry_indices(), [&](Index i) { return layout.get_location(i).x; }),
         gather(layout.entry_indices(), [&](Index i) { return layout.get_location(i).y; })});
  }

  Curve compute_fitted_pit() const {
    const auto& pointwise = entry->results->pointwise;
    return pointwise ? pit_histogram(select_group(pointwise->pit)) : Curve{};
  }

  Curve compute_held_out_pit() const {
    const Forecast* forecast = entry->forecast();
    if (forecast == nullptr ||
        std::ranges::count(find_scored_groups(*forecast, false), layout.name()) == 0)
      return {};
    return pit_histogram(forecast->pit({.group = layout.name()}));
  }
};

struct Diagnostic {
  Curve (GroupResiduals::*curve)() const;
  PlotOptions options;
  double expected;  ///< The y value of the dashed line, or NaN for none.
};

inline Html render_diagnostic_panel(const std::vector<GroupResiduals>& group,
                                    const Diagnostic& diagnostic) {
  Plot plot{diagnostic.options};
  const bool is_qq = diagnostic.curve == &GroupResiduals::compute_qq;
  bool has_curve = false;
  for (const GroupResiduals& residuals : group) {
    PointList points;
    for (const CurvePoint& point : (residuals.*diagnostic.curve)())
      points.push_back({point.x, point.y});
    has_curve = has_curve || points.size() > 1;
    plot.add_line(residuals.entry->key.style, points);
    if (!is_qq) plot.add_dots("small " + residuals.entry->key.style, points);
    if (is_qq && !points.empty() && !std::isnan(diagnostic.expected) && &residuals == &group.back())
      plot.add_line("guide",
                    {{points.front().x, points.front().x}, {points.back().x, points.back().x}});
  }
  if (!is_qq && !std::isnan(diagnostic.expected)) plot.add_horizontal_guide(diagnostic.expected);
  return has_curve ? std::move(plot).render() : Html{};
}

inline Html render_diagnostic_panels(const std::vector<GroupResiduals>& group, bool standardised) {
  const GroupLayout& layout = group.back().layout;
  const auto if_standardised = [&](double value) { return standardised ? value : not_a_number; };
  const std::string unit = layout.axis().scale == Scale::date ? "days" : layout.axis().label;
  const Axis probability{
      .label = "probability of a lower value", .lower = 0, .upper = 1, .margin = 0};
  const Axis density{.label = "density", .lower = 0};
  const std::vector<Diagnostic> diagnostics{
      {&GroupResiduals::compute_qq,
       {"Normal QQ", "", {"normal quantile"}, {"residual"}},
       if_standardised(0)},
      {&GroupResiduals::compute_rms_by_level,
       {"Heteroscedasticity",
        "",
        {"simulated " + layout.get_quantity_label()},
        {.label = "RMS residual", .lower = 0}},
       if_standardised(1)},
      {&GroupResiduals::compute_autocorrelation,
       {"Autocorrelation",
        layout.sites().size() > 1 ? "longest record" : "",
        {.label = "lag (" + unit + ")", .lower = 0},
        {"correlation", Scale::linear, -0.2, 1}},
       0},
      {&GroupResiduals::compute_variogram,
       {"Variogram", "", {.label = "distance", .lower = 0}, {.label = "semivariance", .lower = 0}},
       if_standardised(1)},
      {&GroupResiduals::compute_fitted_pit, {"PIT", "fitted", probability, density}, 1},
      {&GroupResiduals::compute_held_out_pit, {"PIT", "held out", probability, density}, 1}};
  std::vector<Html> panels;
  panels.reserve(diagnostics.size());
  for (const Diagnostic& diagnostic : diagnostics)
    panels.push_back(render_diagnostic_panel(group, diagnostic));
  return make_grid(panels);
}

inline bool has_pointwise(const Entry& entry) { return entry.results->pointwise.has_value(); }

/// Adds the groups that have enough rows to diagnose.
inline void add_groups(const Entry& entry, const Residuals& raw, bool standardised,
                       const ReportOptions& options, PanelGrouper<GroupResiduals>& grouper) {
  const std::optional<Pointwise>& pointwise = entry.results->pointwise;
  const std::vector<double> values =
      standardised && pointwise ? pointwise->standardised() : raw.values;
  for (const GroupLayout& layout :
       make_layouts(entry.posterior().calibration_data().observations, raw.rows, options)) {
    if (layout.entry_indices().size() >= 8)
      grouper.add(layout.name(), "", {&entry, layout, values, raw.simulated});
  }
}

inline Html render_residual_diagnostics(const Entries& entries, const ReportOptions& options) {
  std::vector<std::pair<const Entry*, Residuals>> raw_residuals;
  Html reason_note;
  for (const Entry& entry : entries) {
    if (!entry.posterior().has_calibration_data() || entry.posterior().draws_with_outputs().empty())
      continue;
    raw_residuals.emplace_back(&entry, residuals(entry.posterior()));
    if (const std::string& reason = entry.results->pointwise_unavailable_reason;
        !reason.empty() && reason_note.empty())
      reason_note = make_paragraph("They are not standardised, because " + reason + ".");
  }
  // Overlaid residuals must all be of one kind.
  const bool standardised = std::ranges::all_of(
      raw_residuals, [](const auto& item) { return has_pointwise(*item.first); });
  PanelGrouper<GroupResiduals> grouper;
  for (const auto& [entry, raw] : raw_residuals)
    add_groups(*entry, raw, standardised, options, grouper);
  auto& groups = grouper.panels();
  if (groups.empty()) return {};
  std::ranges::stable_sort(
      groups, {}, [](const auto& item) { return -std::ssize(item.back().layout.entry_indices()); });
  Html html = make_paragraph(
      standardised ? "Each fitted value is standardised by what the error model expects "
                     "of it, given the other values. "
                     "If the error model is right, the curves follow the dashed lines, "
                     "but for a negative correlation of close neighbours under a GP. "
                     "A PIT that is high at both ends means intervals that are too narrow."
                   : "Observed minus simulated, before any correction. Independent normal "
                     "errors give a straight QQ plot, and flat curves elsewhere.");
  html += reason_note + truncate_list(groups, 24, "largest groups") +
          make_overlay_legend(entries, "residuals");
  for (const auto& group : groups) {
    const std::string& name = group.back().layout.name();
    const Html panels = render_diagnostic_panels(group, standardised);
    html += &group == &groups.front() ? (name.empty() ? "" : make_heading(name)) + panels
                                      : make_collapsible("Group " + name, panels);
  }
  return html;
}

}  // namespace artesian::detail::report
