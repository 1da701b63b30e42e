#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/sites.hpp>
#include <artesian/io/report/status_cards.hpp>

// The fit and the forecast against the observations.
namespace artesian::detail::report {

inline void add_scores(HtmlTable& table, const Scores& scores) {
  table.add_cell(concat(scores.count))
      .add_cell(format_number(scores.mean_error))
      .add_cell(format_number(scores.rmse));
  table.add_cell(format_fixed(scores.nse, 3)).add_cell(format_number(scores.crps));
  table.add_cell(format_percent(scores.coverage), scores.is_overconfident() ? "alarm" : "")
      .add_cell(format_number(scores.width));
}

inline void add_score_rows(HtmlTable& table, const ForecastViews& views, bool fitted) {
  PanelGrouper<std::pair<const ForecastView*, std::string>> rows;
  for (const ForecastView& view : views) {
    for (const std::string& group : find_scored_groups(*view.forecast, fitted))
      rows.add(group, "", {&view, group});
  }
  const std::string kind = fitted ? "fitted" : "held out";
  for (const auto& group_rows : rows.panels()) {
    const std::string& group = group_rows.front().second;
    std::string label = group.empty() ? kind : concat(group, ", ", kind);
    for (const auto& row : group_rows) {
      table.add_label(std::exchange(label, {}));
      if (views.size() > 1) table.add_label(row.first->entry->key);
      add_scores(table, row.first->forecast->scores({.group = group, .fitted = fitted}));
      table.end_row(&row != &group_rows.front());
    }
  }
}

inline Html render_score_table(const ForecastViews& views) {
  std::vector<std::string> columns{"Rows",     "Count", "Mean error (forecast − observed)",
                                   "RMSE",     "NSE",   "CRPS",
                                   "Coverage", "Width"};
  const bool is_overlay = views.size() > 1;
  if (is_overlay) columns.insert(columns.begin() + 1, "Calibration");
  HtmlTable table{columns, is_overlay ? 2U : 1U};
  for (const bool fitted : {false, true}) add_score_rows(table, views, fitted);
  return table.render();
}

/// One calibration's part of a panel.
struct Series {
  const ForecastView* view;
  const GroupLayout* group;
  Site site;

  bool held_out(Index i) const {
    return !view->forecast->fitted(i) && !std::isnan(view->observed(i));
  }

  bool has_held_out() const {
    return std::ranges::any_of(site.entry_indices, [this](Index i) { return held_out(i); });
  }
};

using SeriesList = std::vector<Series>;

inline void draw_forecast(Plot& plot, const Series& series, bool dense) {
  PointList lower;
  PointList mean;
  PointList upper;
  for (const Index i : series.site.entry_indices) {
    const double x = series.group->position(i);
    lower.push_back({x, at(series.view->band, i).lower});
    mean.push_back({x, at(series.view->forecast->mean(), i)});
    upper.push_back({x, at(series.view->band, i).upper});
  }
  const std::string& style = series.view->entry->key.style;
  if (series.group->is_continuous() && mean.front().x < mean.back().x) {
    plot.add_band(style, std::move(lower), std::move(upper));
    plot.add_line(dense ? "dense " + style : style, std::move(mean));
  } else {
    plot.add_bars(style, std::move(lower), std::move(upper));
    plot.add_dots("small " + style, std::move(mean));
  }
}

/// Shades the axis after the last fitted row.
inline void shade_forecast(Plot& plot, const Series& series) {
  const std::vector<Index>& entry_indices = series.site.entry_indices;
  const auto fitted = [&](Index i) { return series.view->forecast->fitted(i); };
  const auto first_unfitted =
      std::find_if(entry_indices.rbegin(), entry_indices.rend(), fitted).base();
  if (first_unfitted == entry_indices.end() || !series.group->is_continuous()) return;
  const double start =
      first_unfitted == entry_indices.begin()
          ? -infinity
          : (series.group->position(first_unfitted[-1]) + series.group->position(*first_unfitted)) /
                2;
  plot.add_band("span", {{start, -infinity}, {infinity, -infinity}},
                {{start, infinity}, {infinity, infinity}});
}

inline Html render_series_panel(const SeriesList& series_list, PlotOptions options) {
  const Series& last = series_list.back();
  const bool dense = last.site.entry_indices.size() > (options.wide ? 250U : 60U);
  options.title = last.site.name.empty() ? last.group->name() : last.site.name;
  if (options.title.empty() && options.subtitle.empty()) options.title = "The whole record";
  options.x = last.group->axis();
  options.x.margin = dense ? 0.005 : 0.04;
  options.y = {last.group->get_quantity_label()};
  options.height = options.wide ? 260 : 130;
  Plot plot{std::move(options)};
  shade_forecast(plot, last);
  for (const Series& series : series_list) draw_forecast(plot, series, dense);
  PointList observed;
  PointList held_out;
  for (const Index i : last.site.entry_indices) {
    if (std::isnan(last.view->observed(i))) continue;
    observed.push_back({last.group->position(i), last.view->observed(i)});
    if (last.held_out(i)) held_out.push_back(observed.back());
  }
  plot.add_dots(dense ? "tiny ink" : "ink", std::move(observed));
  if (!dense) plot.add_dots("hole", std::move(held_out));
  return std::move(plot).render();
}

/// The start of a long forecast, where single events can be told apart. Empty for a short one.
inline Html render_close_up(SeriesList series_list) {
  constexpr Index length = 365;
  const Series& last = series_list.back();
  const std::vector<Index>& indices = last.site.entry_indices;
  const auto first = std::ranges::find_if(indices, [&](Index i) { return last.held_out(i); });
  if (std::ssize(indices) < 3 * length || indices.end() - first < length ||
      !last.group->is_continuous())
    return {};
  const Interval span{last.group->position(*first), last.group->position(first[length - 1])};
  for (Series& series : series_list) {
    std::erase_if(series.site.entry_indices, [&](Index i) {
      return series.group->position(i) < span.lower || series.group->position(i) > span.upper;
    });
  }
  std::erase_if(series_list,
                [](const Series& series) { return series.site.entry_indices.empty(); });
  return render_series_panel(
      series_list,
      {.subtitle = "The start of the held-out record, enlarged", .wide = true, .strip_count = 500});
}

inline Html render_series_panels(const ForecastViews& views) {
  PanelGrouper<Series> grouper;
  for (const ForecastView& view : views) {
    for (const GroupLayout& group : view.groups) {
      if (2 * group.sites().size() > group.entry_indices().size() && !group.is_continuous()) {
        grouper.add(group.name(), "",
                    {&view, &group, {"", group.entry_indices()}});  // Mostly one row for each site.
        continue;
      }
      for (const Site& site : group.sites())
        grouper.add(group.name(), site.name, {&view, &group, site});
    }
  }
  std::vector<SeriesList>& panel_series = grouper.panels();
  std::ranges::stable_partition(
      panel_series, [](const SeriesList& candidate) { return candidate.back().has_held_out(); });
  const Html notice = truncate_list(panel_series, max_panel_count, "first sites");
  const bool wide = panel_series.size() <= 3;
  const std::size_t strip_count =
      get_point_budget(32'000, panel_series.size() * views.size(), wide ? 1000 : 250);
  std::vector<Html> panels;
  for (const SeriesList& series_list : panel_series) {
    panels.push_back(
        render_series_panel(series_list, {.wide = wide,
                                          .strip_count = static_cast<double>(strip_count),
                                          .max_dot_count = static_cast<Index>(5 * strip_count)}));
    if (wide) panels.push_back(render_close_up(series_list));
  }
  return notice + make_grid(panels);
}

/// For each group, of the held-out values, or of the fitted ones.
inline void add_error_panels(const ForecastViews& views, bool fitted, std::vector<Html>& panels) {
  PanelGrouper<Series> grouper;
  for (const ForecastView& view : views) {
    for (const GroupLayout& group : view.groups) {
      std::vector<Index> entry_indices = group.entry_indices();
      std::erase_if(entry_indices, [&](Index i) {
        return view.forecast->fitted(i) != fitted || std::isnan(view.observed(i));
      });
      if (entry_indices.size() > 1)
        grouper.add(group.name(), "", {&view, &group, {"", entry_indices}});
    }
  }
  for (const SeriesList& series_list : grouper.panels()) {
    if (panels.size() == max_panel_count) return;
    const GroupLayout& group = *series_list.back().group;
    Plot plot{{.title = group.name().empty() ? "Errors" : group.name(),
               .subtitle = fitted ? "fitted" : "held out",
               .x = {"mean " + group.get_quantity_label()},
               .y = {"observed minus mean"},
               .height = 150,
               .max_dot_count = static_cast<Index>(
                   get_point_budget(12'000, grouper.panels().size() * views.size(), 1500))}};
    for (const Series& series : series_list) {
      PointList points;
      for (const Index i : series.site.entry_indices) {
        const double mean = at(series.view->forecast->mean(), i);
        points.push_back({mean, series.view->observed(i) - mean});
      }
      plot.add_dots("small " + series.view->entry->key.style, std::move(points));
    }
    plot.add_horizontal_guide(0);
    panels.push_back(std::move(plot).render());
  }
}

inline Html render_forecasts(const Entries& entries, const ForecastViews& views) {
  if (views.empty()) return {};
  std::vector<Html> errors;
  for (const bool fitted : {false, true}) add_error_panels(views, fitted, errors);
  Html likelihood_note;
  for (const ForecastView& view : views) {
    if (std::ranges::all_of(view.variance_fractions, [](const VarianceShares& fractions) {
          return fractions.parameters + fractions.surrogate > 1 - 1e-12;
        }))
      likelihood_note = make_paragraph(
          "An informal likelihood has no noise, so its bands hold only the variation of the "
          "simulations.");
  }
  Html html = make_paragraph(
                  "Each band is the 95 % interval of a new observation, around the mean. Sites "
                  "with held-out values come first.") +
              likelihood_note +
              make_overlay_legend(entries, "mean and interval",
                                  {{"dots ink", "observed"},
                                   {"dots open ink", "held out (in short records)"},
                                   {"span", "after the last fitted value"}}) +
              render_series_panels(views);
  if (const Html table = render_score_table(views); !table.empty()) {
    html += make_heading("Scores") +
            make_paragraph(
                "Only held-out rows test a forecast. Coverage and width are of the 95 % interval; "
                "for the CRPS, lower is better.") +
            table + make_grid(errors, 4);
  }
  return html;
}

}  // namespace artesian::detail::report
