#pragma once

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/io/report/entry.hpp>

namespace artesian::detail::report {

/// The groups in which a forecast has held-out values, or fitted ones.
inline std::vector<std::string> find_scored_groups(const Forecast& forecast, bool fitted) {
  const Observations& table = forecast.table();
  std::vector<bool> scored(table.groups().size());
  for (Index i = 0; const Index row : forecast.rows()) {
    if (forecast.fitted(i++) == fitted && table.is_measurement(row))
      at(scored, table.get_group_index(row)) = true;
  }
  std::vector<std::string> groups;
  for (std::size_t g = 0; g < scored.size(); ++g) {
    if (scored[g]) groups.push_back(table.groups()[g]);
  }
  return groups;
}

inline Html render_statistic(const std::string& name, const std::string& value) {
  return make_element(
      "div", "",
      make_element("dt", "", escape_html(name)) + make_element("dd", "", escape_html(value)));
}

inline Html render_status_card(const Entry& entry) {
  const Summary& summary = entry.summary;
  Html statistics;
  if (entry.has_draws()) {
    if (!summary.weighted)
      statistics += render_statistic("Largest R-hat", format_fixed(summary.max_rhat(), 3));
    statistics += render_statistic("Smallest ESS", format_fixed(summary.min_ess(), 0));
  }
  statistics += summary.weighted ? render_statistic("Weighted draws", concat(summary.draws))
                                 : render_statistic("Chains × draws",
                                                    concat(summary.chains, " × ", summary.draws));

  Html warnings;
  if (entry.forecast() != nullptr && !find_scored_groups(*entry.forecast(), false).empty()) {
    const Scores scores = entry.forecast()->scores();
    statistics += render_statistic("Held-out coverage", format_percent(scores.coverage));
    if (scores.is_overconfident())
      warnings += make_element("li", "alarm", scores.describe_coverage());
  }
  Html notes;
  for (const std::string_view note : summary.notes) {
    if (note.starts_with(warning_prefix)) {
      warnings += make_element("li", "alarm", escape_html(note.substr(warning_prefix.size())));
    } else {
      notes += make_element("li", "", escape_html(note));
    }
  }
  std::stringstream runs;
  runs.imbue(std::locale::classic());
  print_runs(runs, summary.runs);
  for (std::string line; std::getline(runs, line);)
    notes += make_element("li", "", escape_html(line));

  const bool is_finished = has_finished(summary.ending);
  std::string headline = describe_ending(summary.ending);
  std::string status_class = is_finished ? "good" : "bad";
  if (is_finished && !warnings.empty()) {
    headline += ", with warnings";
    status_class = "wary";
  }
  return make_element("div", "card " + status_class,
                      (entry.key.text.empty() ? "" : entry.key.render()) +
                          make_element("strong", "", escape_html(headline)) +
                          make_element("dl", "", statistics) +
                          make_element("ul", "", warnings + notes));
}

inline Html render_status_cards(const Entries& entries) {
  Html cards;
  for (const Entry& entry : entries) cards += render_status_card(entry);
  return make_element("div", "cards", cards);
}

}  // namespace artesian::detail::report
