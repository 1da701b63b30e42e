#pragma once

#include <artesian/core/distributions.hpp>
#include <artesian/sampler/glue/options.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

void GlueOptions::check() const {
  using detail::check_option;
  check_option(samples >= 1 && samples <= 1'000'000'000'000, "samples", samples, "from 1 to 1e12");
  if (best_share && threshold) detail::fail("give best_share or threshold, but not both");
  check_option(get_best_fraction() > 0 && get_best_fraction() <= 1, "best_share",
               get_best_fraction(), "above 0 and at most 1");
  if (threshold) check_option(*threshold < infinity, "threshold", *threshold, "below infinity");
  for (const double p : quantiles) check_option(p >= 0 && p <= 1, "a quantile", p, "from 0 to 1");
  detail::check_positive("tolerance", tolerance);
}

void ScreeningOptions::check() const {
  using detail::check_option;
  if (tuning) check_option(*tuning >= 3 && *tuning <= 10'000'000, "tuning", *tuning, "3 to 1e7");
  check_option(audit >= 0 && audit <= 1, "audit", audit, "from 0 to 1");
  check_option(patience > 0 && patience <= 1000, "patience", patience, "above 0, at most 1000");
  for (const double x : thresholds) check_option(x < infinity, "a threshold", x, "below infinity");
  if (!thresholds.empty() && (rule != ScreeningRule::published || tuning)) {
    detail::fail("thresholds need ScreeningRule::published, and cannot be combined with tuning");
  }
}

}  // namespace artesian
