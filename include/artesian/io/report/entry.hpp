#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <artesian/analysis/resample.hpp>
#include <artesian/analysis/results.hpp>
#include <artesian/io/report/options.hpp>
#include <artesian/io/report/plot.hpp>

namespace artesian::detail::report {

/// The maximum number of panels of one kind. Exports are complete.
inline constexpr std::size_t max_panel_count = 400;

/// One calibration in a report.
struct Entry {
  const Results* results;
  LegendKey key;  ///< Its text is empty for a single unlabelled calibration.
  Summary summary = results->posterior.summary();

  /// The parameters that are shown one by one.
  std::vector<Index> listed_indices = select_listed_estimates(summary, 1000);

  /// Indices of equally weighted draws, for density estimates and for scatter plots.
  std::vector<std::size_t> density_draws = sample_draws(4000);
  std::vector<std::size_t> scatter_draws = sample_draws(800);

  std::vector<std::size_t> sample_draws(std::size_t max_count) const {
    return resample_draw_indices(posterior(), std::min(max_count, posterior().weights().size()));
  }

  const Posterior& posterior() const { return results->posterior; }
  const Forecast* forecast() const { return results->forecast ? &*results->forecast : nullptr; }
  bool has_draws() const { return summary.draws > 0; }

  /// The indices of the listed parameters that are not fixed.
  std::vector<Index> get_inferred_indices() const {
    std::vector<Index> indices = listed_indices;
    std::erase_if(indices, [this](Index index) { return !has_draws() || prior(index).fixed(); });
    return indices;
  }

  std::optional<Index> find(const std::string& name) const {
    const auto found = std::ranges::find(summary.estimates, name, &Estimate::name);
    if (found == summary.estimates.end()) return std::nullopt;
    return found - summary.estimates.begin();
  }

  const Prior& prior(Index parameter_index) const {
    return posterior().parameters().prior(parameter_index);
  }

  /// Logarithmic if the prior is.
  Axis axis(Index parameter_index, const std::string& label) const {
    return {label, prior(parameter_index).logarithmic() ? Scale::logarithmic : Scale::linear};
  }

  /// Empty for a single unlabelled calibration.
  Html render_heading() const {
    return key.text.empty() ? "" : make_element("h3", "", key.render());
  }
};

using Entries = std::vector<Entry>;

/// The calibrations' colours, and then `others`.
inline Html make_overlay_legend(const Entries& entries, const std::string& default_label,
                                const std::vector<LegendKey>& others = {}) {
  std::vector<LegendKey> keys;
  for (const Entry& entry : entries)
    keys.push_back({entry.key.style, entry.key.text.empty() ? default_label : entry.key.text});
  keys.insert(keys.end(), others.begin(), others.end());
  return make_legend(keys);
}

/// The number of points for each curve, so that `panel_count` panels stay within `total`.
inline std::size_t get_point_budget(std::size_t total, std::size_t panel_count,
                                    std::size_t max_count) {
  return std::clamp<std::size_t>(total / std::max<std::size_t>(panel_count, 1), 30, max_count);
}

/// Truncates `items` to `max_count`, and returns a notice if it removed any.
template <class Item>
Html truncate_list(std::vector<Item>& items, std::size_t max_count,
                   const std::string& description) {
  if (items.size() <= max_count) return {};
  Html notice = make_paragraph(
      concat("Of ", items.size(), ", the ", max_count, " ", description, " are shown."));
  items.erase(items.begin() + static_cast<Index>(max_count), items.end());
  return notice;
}

}  // namespace artesian::detail::report
