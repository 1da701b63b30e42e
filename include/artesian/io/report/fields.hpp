#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/entry.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/numerics/statistics/spacing.hpp>

// Groups of parameters: their table, and maps of those that are fields.
namespace artesian::detail::report {

inline Html render_group_tables(const Entries& entries) {
  Html html;
  for (const Entry& entry : entries) {
    if (!entry.has_draws() || !is_abridged(entry.summary)) continue;
    html += entry.render_heading() +
            make_paragraph(concat("Of ", entry.summary.estimates.size(), " parameters, ",
                                  entry.listed_indices.size(),
                                  " are shown one by one. The exports hold all."));
    HtmlTable table{
        {"Group", "Parameters", "Smallest mean", "Median mean", "Largest mean", "Median SD"}};
    for (const GroupEstimate& group : entry.summary.groups) {
      table.add_label(group.name).add_cell(concat(group.indices.size()));
      for (const double x : {group.min_mean, group.median_mean, group.max_mean, group.median_sd})
        table.add_cell(format_number(x));
      table.end_row();
    }
    if (!entry.summary.groups.empty()) html += table.render();
  }
  return html;
}

/// The posterior mean and sd at each point of a field, of the common logarithm if it is
/// logarithmic.
inline std::pair<Vector, Vector> compute_field_statistics(const Entry& entry,
                                                          const ParameterGroup& group) {
  const std::vector<std::size_t> draws = entry.sample_draws(400);
  Vector mean = Vector::Zero(group.points.rows());
  Vector squares = mean;
  Vector values(std::ssize(group.indices));
  for (double count = 0; const std::size_t draw : draws) {
    for (Index i = 0; i < values.size(); ++i)
      values[i] = get_draw_value(entry.posterior(), draw, at(group.indices, i));
    const Vector field = group.expand ? group.expand(as_span(values)) : values;
    if (field.size() != mean.size())
      fail("the group '", group.name, "' has ", mean.size(), " points, but expands to ",
           field.size(), " values");
    ++count;
    for (Index i = 0; i < field.size(); ++i) {
      const double deviation = (group.logarithmic ? std::log10(field[i]) : field[i]) - mean[i];
      mean[i] += deviation / count;
      squares[i] += deviation * deviation * (1 - 1 / count);
    }
  }
  for (double& square : squares)
    square = std::sqrt(square / std::max(static_cast<double>(draws.size()) - 1, 1.0));
  return {mean, squares};
}

/// Divides one coordinate of a field into bins: its own grid lines if it has few, or else equal
/// intervals.
class RasterAxis {
 public:
  explicit RasterAxis(Vector coordinates) {
    constexpr Index max_bin_count = 100;
    sort_values(as_span(coordinates));
    std::vector<double> centres{coordinates.begin(),
                                std::unique(coordinates.begin(), coordinates.end())};
    const auto side = static_cast<Index>(std::sqrt(coordinates.size()));
    if (std::ssize(centres) > std::min(max_bin_count, coordinates.size() / 2)) {
      const Index count = std::clamp<Index>(side, 2, max_bin_count);
      for (Index k = 0; k <= count; ++k)
        edges_.push_back(std::lerp(centres.front(), centres.back(),
                                   static_cast<double>(k) / static_cast<double>(count)));
      return;
    }
    edges_.push_back(std::lerp(centres[0], centres[1], -0.5));
    for (std::size_t k = 1; k < centres.size(); ++k)
      edges_.push_back(std::lerp(centres[k - 1], centres[k], 0.5));
    edges_.push_back(2 * centres.back() - edges_.back());
  }

  Index bin_count() const { return std::ssize(edges_) - 1; }
  double edge(Index index) const { return at(edges_, index); }
  double extent() const { return edges_.back() - edges_.front(); }
  Index find_bin(double x) const {
    return std::upper_bound(edges_.begin() + 1, edges_.end() - 1, x) - edges_.begin() - 1;
  }

 private:
  std::vector<double> edges_;
};

/// Values that share a bin, such as those of several layers, are averaged.
inline Html render_map(const std::string& title, const Vector& x, const Vector& y,
                       const Vector& values) {
  constexpr std::size_t class_count = 7;
  const RasterAxis columns{x};
  const RasterAxis rows{y};
  Matrix means = Matrix::Zero(rows.bin_count(), columns.bin_count());
  Matrix counts = means;
  for (Index i = 0; i < values.size(); ++i) {
    const Index bin = rows.find_bin(y[i]) + rows.bin_count() * columns.find_bin(x[i]);
    means(bin) += (values[i] - means(bin)) / ++counts(bin);
  }
  Interval range{infinity, -infinity};
  for (Index bin = 0; bin < means.size(); ++bin) {
    if (counts(bin) > 0)
      range = {std::min(range.lower, means(bin)), std::max(range.upper, means(bin))};
  }
  const double step = (range.upper - range.lower) / class_count;
  if (!std::isfinite(step)) return {};
  std::array<std::pair<PointList, PointList>, class_count> cells;
  for (Index j = 0; j < means.cols(); ++j) {
    for (Index i = 0; i < means.rows(); ++i) {
      if (counts(i, j) == 0 || std::isnan(means(i, j))) continue;
      const auto level =
          static_cast<std::size_t>(step > 0 ? (means(i, j) - range.lower) / step : 0);
      auto& [from, to] = cells.at(std::min(level, class_count - 1));
      from.push_back({columns.edge(j), rows.edge(i)});
      to.push_back({columns.edge(j + 1), rows.edge(i + 1)});
    }
  }
  Plot plot{{.title = title,
             .x = {.label = "first coordinate", .margin = 0},
             .y = {.label = "second coordinate", .margin = 0},
             .aspect = std::clamp(columns.extent() / rows.extent(), 0.6, 3.0),
             .max_dot_count = means.size()}};
  std::vector<LegendKey> keys;
  const int digits =
      std::max(2, 1 + get_exponent(std::max(-range.lower, range.upper)) - get_exponent(step));
  for (std::size_t level = 0; level < (step > 0 ? class_count : 1); ++level) {
    keys.push_back(
        {concat('s', level),
         format_number(range.lower + step * (static_cast<double>(level) + 0.5), digits)});
    plot.add_cells(keys.back().style, std::move(cells.at(level).first),
                   std::move(cells.at(level).second));
  }
  return make_element("div", "", std::move(plot).render() + make_legend(keys));
}

/// For a field along one coordinate, such as time.
inline Html render_profile(const Entry& entry, const std::string& label, const Vector& x,
                           const Vector& mean, const Vector& sd) {
  Plot plot{{.title = label,
             .subtitle = "mean, with two standard deviations to each side",
             .x = {"coordinate"},
             .y = {label},
             .wide = true,
             .height = 180}};
  std::array<PointList, 3> curves;
  for (const std::size_t index : argsort(as_span(x))) {
    const auto i = static_cast<Index>(index);
    for (double multiple = -2; PointList & curve : curves)
      curve.push_back({x[i], mean[i] + std::exchange(multiple, multiple + 2) * sd[i]});
  }
  plot.add_band(entry.key.style, std::move(curves[0]), std::move(curves[2]));
  plot.add_line(entry.key.style, std::move(curves[1]));
  return make_grid({std::move(plot).render()});
}

inline Html render_field(const Entry& entry, const ParameterGroup& group) {
  std::vector<Vector> coordinates;
  for (Index k = 0; k < group.points.cols(); ++k) {
    if (!is_constant(group.points.col(k))) coordinates.emplace_back(group.points.col(k));
  }
  if (coordinates.empty()) return {};
  const auto [mean, sd] = compute_field_statistics(entry, group);
  const std::string label = group.logarithmic ? "log10 " + group.name : group.name;
  if (coordinates.size() == 1) return render_profile(entry, label, coordinates[0], mean, sd);
  return make_element("div", "pair",
                      render_map("Mean of " + label, coordinates[0], coordinates[1], mean) +
                          render_map("SD of " + label, coordinates[0], coordinates[1], sd));
}

inline Html render_fields(const Entries& entries) {
  constexpr std::size_t max_field_count = 20;
  Html html;
  for (const Entry& entry : entries) {
    std::vector<const ParameterGroup*> fields;
    for (const ParameterGroup& group : entry.posterior().parameters().groups()) {
      if (entry.has_draws() && group.points.size() > 0) fields.push_back(&group);
    }
    if (fields.empty()) continue;
    html += entry.render_heading() + truncate_list(fields, max_field_count, "first fields");
    for (const ParameterGroup* field : fields) html += render_field(entry, *field);
  }
  if (html.empty()) return {};
  return make_paragraph(
             "The posterior mean and standard deviation (SD) of each field. Where the SD is "
             "that of the prior, the data are uninformative.") +
         html;
}

}  // namespace artesian::detail::report
