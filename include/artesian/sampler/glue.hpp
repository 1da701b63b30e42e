#pragma once

#include <cstdint>
#include <utility>

#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/sampler/glue/options.hpp>
#include <artesian/sampler/glue/report.hpp>

namespace artesian {

/// Generalised likelihood uncertainty estimation: runs the model on samples of the prior, keeps
/// the behavioural ones and weights them by their likelihood. Its details are a `GlueReport`.
class Glue {
 public:
  /// Uses the default options.
  Glue() = default;

  /// Throws if an option is out of range.
  explicit Glue(GlueOptions options) : options_{std::move(options)} { options_.check(); }

  /// Begins a run on `target`; see `Sampler`.
  ARTESIAN_DECL AnySamplerRun start(const Target& target, std::uint64_t seed) const;

 private:
  GlueOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/glue.ipp>
#endif
