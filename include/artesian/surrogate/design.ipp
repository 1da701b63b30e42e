#pragma once

#include <cmath>

#include <artesian/support/error.hpp>
#include <artesian/surrogate/design.hpp>

namespace artesian {
namespace detail {

/// For each parameter, the interval of its prior's CDF that corresponds to its narrow range.
inline std::vector<Interval> compute_cdf_ranges(const Parameters& parameters,
                                                const std::map<std::string, Interval>& narrow) {
  std::vector<Interval> cdf_ranges(to_size(parameters.size()), {0, 1});
  for (const auto& [name, range] : narrow) {
    const Index index = parameters.position(name);
    const Interval cdf_range{parameters.prior(index).cdf(range.lower),
                             parameters.prior(index).cdf(range.upper)};
    if (!(cdf_range.lower < cdf_range.upper) || parameters.correlated(index) ||
        parameters.is_hierarchical(index)) {
      fail("the narrow range of '", name, "', ", range.lower, " to ", range.upper,
           ", must have positive probability under its prior, which must not be in a Gaussian "
           "block, a field or a hierarchy");
    }
    at(cdf_ranges, index) = cdf_range;
  }
  return cdf_ranges;
}

inline void append_design_points(Design::Kind kind, const Parameters& prior, Index count,
                                 const std::vector<Interval>& cdf_ranges, std::uint64_t seed,
                                 std::vector<Vector>& points) {
  const Matrix cube = kind == Design::Kind::sobol ? sobol_design(count, prior.dimension(), seed)
                                                  : latin_hypercube(count, prior.dimension(), seed);
  Vector unit(prior.dimension());
  for (Index i = 0; i < count; ++i) {
    for (Index axis = 0; axis < unit.size(); ++axis) {
      const auto [lower, upper] = at(cdf_ranges, prior.parameter_index(axis));
      unit[axis] = std::lerp(lower, upper, cube(i, axis));
    }
    Vector point = prior.from_unit(unit);
    if (!prior.constraints().empty() && prior.log_prior(point) == -infinity) {
      Random random{seed, "constrained design", i};
      point = prior.draw(random);
    }
    points.push_back(std::move(point));
  }
}

}  // namespace detail

std::vector<Vector> Design::points(const Parameters& prior, Index runs, std::uint64_t seed) const {
  detail::check_option(narrow_share >= 0 && narrow_share <= 1, "design.narrow_share", narrow_share,
                       "from 0 to 1");
  const Index narrow_count =
      narrow.empty() ? 0 : std::lround(narrow_share * static_cast<double>(runs));
  std::vector<Vector> result;
  detail::append_design_points(kind, prior, runs - narrow_count,
                               detail::compute_cdf_ranges(prior, {}), Random{seed, "wide design"}(),
                               result);
  detail::append_design_points(kind, prior, narrow_count, detail::compute_cdf_ranges(prior, narrow),
                               Random{seed, "narrow design"}(), result);
  return result;
}

}  // namespace artesian
