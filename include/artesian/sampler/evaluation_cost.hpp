#pragma once

#include <artesian/core/concepts/sampler.hpp>
#include <artesian/numerics/cost_model.hpp>

namespace artesian::detail {

/// The assumed time of one evaluation on a level, with its GPs.
inline double estimate_evaluation_seconds(const Target& target, Index level) {
  const double seconds = target.level(level).assumed_run_seconds;  // Zero for a plain density.
  return (seconds > 0 ? seconds : estimate_seconds(Operation::model_call, 1)) +
         target.gp_factor_seconds;
}

}  // namespace artesian::detail
