#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/residuals.hpp>
#include <artesian/io/report/entry.hpp>
#include <artesian/numerics/statistics/normality.hpp>

// A surrogate against the model.
namespace artesian::detail::report {

/// The outputs of one group, at the runs near the posterior. They are Figure 2 of Xu et al. (2017).
class SurrogateComparison {
 public:
  SurrogateComparison(const SurrogateReport& report, std::span<const Index> rows) {
    constexpr double critical_value = 5.99;  // Of χ² with 2 degrees of freedom, at 5 %.
    const Index run_count = report.model_outputs.rows();
    for (const Index row : run_count > 0 ? rows : std::span<const Index>{}) {
      Vector errors(run_count);
      for (Index i = 0; i < run_count; ++i) {
        outputs_.push_back({report.model_outputs(i, row), report.surrogate_outputs(i, row)});
        errors[i] = outputs_.back().x - outputs_.back().y;
      }
      const double statistic = compute_jarque_bera(errors);
      if (std::isnan(statistic)) continue;
      ++tested_count_;
      rejected_count_ += statistic > critical_value ? 1 : 0;
      scale(errors, 1 / std::sqrt(squared_norm(errors) / static_cast<double>(run_count)));
      standardized_errors_.insert(standardized_errors_.end(), errors.begin(), errors.end());
    }
  }

  /// The outputs whose errors fail the Jarque-Bera test.
  std::string describe_normality() const {
    return tested_count_ > 0 ? concat(rejected_count_, " of ", tested_count_) : "";
  }

  Html render_outputs(const Entry& entry, const std::string& name) const {
    if (outputs_.empty()) return {};
    Plot plot{{.title = name,
               .subtitle = "outputs of runs near the posterior",
               .x = {"by the model"},
               .y = {"by the surrogate"},
               .height = 180}};
    plot.add_dots("small " + entry.key.style, outputs_);
    plot.add_diagonal();
    return std::move(plot).render();
  }

  Html render_errors(const Entry& entry, const std::string& name) const {
    if (standardized_errors_.empty()) return {};
    PointList points;
    for (const CurvePoint& point : normal_qq(standardized_errors_))
      points.push_back({point.x, point.y});
    Plot plot{{.title = name,
               .subtitle = "QQ plot of the surrogate's errors",
               .x = {"normal quantile"},
               .y = {"error / RMSE"},
               .height = 180}};
    plot.add_line(entry.key.style, std::move(points));
    plot.add_diagonal();
    return std::move(plot).render();
  }

 private:
  PointList outputs_;
  std::vector<double> standardized_errors_;
  Index tested_count_ = 0;
  Index rejected_count_ = 0;
};

inline Html render_surrogate_check(const Entry& entry, const SurrogateReport& report) {
  if (report.by_model.empty()) return {};
  Plot plot{{.title = "Log-likelihood at posterior draws",
             .subtitle = "sd of the difference " + format_number(report.check_sd, 2),
             .x = {"by the model"},
             .y = {"by the surrogate"},
             .height = 180}};
  PointList points;
  for (std::size_t i = 0; i < report.by_model.size(); ++i) {
    if (std::isfinite(report.by_model[i]))
      points.push_back({report.by_model[i], report.by_surrogate[i]});
  }
  plot.add_dots(entry.key.style, std::move(points));
  plot.add_diagonal();
  return std::move(plot).render();
}

inline Html render_surrogate_accuracy(const Entry& entry, const SurrogateReport& report) {
  constexpr Index max_plotted_group_count = 24;
  const Observations& observations = entry.posterior().calibration_data().observations;
  const SurrogateAccuracy& accuracy = report.accuracy;
  HtmlTable table{{"Group", "Outputs", "RMSE", "R²", "Largest RMSE", "Not Gaussian"}};
  std::vector<Html> panels{render_surrogate_check(entry, report)};
  for (Index group = 0; const std::string& name : observations.groups()) {
    const std::vector<Index> rows =
        observations.rows([&](Index row) { return observations.get_group_index(row) == group; });
    ++group;
    if (rows.empty()) continue;
    PointList points;
    for (const Index row : rows) points.push_back({accuracy.sd[row], accuracy.rmse[row]});
    const auto [rmse, r_squared] = accuracy.pooled(rows);
    table.add_label(name.empty() ? "all" : name)
        .add_cell(concat(rows.size()))
        .add_cell(format_number(rmse))
        .add_cell(format_fixed(r_squared, 4));
    const SurrogateComparison comparison{report, rows};
    table.add_cell(format_number(std::ranges::max(points, {}, &Point::y).y))
        .add_cell(comparison.describe_normality())
        .end_row();
    if (group > max_plotted_group_count) continue;
    panels.push_back(comparison.render_outputs(entry, name));
    panels.push_back(comparison.render_errors(entry, name));
    Plot plot{{.title = name,
               .subtitle = "a dot for each output",
               .x = {"sd of the model's output", Scale::logarithmic},
               .y = {"RMSE of the surrogate", Scale::logarithmic},
               .height = 180}};
    plot.add_dots("small " + entry.key.style, std::move(points));
    plot.add_diagonal();
    panels.push_back(std::move(plot).render());
  }
  return table.render() + make_grid(panels);
}

inline Html render_surrogates(const Entries& entries) {
  Html html;
  const SurrogateReport* previous = nullptr;
  for (const Entry& entry : entries) {
    if (!entry.posterior().has_calibration_data()) continue;
    const auto& report = entry.posterior().calibration_data().surrogate;
    if (!report) continue;
    const bool is_same_surrogate =
        previous != nullptr &&
        std::ranges::equal(as_span(previous->accuracy.rmse), as_span(report->accuracy.rmse));
    html += entry.render_heading() + (is_same_surrogate
                                          ? make_paragraph("It used the same surrogate.") +
                                                make_grid({render_surrogate_check(entry, *report)})
                                          : render_surrogate_accuracy(entry, *report));
    previous = &*report;
  }
  if (html.empty()) return {};
  return make_paragraph(
             "The surrogate's error on model runs that it was not trained on. The farther an "
             "output lies below "
             "the dashed line, the more of its variation the surrogate explains. The likelihood "
             "takes the errors as Gaussian; the last column counts the outputs whose errors near "
             "the posterior fail a Jarque-Bera test, as 5 % do by chance.") +
         html;
}

}  // namespace artesian::detail::report
