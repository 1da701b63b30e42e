#pragma once

#include <utility>

#include <artesian/calibration/surrogate/ensemble_plan.hpp>
#include <artesian/calibration/surrogate/live_plan.hpp>
#include <artesian/calibration/surrogate/plan.hpp>

namespace artesian::detail {

std::unique_ptr<Plan> make_surrogate_plan(SurrogatePolicies policies, const Problem& problem,
                                          std::uint64_t seed) {
  if (policies.ensemble) return std::make_unique<EnsemblePlan>(std::move(policies), problem, seed);
  return std::make_unique<LiveModelPlan>(std::move(policies), problem, seed);
}

}  // namespace artesian::detail
