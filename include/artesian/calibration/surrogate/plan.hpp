#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>

#include <artesian/calibration/plan.hpp>
#include <artesian/calibration/surrogate/any_surrogate.hpp>
#include <artesian/model/ensemble.hpp>

namespace artesian::detail {

struct SurrogatePolicies {
  AnySurrogate surrogate;
  SamplerStart start_sampler;
  bool is_multilevel;                     ///< Whether the sampler is a `MultilevelSampler`.
  std::optional<Ensemble> ensemble = {};  ///< Set if there is no live model.
};

template <class M, Surrogate Su, Sampler Sa>
SurrogatePolicies erase_surrogate_policies(const M& model, const Su& surrogate, const Sa& sampler) {
  SurrogatePolicies policies{erase_surrogate(surrogate), erase_sampler(sampler),
                             MultilevelSampler<Sa>};
  if constexpr (std::same_as<M, Ensemble>) policies.ensemble = model;
  return policies;
}

/// Calibrates through a surrogate. With a live model it repeats a sequential design, the sampling
/// and a check, until the check passes or the runs are spent. With finished runs it samples once,
/// and cross-validates.
ARTESIAN_DECL std::unique_ptr<Plan> make_surrogate_plan(SurrogatePolicies policies,
                                                        const Problem& problem, std::uint64_t seed);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/surrogate/plan.ipp>
#endif
