#pragma once

#include <utility>
#include <vector>

#include <artesian/io/report/entry.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/sampler/ensemble/options.hpp>

namespace artesian::detail::report {

inline Html render_phi(const Entries& entries) {
  std::vector<Html> panels;
  for (const Entry& entry : entries) {
    if (!entry.posterior().has_details<SmootherReport>()) continue;
    const auto& details = entry.posterior().details<SmootherReport>();
    if (details.phi.empty()) continue;
    Plot plot{{.title = "Phi",
               .subtitle = entry.key.text,
               .x = {"iteration", Scale::integer},
               .y = {"phi (log scale)", Scale::logarithmic},
               .wide = true,
               .height = 200}};
    PointList runs;
    PointList medians;
    for (const Vector& phi : details.phi) {
      const auto iteration = static_cast<double>(medians.size() + 1);
      for (const double value : phi) runs.push_back({iteration, value});
      medians.push_back({iteration, compute_median(phi)});
    }
    plot.add_dots("small " + entry.key.style, std::move(runs));
    plot.add_line(entry.key.style, std::move(medians));
    plot.add_horizontal_guide(static_cast<double>(details.fitted_row_count));
    panels.push_back(std::move(plot).render());
  }
  if (panels.empty()) return {};
  return make_paragraph(
             "Each dot is the chi-square of one model run, and the line joins the medians. The "
             "dashed line is the number of fitted rows, which is about the phi of a posterior "
             "draw.") +
         make_element("div", "map", make_grid(panels));
}

}  // namespace artesian::detail::report
