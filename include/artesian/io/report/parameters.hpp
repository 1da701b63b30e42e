#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <set>
#include <string>
#include <vector>

#include <artesian/io/report/entry.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>

// Each parameter's marginal: the summary table, and the prior and posterior densities.
namespace artesian::detail::report {

/// Of all the calibrations, in the order in which they first appear.
inline std::vector<std::string> collect_parameter_names(const Entries& entries,
                                                        bool include_fixed) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const Entry& entry : entries) {
    for (const Index index : entry.listed_indices) {
      const Estimate& row = at(entry.summary.estimates, index);
      if (entry.has_draws() && (include_fixed || !row.fixed) && seen.insert(row.name).second)
        names.push_back(row.name);
    }
  }
  return names;
}

inline void add_estimate(HtmlTable& table, const Estimate& row) {
  if (row.fixed) {
    table.add_cell(concat(std::setprecision(12), row.mean)).add_cell("fixed");
    return;
  }
  for (const double x : {row.mean, row.sd, row.lower, row.median, row.upper}) {
    // Enough digits to resolve the sd.
    table.add_cell(
        format_number(x, row.sd > 0 ? std::max(3, 2 + get_exponent(x) - get_exponent(row.sd)) : 3));
  }
  for (const double ess : {row.ess_bulk, row.ess_tail})
    table.add_cell(format_fixed(ess, 0), ess < 100 ? "alarm" : "");
  table.add_cell(format_fixed(row.rhat, 3), row.rhat > 1.05 ? "alarm" : "");
}

inline Html render_summary_table(const Entries& entries) {
  std::vector<std::string> columns{"Parameter", "Mean",     "SD",       "2.5 %", "Median",
                                   "97.5 %",    "Bulk ESS", "Tail ESS", "R-hat"};
  const bool is_overlay = entries.size() > 1;
  if (is_overlay) columns.insert(columns.begin() + 1, "Calibration");
  HtmlTable table{columns, is_overlay ? 2U : 1U};
  const std::vector<std::string> names = collect_parameter_names(entries, true);
  if (names.empty()) return {};
  for (const std::string& name : names) {
    bool first = true;
    for (const Entry& entry : entries) {
      const auto parameter_index = entry.find(name);
      if (!parameter_index || !entry.has_draws()) continue;
      table.add_label(first ? name : "");
      if (is_overlay) table.add_label(entry.key);
      add_estimate(table, at(entry.summary.estimates, *parameter_index));
      table.end_row(!std::exchange(first, false));
    }
  }
  return make_paragraph(
             "An effective sample size (ESS) below 100 or an R-hat above 1.05 is marked in red: "
             "the figures in that row are not reliable.") +
         table.render();
}

/// The posterior density in the coordinate of `scale`: a fine histogram, smoothed with a Gaussian
/// kernel that is reflected at the ends.
inline PointList estimate_posterior_density(const Entry& entry, Index parameter_index,
                                            const Prior& scale) {
  constexpr Index bin_count = 72;
  std::vector<double> sample;
  sample.reserve(entry.density_draws.size());
  for (const std::size_t draw : entry.density_draws)
    sample.push_back(scale.coordinate(get_draw_value(entry.posterior(), draw, parameter_index)));
  std::erase_if(sample, [](double x) { return !std::isfinite(x); });
  if (sample.empty()) return {};
  std::ranges::sort(sample);

  const auto quantile = [&](double p) { return compute_quantile(sample, p); };
  const double ess = at(entry.summary.estimates, parameter_index).ess_bulk;
  const double robust_scale =
      std::min(quantile(0.75) - quantile(0.25), (quantile(0.975) - quantile(0.025)) / 3);
  const double bandwidth = 0.7 * robust_scale * std::pow(ess > 1 ? ess : 1, -0.2);
  const Interval support = entry.prior(parameter_index).support();
  const double lower = std::fmax(quantile(0.001) - 2 * bandwidth, scale.coordinate(support.lower));
  const double upper = std::fmin(quantile(0.999) + 2 * bandwidth, scale.coordinate(support.upper));
  const double width = (upper - lower) / bin_count;
  if (!(width > 0)) return {};

  std::vector<double> histogram(bin_count);
  for (const double x : sample) {
    if (x < lower || x > upper) continue;
    at(histogram, std::min(static_cast<Index>((x - lower) / width), bin_count - 1)) +=
        1 / (width * static_cast<double>(sample.size()));
  }
  PointList curve;
  for (Index bin = 0; bin < bin_count; ++bin) {
    double sum = 0;
    double total = 0;
    for (Index other = -bin_count; other < 2 * bin_count; ++other) {
      const double z = static_cast<double>(other - bin) / std::max(bandwidth / width, 0.7);
      if (std::abs(z) > 4) continue;
      total += std::exp(-z * z / 2);
      sum += std::exp(-z * z / 2) *
             at(histogram, std::min(std::max(other, -other - 1), 2 * bin_count - 1 - other));
    }
    curve.push_back({scale.value(lower + width * (static_cast<double>(bin) + 0.5)), sum / total});
  }
  return curve;
}

/// From differences of the distribution function, which a loaded prior has too.
inline PointList compute_prior_density(const Prior& prior, const Prior& scale, const Axis& axis) {
  constexpr int step_count = 60;
  const double lower = scale.coordinate(std::max(axis.lower, prior.support().lower));
  const double width =
      (scale.coordinate(std::min(axis.upper, prior.support().upper)) - lower) / step_count;
  PointList curve;
  for (int step = 0; step <= step_count && width > 0; ++step) {
    const double from = std::max(step - 0.5, 0.0);
    const double to = std::min<double>(step + 0.5, step_count);
    const double mass =
        prior.cdf(scale.value(lower + width * to)) - prior.cdf(scale.value(lower + width * from));
    curve.push_back({scale.value(lower + width * step), mass / (width * (to - from))});
  }
  return curve;
}

inline void add_filled_curve(Plot& plot, const std::string& style, const PointList& curve) {
  if (!curve.empty()) plot.add_band(style, {{curve.front().x, 0}, {curve.back().x, 0}}, curve);
}

/// One calibration's part of a parameter's panel.
struct Marginal {
  const Entry* entry;
  Index parameter_index;
  PointList density = {};

  const Prior& prior() const { return entry->prior(parameter_index); }
  double median() const { return at(entry->summary.estimates, parameter_index).median; }
};

/// Widens the axis to the posteriors, and to each prior that is less than 3 times as wide.
inline void fit_axis(Axis& x, const std::vector<Marginal>& marginals, const Prior& scale) {
  for (const Marginal& marginal : marginals) {
    x.include(marginal.median());
    for (const Point& point : marginal.density) x.include(point.x);
  }
  const double posterior_width = scale.coordinate(x.upper) - scale.coordinate(x.lower);
  for (const Marginal& marginal : marginals) {
    const double tail = marginal.prior().flat() ? 0 : 0.005;
    const double lower = marginal.prior().quantile(tail);
    const double upper = marginal.prior().quantile(1 - tail);
    if (!(scale.coordinate(upper) - scale.coordinate(lower) < 3 * posterior_width)) continue;
    x.include(lower);
    x.include(upper);
  }
  x.finalize();
  x.margin = 0;
}

/// Clips a density that would flatten the others, and returns whether there was one.
inline bool clip_spikes(std::vector<Marginal>& marginals) {
  double ceiling = infinity;
  for (const Marginal& marginal : marginals) {
    if (!marginal.density.empty())
      ceiling = std::min(ceiling, 8 * std::ranges::max(marginal.density, {}, &Point::y).y);
  }
  bool is_clipped = false;
  for (Marginal& marginal : marginals) {
    for (Point& point : marginal.density) {
      is_clipped = is_clipped || point.y > ceiling;
      point.y = std::min(point.y, ceiling);
    }
  }
  return is_clipped;
}

/// Of the calibrations that inferred the parameter, as yet without densities.
inline std::vector<Marginal> find_marginals(const Entries& entries, const std::string& name) {
  std::vector<Marginal> marginals;
  for (const Entry& entry : entries) {
    const auto parameter_index = entry.find(name);
    if (parameter_index && entry.has_draws() && !entry.prior(*parameter_index).fixed())
      marginals.push_back({&entry, *parameter_index});
  }
  return marginals;
}

inline Html render_density_panel(const Entries& entries, const std::string& name,
                                 const ReportOptions& options) {
  std::vector<Marginal> marginals = find_marginals(entries, name);
  const bool logarithmic = std::ranges::all_of(
      marginals, [](const Marginal& marginal) { return marginal.prior().logarithmic(); });
  const Prior scale = logarithmic ? Prior{LogNormal{}} : Prior{Normal{}};
  for (auto& [entry, parameter_index, density] : marginals)
    density = estimate_posterior_density(*entry, parameter_index, scale);

  Axis x = logarithmic ? Axis{"value (log scale)", Scale::logarithmic} : Axis{"value"};
  const double truth = options.truth.contains(name) ? options.truth.at(name) : not_a_number;
  x.include(truth);
  fit_axis(x, marginals, scale);
  Plot plot{{.title = name,
             .subtitle = clip_spikes(marginals) ? "peak cut off" : "",
             .x = x,
             .y = {.label = "density", .lower = 0, .margin = 0, .has_ticks = false},
             .height = 110}};
  std::set<double> drawn_priors;  // Priors are identified by one quantile.
  for (const Marginal& marginal : marginals) {
    if (drawn_priors.insert(marginal.prior().quantile(0.3)).second)
      add_filled_curve(plot, "prior", compute_prior_density(marginal.prior(), scale, x));
  }
  const auto make_vertical_line = [](double value) {
    return PointList{{value, 0}, {value, infinity}};
  };
  for (const Marginal& marginal : marginals) {
    add_filled_curve(plot, marginal.entry->key.style, marginal.density);
    plot.add_line(marginal.entry->key.style, marginal.density.empty()
                                                 ? make_vertical_line(marginal.median())
                                                 : marginal.density);
  }
  plot.add_line("truth", make_vertical_line(truth));
  return std::move(plot).render();
}

inline Html render_densities(const Entries& entries, const ReportOptions& options) {
  std::vector<std::string> names = collect_parameter_names(entries, false);
  if (names.empty()) return {};
  const Html notice = truncate_list(names, max_panel_count / entries.size(), "first parameters");
  std::vector<Html> panels;
  panels.reserve(names.size());
  for (const std::string& name : names)
    panels.push_back(render_density_panel(entries, name, options));
  std::vector<LegendKey> keys{{"prior", "prior"}};
  if (!options.truth.empty()) keys.push_back({"truth", "true value"});
  return make_paragraph(
             "Where a posterior equals its prior, the data do not identify the parameter. Mass "
             "at a bound means that the likelihood is highest outside the prior's support.") +
         notice + make_overlay_legend(entries, "posterior", keys) + make_grid(panels);
}

}  // namespace artesian::detail::report
