#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/report/draws.hpp>
#include <artesian/io/report/fields.hpp>
#include <artesian/io/report/forecasts.hpp>
#include <artesian/io/report/levels.hpp>
#include <artesian/io/report/parameters.hpp>
#include <artesian/io/report/phi.hpp>
#include <artesian/io/report/prior_check.hpp>
#include <artesian/io/report/residuals.hpp>
#include <artesian/io/report/running_means.hpp>
#include <artesian/io/report/status_cards.hpp>
#include <artesian/io/report/structure.hpp>
#include <artesian/io/report/style.hpp>
#include <artesian/io/report/surrogates.hpp>
#include <artesian/support/number.hpp>

namespace artesian::detail::report {

inline Entries make_entries(const Overlay& overlay, const ReportOptions& options) {
  check_option(!overlay.empty() && overlay.size() <= 6, "the number of calibrations in a report",
               overlay.size(), "from 1 to 6");
  Entries entries;
  for (const Results& results : overlay) {
    const std::size_t ordinal = entries.size() + 1;
    const bool unnamed = results.label.empty() && overlay.size() > 1;
    entries.push_back({&results,
                       {get_color_class(overlay.size() - ordinal),
                        unnamed ? concat("calibration ", ordinal) : results.label}});
  }
  for (const auto& true_value : options.truth) {
    if (std::ranges::none_of(
            entries, [&](const Entry& entry) { return entry.find(true_value.first).has_value(); }))
      fail("the report's truth names '", true_value.first, "', which is not a parameter");
  }
  return entries;
}

/// Titles with their contents. An empty section is left out.
using Sections = std::vector<std::pair<std::string, Html>>;

inline Html render_document(const std::string& page_title, const Html& status,
                            const Sections& sections) {
  Html links;
  Html body;
  for (const auto& [title, content] : sections) {
    if (content.empty()) continue;
    std::string id = title;
    std::ranges::transform(id, id.begin(), [](char c) { return c == ' ' ? '-' : to_lower(c); });
    links += concat("<a href=\"#", id, "\">", title, "</a>");
    body += concat("<section id=\"", id, "\"><h2>", title, "</h2>\n", content, "</section>\n");
  }
  return R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)" + make_element("title", "", escape_html(page_title)) +
         make_element("style", "", Html{style_sheet}) + "</head><body>\n" +
         make_element("h1", "", escape_html(page_title)) + status + make_element("nav", "", links) +
         body + "</body></html>\n";
}

inline Html render_page(const Entries& entries, const ReportOptions& options) {
  const ForecastViews views = make_forecast_views(entries, options);
  const Sections sections{{"Summary", render_group_tables(entries) + render_summary_table(entries)},
                          {"Fields", render_fields(entries)},
                          {"Phi by iteration", render_phi(entries)},
                          {"Traces", render_traces(entries)},
                          {"Convergence of the mean", render_running_means(entries)},
                          {"Dotty plots", render_dotty_plots(entries)},
                          {"Prior and posterior", render_densities(entries, options)},
                          {"Parameter pairs", render_pairs(entries)},
                          {"Fit and forecast", render_forecasts(entries, views)},
                          {"Residuals", render_residual_diagnostics(entries, options)},
                          {"Structural error", render_structural_error(views)},
                          {"Sources of uncertainty", render_variance_decomposition(views)},
                          {"Surrogate against model", render_surrogates(entries)},
                          {"Levels", render_level_diagnostics(entries)}};
  return render_document(options.title, render_status_cards(entries), sections);
}

inline Html render_page(const PriorCheck& check, const std::string& title) {
  return render_document(title, render_prior_status(check),
                         {{"Prior predictive intervals", render_prior_intervals(check)},
                          {"Statistics", render_prior_statistics(check)}});
}

}  // namespace artesian::detail::report
