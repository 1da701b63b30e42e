#pragma once

#include <cstdint>

#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/sampler/ensemble/options.hpp>

namespace artesian {

/// An iterative ensemble smoother: an approximate posterior of any number of parameters from a few
/// hundred runs. It needs a Gaussian likelihood. The posterior's details are a `SmootherReport`.
class EnsembleSmoother {
 public:
  /// Uses the default options.
  EnsembleSmoother() = default;

  /// Throws if `runs` is out of range, or `members` is below 10 or above half of `runs`.
  ARTESIAN_DECL explicit EnsembleSmoother(const SmootherOptions& options);

  /// Begins a run on `target`; see `Sampler`.
  ARTESIAN_DECL AnySamplerRun start(const Target& target, std::uint64_t seed) const;

 private:
  SmootherOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/ensemble_smoother.ipp>
#endif
