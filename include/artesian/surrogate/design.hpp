#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <artesian/core/parameters.hpp>
#include <artesian/numerics/statistics/design.hpp>

namespace artesian {

/// How runs are distributed over the prior.
struct Design {
  /// The space-filling method.
  enum class Kind {
    latin_hypercube,  ///< One run in each stratum of each parameter.
    sobol             ///< A scrambled Sobol sequence.
  };

  Kind kind = Kind::latin_hypercube;  ///< The space-filling method.
  /// Likely ranges of some parameters. If there are any, the fraction `narrow_share` of the runs
  /// lies within them, as in Xu et al. (2017).
  std::map<std::string, Interval> narrow = {};
  double narrow_share = 0.5;  ///< The fraction of the runs within `narrow`.

  /// Points in the sampler's coordinates; `Parameters::values` converts them for the model.
  ARTESIAN_DECL std::vector<Vector> points(const Parameters& prior, Index runs,
                                           std::uint64_t seed) const;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/surrogate/design.ipp>
#endif
