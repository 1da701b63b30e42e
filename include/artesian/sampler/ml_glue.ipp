#pragma once

#include <artesian/sampler/glue/ml_glue_run.hpp>
#include <artesian/sampler/ml_glue.hpp>

namespace artesian {

AnySamplerRun MlGlue::start(const Target& target, std::uint64_t seed) const {
  detail::require_untempered(target, "MlGlue");
  return detail::MlGlueRun{target, glue_, screening_, seed};
}

}  // namespace artesian
