#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <artesian/analysis/resample.hpp>
#include <artesian/io/csv_writer.hpp>
#include <artesian/io/write_csv.hpp>

namespace artesian {

void write_csv(const Posterior& posterior, const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  CsvWriter csv{path};
  csv.cells(".chain", ".iteration");
  for (const std::string& name : posterior.names()) {
    for (const char* reserved :
         {".chain", ".iteration", ".draw", ".log_weight", "log_likelihood__"}) {
      if (name == reserved)
        detail::fail("cannot write ", path.string(), ": R would misread a parameter named '", name,
                     "'");
    }
    csv.cells(name);
  }
  csv.cells("log_likelihood__").end_row();
  const std::size_t length = posterior.draws().shape()[1];
  for (std::size_t i = 0; const std::size_t draw : detail::select_exported_draws(posterior)) {
    csv.cells(i / length + 1, i % length + 1);
    for (Index p = 0; p < posterior.parameters().size(); ++p)
      csv.cells(detail::get_draw_value(posterior, draw, p));
    csv.cells(posterior.log_likelihood().data()[draw]).end_row();
    ++i;
  }
  csv.close();
}

void write_csv(const Summary& summary, const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  CsvWriter csv{path};
  csv.cells("name", "mean", "sd", "q2.5", "median", "q97.5", "mcse", "ess_bulk", "ess_tail", "rhat",
            "mcse_reliable")
      .end_row();
  for (const Estimate& estimate : summary.estimates) {
    csv.cells(estimate.name, estimate.mean, estimate.sd, estimate.lower, estimate.median,
              estimate.upper, estimate.mcse, estimate.ess_bulk, estimate.ess_tail, estimate.rhat,
              estimate.is_mcse_reliable ? 1.0 : 0.0)
        .end_row();
  }
  csv.close();
}

void write_csv(const Forecast& forecast, const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  const std::vector<Interval> intervals = forecast.interval(0.95);
  const std::vector<VarianceShares> decompositions = forecast.variance_decomposition();
  const Observations& table = forecast.table();
  CsvWriter csv{path};
  csv.cells("name", "group", "observed", "mean", "sd", "q2.5", "q97.5", "parameters", "structure",
            "surrogate", "unresolvable", "measurement");
  const bool is_average =
      std::ranges::any_of(decompositions, [](const VarianceShares& row) { return row.models > 0; });
  if (is_average) csv.cells("models");
  csv.end_row();
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const Index row = forecast.rows()[i];
    const VarianceShares& fractions = decompositions[i];
    csv.cells(table.name(row), table.group_name(row), table.value(row), forecast.mean()[i],
              std::sqrt(fractions.variance), intervals[i].lower, intervals[i].upper,
              fractions.parameters, fractions.structure, fractions.surrogate,
              fractions.unresolvable, fractions.measurement);
    if (is_average) csv.cells(fractions.models);
    csv.end_row();
  }
  csv.close();
}

}  // namespace artesian
