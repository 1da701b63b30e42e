#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include <artesian/core/parameters.hpp>
#include <artesian/prior/field_options.hpp>

namespace artesian::detail {

inline std::string describe_field(const FieldOptions& options) {
  return "the field '" + options.name + "'";
}

/// Validates what does not depend on the covariance, for a field of `size` values.
inline void check_field_options(const FieldOptions& options, Index size) {
  constexpr Index max_size = 20'000'000;
  const std::string subject = describe_field(options);
  check_option(size >= 1 && size <= max_size, "the number of points of " + subject, size,
               concat("from 1 to ", max_size));
  if (!options.points.allFinite()) fail(subject, " has a coordinate that is not finite");
  check_finite("the mean of " + subject, options.mean);
  if (options.trend.size() > 0 && (options.trend.size() != size || !options.trend.allFinite())) {
    fail(subject, " has ", size, " points, and needs a finite trend for each, but has ",
         options.trend.size());
  }
}

/// The prior of one value of a field, from the mean and sd of its Gaussian.
inline Prior make_field_marginal(const FieldOptions& options, double mean, double sd) {
  const auto [lower, upper] = options.bounds;
  if (sd == 0) return Fixed{std::clamp(options.logarithmic ? std::exp(mean) : mean, lower, upper)};
  const auto truncate = [&](auto distribution) {
    return options.bounds.lower == -infinity && options.bounds.upper == infinity
               ? Prior{distribution}
               : Prior{Truncated{distribution, options.bounds.lower, options.bounds.upper}};
  };
  return options.logarithmic ? truncate(LogNormal{mean, sd}) : truncate(Normal{mean, sd});
}

/// Adds the field's values as independent parameters. `mean_shifts` are added to its mean.
inline void add_field_marginals(const FieldOptions& options, const Vector& mean_shifts,
                                const Vector& sds, Parameters& parameters) {
  for (Index i = 0; i < sds.size(); ++i) {
    const double mean =
        options.mean + (options.trend.size() > 0 ? options.trend[i] : 0) + mean_shifts[i];
    parameters.add(options.name + '_' + std::to_string(i + 1),
                   make_field_marginal(options, mean, sds[i]));
  }
}

}  // namespace artesian::detail
