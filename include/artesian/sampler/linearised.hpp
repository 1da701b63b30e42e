#pragma once

#include <cstdint>

#include <artesian/core/concepts/any_sampler_run.hpp>
#include <artesian/sampler/optimization/mode.hpp>

namespace artesian {

/// The options of `Linearised`.
struct LinearisedOptions {
  Index starts = 4;   ///< The starting points of the mode search, from 1 to 1,000.
  Index draws = 200;  ///< Each costs a run, which gives it a log-likelihood and a forecast.
};

/// A fast approximation: the highest mode, and draws from its Laplace approximation. It is exact
/// only for a linear model. The posterior's details are the `Mode`.
class Linearised {
 public:
  static constexpr Index max_dimension = 3000;  ///< Of the parameters and hyperparameters.

  /// Uses the default options.
  Linearised() = default;

  /// Throws if `starts` is out of range, or `draws` is not from 2 to 100,000.
  ARTESIAN_DECL explicit Linearised(const LinearisedOptions& options);

  /// Begins a run on `target`; see `Sampler`.
  ARTESIAN_DECL AnySamplerRun start(const Target& target, std::uint64_t seed) const;

 private:
  LinearisedOptions options_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/sampler/linearised.ipp>
#endif
