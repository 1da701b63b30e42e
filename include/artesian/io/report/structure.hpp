#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/sites.hpp>

// The structural error, and the decomposition of the forecast's variance.
namespace artesian::detail::report {

inline double get_correction(const ForecastView& view, Index i) {
  return at(view.forecast->mean(), i) - at(view.forecast->model_mean(), i);
}

/// Gives both axes one scale, and returns the frame's aspect ratio, from 1.5 to 3.
inline double equalize_axis_scales(Axis& x, Axis& y) {
  const double width = x.upper - x.lower;
  const double height = y.upper - y.lower;
  const double aspect = height > 0 ? std::clamp(width / height, 1.5, 3.0) : 3;
  const double span = 1.06 * std::max(width, aspect * height);
  for (const auto& [axis, extent] : {std::pair{&x, span}, {&y, span / aspect}}) {
    const double middle = (axis->lower + axis->upper) / 2;
    *axis = {axis->label, Scale::linear, middle - extent / 2, middle + extent / 2, 0.02};
  }
  return aspect;
}

inline Html render_correction_map(const ForecastView& view, const GroupLayout& group) {
  struct Disc {
    const Site* site;
    double error = 0;
  };
  auto [x, y] = group.make_map_axes();
  std::vector<Disc> discs;
  const std::size_t stride = 1 + (group.sites().size() - 1) / 2000;
  for (std::size_t s = 0; s < group.sites().size(); s += stride) {
    auto& [site, error] = discs.emplace_back(Disc{&group.sites()[s]});
    for (const Index i : site->entry_indices)
      error += get_correction(view, i) / static_cast<double>(site->entry_indices.size());
    x.include(group.get_location(site->entry_indices.front()).x);
    y.include(group.get_location(site->entry_indices.front()).y);
  }
  std::ranges::stable_sort(discs, {}, [](const Disc& disc) { return std::abs(disc.error); });

  // Seven classes around zero, of which the outer two hold about a tenth of the sites.
  const double upper_decile = std::abs(discs[discs.size() * 9 / 10].error);
  const double unit = get_round_step(
      upper_decile > 0 ? static_cast<int>(std::lround(3 * std::log10(upper_decile / 5))) : 0);
  const auto bound = [&](int above) { return concat((2 * above - 5) * unit); };
  std::vector<LegendKey> keys{{"m0", "below " + bound(0)}};
  for (int c = 1; c < 6; ++c) keys.push_back({concat('m', c), bound(c - 1) + " to " + bound(c)});
  keys.push_back({"m6", "above " + bound(5)});

  const double aspect = equalize_axis_scales(x, y);
  Plot plot{{.title = group.name(),
             .subtitle = stride == 1 ? "mean correction at each site"
                                     : concat("mean correction at one site in ", stride),
             .x = x,
             .y = y,
             .wide = true,
             .aspect = aspect}};
  for (const auto& [site, error] : discs) {
    plot.add_marker(concat('m', std::lround(3 + std::clamp(error / (2 * unit), -3.0, 3.0))),
                    group.get_location(site->entry_indices.front()),
                    site->name + ": " + format_number(error));
  }
  return make_element("div", "map", make_grid({std::move(plot).render()}) + make_legend(keys));
}

/// Along the time axis or, for several sites that have no map, against the model's output.
inline Html render_correction_curve(const ForecastView& view, const GroupLayout& group) {
  const bool is_series = group.is_continuous() && group.sites().size() == 1;
  Plot plot{{.title = group.name().empty() ? "Correction" : "Correction of " + group.name(),
             .subtitle = is_series ? "with two standard deviations to each side" : "",
             .x = is_series ? group.axis() : Axis{"model's output"},
             .y = {"correction"},
             .wide = true,
             .height = 180,
             .strip_count = 700}};
  PointList lower;
  PointList mean;
  PointList upper;
  for (const Index i : group.entry_indices()) {
    const double x = is_series ? group.position(i) : at(view.forecast->model_mean(), i);
    const double sd = std::sqrt(at(view.variance_fractions, i).structure *
                                at(view.variance_fractions, i).variance);
    lower.push_back({x, get_correction(view, i) - 2 * sd});
    mean.push_back({x, get_correction(view, i)});
    upper.push_back({x, get_correction(view, i) + 2 * sd});
  }
  const std::string& style = view.entry->key.style;
  if (is_series) {
    plot.add_band(style, std::move(lower), std::move(upper));
    plot.add_line(mean.size() > 250 ? "dense " + style : style, mean);
  } else {
    plot.add_dots("small " + style, std::move(mean));
  }
  plot.add_horizontal_guide(0);
  return make_grid({std::move(plot).render()});
}

inline Html render_structural_error(const ForecastViews& views) {
  Html html;
  for (const ForecastView& view : views) {
    std::vector<const GroupLayout*> groups;
    for (const GroupLayout& group : view.groups) {
      if (std::ranges::any_of(group.entry_indices(), [&](Index i) {
            return at(view.variance_fractions, i).structure > 0;
          }))
        groups.push_back(&group);
    }
    if (groups.empty()) continue;
    html += view.entry->render_heading() + truncate_list(groups, 8, "first groups");
    for (const GroupLayout* group : groups)
      html += group->has_coordinates() && group->sites().size() > 1
                  ? render_correction_map(view, *group)
                  : render_correction_curve(view, *group);
  }
  if (html.empty()) return {};
  return make_paragraph(
             "What the error model adds to the model's output. Where it is positive, the model is "
             "too low. "
             "A pattern points to something that the model lacks.") +
         html;
}

struct VarianceSource {
  double VarianceShares::*fraction;
  const char* name;
  const char* style;
};

inline constexpr std::array<VarianceSource, 6> variance_sources{
    {{&VarianceShares::parameters, "parameters", "v0"},
     {&VarianceShares::structure, "model structure", "v1"},
     {&VarianceShares::surrogate, "surrogate", "v2"},
     {&VarianceShares::unresolvable, "unresolvable", "v3"},
     {&VarianceShares::measurement, "measurement", "v4"},
     {&VarianceShares::models, "choice of model", "v5"}}};

inline Html render_variance_bar(const ForecastView& view, const std::vector<Index>& entry_indices) {
  Html bar;
  double start = 0;
  for (const auto& [fraction, name, style] : variance_sources) {
    double mean = 0;
    for (const Index i : entry_indices)
      mean += at(view.variance_fractions, i).*fraction / static_cast<double>(entry_indices.size());
    if (!(mean > 0)) continue;
    bar += concat("<rect class=\"", style, "\" x=\"", format_fixed(100 * start, 2), "%\" width=\"",
                  format_fixed(100 * mean, 2), R"(%" height="100%"><title>)", name, ": ",
                  format_percent(mean), "</title></rect>");
    if (mean > 0.1)
      bar += concat("<text x=\"", format_fixed(100 * (start + mean / 2), 2), R"(%" y="16">)",
                    format_percent(mean), "</text>");
    start += mean;
  }
  return make_element("svg", "", bar);
}

inline void add_variance_bars(const ForecastView& view, bool fitted, std::vector<Html>& bars) {
  for (const GroupLayout& group : view.groups) {
    std::vector<Index> entry_indices = group.entry_indices();
    std::erase_if(entry_indices, [&](Index i) { return view.forecast->fitted(i) != fitted; });
    if (entry_indices.empty()) continue;
    std::string label = fitted ? "Fit" : "Forecast";
    if (!group.name().empty()) label += " of " + group.name();
    if (!view.entry->key.text.empty()) label += ", " + view.entry->key.text;
    bars.push_back(make_element("span", "", escape_html(label)) +
                   render_variance_bar(view, entry_indices));
  }
}

inline Html render_variance_decomposition(const ForecastViews& views) {
  std::vector<Html> items;
  for (const bool fitted : {false, true}) {
    for (const ForecastView& view : views) add_variance_bars(view, fitted, items);
  }
  if (items.empty()) return {};
  const Html bars = make_grid(items, 12, "shares");
  std::vector<LegendKey> keys;
  for (const auto& [fraction, name, style] : variance_sources) {
    if (bars.find(concat("<rect class=\"", style)) != Html::npos) keys.push_back({style, name});
  }
  return make_paragraph(
             "Each source's share of the variance, averaged over the rows. More data shrink the "
             "share of the "
             "parameters; only a better model shrinks that of its structure.") +
         make_legend(keys) + bars;
}

}  // namespace artesian::detail::report
