#pragma once

#include <cstdint>
#include <utility>

#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/sampler/glue/options.hpp>
#include <artesian/sampler/glue/report.hpp>

namespace artesian {

/// Multilevel GLUE: coarse levels screen the samples, so that few need the finest. It takes the
/// options of `Glue`, and draws the same samples. Its details are an `MlGlueReport`.
class MlGlue {
 public:
  static constexpr bool multilevel = true;  ///< Makes it a `MultilevelSampler`.

  /// Uses the default options.
  MlGlue() = default;

  /// Throws if an option is out of range.
  explicit MlGlue(GlueOptions glue, ScreeningOptions screening = {})
      : glue_{std::move(glue)}, screening_{std::move(screening)} {
    glue_.check();
    screening_.check();
  }

  /// Begins a run on `target`; see `Sampler`.
  ARTESIAN_DECL AnySamplerRun start(const Target& target, std::uint64_t seed) const;

 private:
  GlueOptions glue_;
  ScreeningOptions screening_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/ml_glue.ipp>
#endif
