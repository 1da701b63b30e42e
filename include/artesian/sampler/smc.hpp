#pragma once

#include <cstdint>

#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/sampler/smc/options.hpp>

namespace artesian {

/// Sequential Monte Carlo with adaptive tempering. It estimates the evidence, scales to hundreds of
/// workers, and finds a region within limits of acceptability that prior draws miss.
class Smc {
 public:
  static constexpr Index max_dimension = 250;  ///< Of the parameters and hyperparameters.

  /// Uses the default options.
  Smc() = default;

  /// Throws unless `particles` is from 40 to 100,000 and `ess_fraction` from 0.1 to 0.99.
  ARTESIAN_DECL explicit Smc(const SmcOptions& options);

  /// Begins a run on `target`; see `Sampler`. With `earlier` draws, which
  /// `BayesianCalibrator::update` passes, tempering starts from a density fitted to them.
  ARTESIAN_DECL AnySamplerRun start(const Target& target, std::uint64_t seed,
                                    const detail::EarlierDraws* earlier = nullptr) const;

 private:
  SmcOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/smc.ipp>
#endif
