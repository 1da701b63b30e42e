#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/axis.hpp>
#include <artesian/io/report/html.hpp>

// Axes are positioned in percent, and the data are scaled under non-scaling strokes. A plot
// therefore takes any width, while its text, lines and dots keep their size.
namespace artesian::detail::report {

struct Point {
  double x;
  double y;
};

using PointList = std::vector<Point>;

/// SVG path data, in relative integer steps on a square of `side`.
class Path {
 public:
  static constexpr double side = 1000;

  void add_step(char command, Point to) {
    const long x = std::lround(to.x);
    const long y = std::lround(to.y);
    const long dy = y - std::exchange(y_, y);
    text_.append(1, command).append(std::to_string(x - std::exchange(x_, x)));
    text_.append(dy < 0 ? "" : " ").append(std::to_string(dy));
  }

  void add_polyline(const PointList& points) {
    for (const Point& point : points) add_step(text_.empty() ? 'm' : 'l', point);
  }

  void add_dot(Point at) {
    add_step('m', at);
    text_ += "h.1";  // Some browsers drop a stretched stroke of no length.
    step_back_ = !step_back_;
    if (step_back_) text_.insert(text_.size() - 2, 1, '-');
  }

  Html render(const std::string& style) const {
    return text_.empty() ? "" : "<path class=\"" + style + "\" d=\"" + text_ + "\"/>";
  }

 private:
  std::string text_;
  long x_ = 0;
  long y_ = 0;
  bool step_back_ = true;  // Keeps the dots' own lengths from adding up.
};

struct PlotOptions {
  std::string title = {};
  std::string subtitle = {};  ///< Beside the title.
  Axis x = {};
  Axis y = {};
  bool wide = false;           ///< Takes a whole row of its grid.
  double height = 140;         ///< In pixels.
  double aspect = 0;           ///< If positive, width divided by height; overrides `height`.
  double strip_count = 250;    ///< A curve keeps its extremes in each of this many strips.
  Index max_dot_count = 1500;  ///< For each layer.
};

/// One panel. A `style` is a list of classes from the style sheet. Infinite coordinates denote the
/// panel's edges, and points outside an axis's domain are omitted.
class Plot {
 public:
  explicit Plot(PlotOptions options) : options_{std::move(options)} {}

  void add_line(const std::string& style, PointList points) {
    add({Kind::line, "line " + style, std::move(points)});
  }

  void add_dots(const std::string& style, PointList points) {
    add({Kind::dots, "dots " + style, std::move(points)});
  }

  /// The area between two curves.
  void add_band(const std::string& style, PointList lower, PointList upper) {
    add({Kind::band, "band " + style, std::move(lower), std::move(upper)});
  }

  /// A stroke from each point of `from` to the corresponding point of `to`.
  void add_bars(const std::string& style, PointList from, PointList to) {
    add({Kind::bars, "bars " + style, std::move(from), std::move(to)});
  }

  /// A filled rectangle between each point of `from` and the corresponding point of `to`.
  void add_cells(const std::string& style, PointList from, PointList to) {
    add({Kind::cells, "cells " + style, std::move(from), std::move(to)});
  }

  void add_horizontal_guide(double y) { add_line("guide", {{-infinity, y}, {infinity, y}}); }

  /// Gives both axes one range, and draws the line on which they are equal. Call it last.
  void add_diagonal() {
    Axis& x = options_.x;
    Axis& y = options_.y;
    x.lower = y.lower = std::min(x.lower, y.lower);
    x.upper = y.upper = std::max(x.upper, y.upper);
    add_line("guide", {{-infinity, -infinity}, {infinity, infinity}});
  }

  /// A disc that shows `tooltip` under the pointer.
  void add_marker(const std::string& style, Point at, const std::string& tooltip) {
    add({Kind::marker, "marker " + style, {at}, {}, tooltip});
  }

  Html render() && {
    options_.x.finalize();
    options_.y.finalize();
    const auto make_y_ticks = [&](double width) {
      return options_.y.make_ticks(options_.aspect > 0 ? width / options_.aspect : options_.height,
                                   false);
    };
    std::size_t label_length = 0;
    for (const double width : {min_width, wide_width}) {
      for (const Tick& tick : make_y_ticks(width))
        label_length = std::max(label_length, tick.text.size());
    }
    const double indent = 8 + 6.6 * static_cast<double>(label_length);
    const auto render_axes = [&](double width) {
      return render_vertical_axis(make_y_ticks(width)) + render_horizontal_axis(width - indent);
    };
    Html axes = render_axes(min_width);
    if (options_.wide)
      axes = make_element("g", "few", axes) + make_element("g", "many", render_axes(wide_width));
    Html data;
    Html markers;
    for (const Layer& layer : layers_)
      (layer.kind == Kind::marker ? markers : data) += render_layer(layer);

    const std::string size = options_.aspect > 0
                                 ? "aspect-ratio:" + format_fixed(options_.aspect, 3)
                                 : "height:" + format_fixed(options_.height, 0) + "px";
    const Html caption =
        make_element("b", "", escape_html(options_.title)) + " " + escape_html(options_.subtitle);
    const Html svg = R"(<svg role="img" aria-label=")" +
                     escape_html(options_.y.label + " against " + options_.x.label) + "\">" + axes +
                     R"(<svg viewBox="0 0 1000 1000" preserveAspectRatio="none">)" + data +
                     "</svg>" + markers + "</svg>";
    const std::string margin = "margin-left:" + format_fixed(indent, 0) + "px";
    return make_element("figure", options_.wide ? "wide" : "",
                        make_element("figcaption", "", caption) +
                            render_label("y", options_.y.label, "") +
                            R"(<div class="area" style=")" + margin + ";" + size + "\">" + svg +
                            "</div>" + render_label("x", options_.x.label, margin)) +
           "\n";
  }

 private:
  // The widths in pixels that the style sheet gives any plot, and a wide plot in a wide window.
  static constexpr double min_width = 222;
  static constexpr double wide_width = 660;

  enum class Kind { line, dots, band, bars, cells, marker };

  struct Layer {
    Kind kind;
    std::string style;
    PointList points;
    PointList end_points = {};
    std::string tooltip = {};
  };

  void add(Layer layer) {
    for (const PointList* curve : {&layer.points, &layer.end_points}) {
      for (const auto& [x, y] : *curve) {
        options_.x.include(x);
        options_.y.include(y);
      }
    }
    layers_.push_back(std::move(layer));
  }

  static Html render_label(const std::string& side, const std::string& text,
                           const std::string& style) {
    return "<span class=\"" + side + (style.empty() ? "" : "\" style=\"" + style) + "\">" +
           escape_html(text) + "</span>";
  }

  static std::string format_coordinate(double fraction) {
    return '"' + format_fixed(100 * fraction, 1) + "%\"";
  }

  Html render_vertical_axis(const Ticks& ticks) const {
    Html html;
    for (const auto& [value, text] : ticks) {
      const std::string y = format_coordinate(1 - options_.y.normalize(value));
      html += concat(R"(<line x2="100%" y1=)", y, " y2=", y, R"(/><text x="-5" dy="4" y=)", y, '>',
                     text, "</text>");
    }
    return make_element("g", "left", html);
  }

  Html render_horizontal_axis(double length) const {
    Html html;
    for (const auto& [value, text] : options_.x.make_ticks(length, true)) {
      const std::string x = format_coordinate(options_.x.normalize(value));
      html += concat(R"(<line y2="100%" x1=)", x, " x2=", x, R"(/><text y="100%" dy="17" x=)", x,
                     '>', text, "</text>");
    }
    return html;
  }

  Point to_canvas(Point point) const {
    return {Path::side * options_.x.normalize(point.x),
            Path::side * (1 - options_.y.normalize(point.y))};
  }

  static bool is_missing(Point point) { return std::isnan(point.x + point.y); }

  // Keeps the highest point of each strip, the lowest or both, so that extremes are preserved.
  PointList decimate(const PointList& points, bool highest, bool lowest) const {
    PointList canvas_points;
    for (const Point& point : points) canvas_points.push_back(to_canvas(point));
    std::erase_if(canvas_points, is_missing);
    const auto get_strip = [&](Point point) {
      return std::floor(point.x * options_.strip_count / Path::side);
    };
    if (static_cast<double>(canvas_points.size()) <= options_.strip_count) return canvas_points;
    PointList kept;
    for (auto first = canvas_points.begin(); first != canvas_points.end();) {
      const auto last = std::find_if(first, canvas_points.end(), [&](Point point) {
        return get_strip(point) != get_strip(*first);
      });
      const auto [top, bottom] =
          std::minmax_element(first, last, [](Point a, Point b) { return a.y < b.y; });
      for (; first != last; ++first) {
        if ((highest && first == top) || (lowest && first == bottom)) kept.push_back(*first);
      }
    }
    return kept;
  }

  // Evenly spaced indices, plus the extremes on both axes.
  std::set<Index> select_indices(const PointList& points) const {
    const Index size = std::ssize(points);
    const Index count = std::min(size, options_.max_dot_count);
    std::set<Index> result;
    for (Index k = 0; k < count; ++k) result.insert(k * size / count);
    if (count == size) return result;
    for (const auto side : {&Point::x, &Point::y}) {
      const auto [min, max] = std::ranges::minmax_element(points, {}, side);
      result.insert({min - points.begin(), max - points.begin()});
    }
    return result;
  }

  Html render_layer(const Layer& layer) const {
    Path path;
    if (layer.kind == Kind::marker) {
      const auto [x, y] = to_canvas(layer.points.front());
      return concat("<circle class=\"", layer.style, "\" cx=", format_coordinate(x / Path::side),
                    " cy=", format_coordinate(y / Path::side), R"( r="6"><title>)",
                    escape_html(layer.tooltip), "</title></circle>");
    }
    if (layer.kind == Kind::line) {
      path.add_polyline(decimate(layer.points, true, true));
    } else if (layer.kind == Kind::band) {
      PointList back = decimate(layer.end_points, true, false);
      std::ranges::reverse(back);
      path.add_polyline(decimate(layer.points, false, true));
      path.add_polyline(back);
    } else {
      for (const Index i : select_indices(layer.points)) add_mark(layer, i, path);
    }
    return path.render(layer.style);
  }

  void add_mark(const Layer& layer, Index i, Path& path) const {
    const Point from = to_canvas(at(layer.points, i));
    if (is_missing(from)) return;
    if (layer.kind == Kind::dots) return path.add_dot(from);
    const Point to = to_canvas(at(layer.end_points, i));
    if (is_missing(to)) return;
    path.add_step('m', from);
    if (layer.kind == Kind::cells) path.add_step('l', {from.x, to.y});
    path.add_step('l', to);
    if (layer.kind == Kind::cells) path.add_step('l', {to.x, from.y});
  }

  PlotOptions options_;
  std::vector<Layer> layers_;
};

}  // namespace artesian::detail::report
