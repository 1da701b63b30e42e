#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/support/config.hpp>

// HTML building blocks. Arguments of type `Html` are markup; all other strings are plain text, and
// are escaped here.
namespace artesian::detail::report {

using Html = std::string;

inline Html escape_html(std::string_view text) {
  Html result;
  for (const char c : text) {
    if (std::string_view{"<>&\"'"}.find(c) == std::string_view::npos) {
      result += c;
    } else {
      result.append("&#").append(std::to_string(int{c})).append(";");
    }
  }
  return result;
}

inline Html make_element(const std::string& tag, const std::string& classes, const Html& content) {
  return "<" + tag + (classes.empty() ? "" : " class=\"" + classes + "\"") + ">" + content + "</" +
         tag + ">";
}

inline Html make_paragraph(std::string_view text) {
  return make_element("p", "", escape_html(text));
}
inline Html make_heading(std::string_view text) {
  return make_element("h3", "", escape_html(text));
}

inline std::string format_chars(double x, std::chars_format format, int precision) {
  std::array<char, 400> text{};  // Holds the largest double in full.
  return {text.data(), std::to_chars(text.data(), &text.back(), x, format, precision).ptr};
}

inline std::string format_fixed(double x, int decimals) {
  return std::isnan(x) ? "–" : format_chars(x, std::chars_format::fixed, decimals);
}

inline std::string format_percent(double fraction) {
  return format_fixed(100 * fraction, 0) + " %";
}

/// The decimal exponent of the leading digit.
inline int get_exponent(double x) {
  return x == 0 || !std::isfinite(x) ? 0 : static_cast<int>(std::floor(std::log10(std::abs(x))));
}

/// To at least `digits` significant digits, with an exponent only where that is shorter to read.
inline std::string format_number(double x, int digits = 3) {
  digits = std::clamp(digits, 1, 17);
  const int power = get_exponent(x);
  if (power >= -4 && power < 6)
    return format_fixed(x, x == 0 ? 0 : std::max(0, digits - 1 - power));
  std::string text = format_chars(x, std::chars_format::scientific, digits - 1);
  std::erase(text, '+');
  const std::size_t exponent = text.find_first_not_of('-', text.find('e') + 1);
  return text[exponent] == '0' ? text.erase(exponent, 1) : text;
}

/// The CSS class of the color with this index.
inline std::string get_color_class(std::size_t index) { return "c" + std::to_string(index % 8); }

/// One entry of a legend. `style` holds the classes of its swatch.
struct LegendKey {
  std::string style;
  std::string text;

  Html render() const {
    return make_element("span", "key", make_element("i", style, "") + escape_html(text));
  }
};

inline Html make_legend(const std::vector<LegendKey>& keys) {
  Html html;
  for (const LegendKey& key : keys) html += key.render();
  return make_element("div", "legend", html);
}

inline Html make_collapsible(std::string_view summary, const Html& content) {
  return make_element("details", "", make_element("summary", "", escape_html(summary)) + content);
}

/// A grid of panels. Those beyond `visible_count` are collapsed, unless there are at most 4 of
/// them.
inline Html make_grid(const std::vector<Html>& panels, std::size_t visible_count = 12,
                      const std::string& layout = "grid") {
  if (panels.size() <= visible_count + 4) visible_count = panels.size();
  Html visible;
  Html collapsed;
  for (std::size_t i = 0; i < panels.size(); ++i)
    (i < visible_count ? visible : collapsed) += panels[i];
  if (visible.empty()) return {};
  visible = make_element("div", layout, visible);
  if (collapsed.empty()) return visible;
  return visible +
         make_collapsible("Show " + std::to_string(panels.size() - visible_count) + " more",
                          make_element("div", layout, collapsed));
}

/// A table that scrolls horizontally if it is too wide, and collapses if it is too long.
class HtmlTable {
 public:
  /// The first `text_column_count` columns hold text, and the others numbers.
  explicit HtmlTable(const std::vector<std::string>& columns, std::size_t text_column_count = 1) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      head_ += make_element("th", i < text_column_count ? "name" : "", escape_html(columns[i]));
  }

  HtmlTable& add_label(std::string_view text) { return add_cell(text, "name"); }

  HtmlTable& add_label(const LegendKey& key) {
    row_ += make_element("td", "name", key.render());
    return *this;
  }

  HtmlTable& add_cell(std::string_view text, const std::string& classes = "") {
    row_ += make_element("td", classes, escape_html(text));
    return *this;
  }

  /// A row that `continues` the one above stays with it.
  void end_row(bool continues = false) {
    rows_.push_back(
        {make_element("tr", continues ? "same" : "", std::exchange(row_, {})) + "\n", continues});
  }

  Html render() const {
    std::size_t visible_count = rows_.size() > 40 ? 24 : rows_.size();
    while (visible_count < rows_.size() && rows_[visible_count].continues) ++visible_count;
    if (visible_count == rows_.size()) return render_rows(0, visible_count);
    return render_rows(0, visible_count) +
           make_collapsible("Show " + std::to_string(rows_.size() - visible_count) + " more rows",
                            render_rows(visible_count, rows_.size()));
  }

 private:
  struct Row {
    Html html;
    bool continues;
  };

  Html render_rows(std::size_t first, std::size_t end) const {
    if (first == end) return {};
    Html body;
    for (std::size_t i = first; i < end; ++i) body += rows_[i].html;
    const Html head = make_element("thead", "", make_element("tr", "", head_));
    return make_element("div", "table",
                        make_element("table", "", head + make_element("tbody", "", body)));
  }

  Html head_;
  std::vector<Row> rows_;
  Html row_;
};

}  // namespace artesian::detail::report
