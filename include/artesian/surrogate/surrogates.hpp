#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

#include <artesian/surrogate/gp/emulator.hpp>
#include <artesian/surrogate/svr/emulator.hpp>
#include <artesian/surrogate/trained.hpp>
#include <artesian/surrogate/validation.hpp>

namespace artesian {

/// The surrogate policy for any emulator with a static `train(runs, options, seed, executor)`.
template <Emulator E, class EmulatorOptions>
class EmulatorSurrogate {
 public:
  /// What `artesian::train` returns for this policy.
  using Trained = TrainedSurrogate<E>;

  /// Uses the default options.
  EmulatorSurrogate() = default;

  /// Throws if one of `options`, or an option of a built-in emulator, is out of range.
  explicit EmulatorSurrogate(SurrogateOptions options, EmulatorOptions emulator_options = {})
      : options_{std::move(options)}, emulator_options_{std::move(emulator_options)} {
    options_.check();
    // Training checks these too, but only after the model runs of the design.
    if constexpr (std::same_as<EmulatorOptions, GpOptions>)
      detail::check_gp_options(emulator_options_);
    if constexpr (std::same_as<EmulatorOptions, SvrOptions>)
      detail::check_svr_options(emulator_options_);
  }

  /// The run budget, the design and the checks.
  const SurrogateOptions& options() const { return options_; }

  /// The options that the emulator's `train` receives.
  const EmulatorOptions& emulator_options() const { return emulator_options_; }

  /// The emulator's options as text, which a checkpoint's manifest stores.
  std::string describe() const { return emulator_options_.describe(); }

  /// Trains an emulator on `runs`; see `TrainableSurrogate`.
  E emulate(const TrainingSet& runs, std::uint64_t seed, const ExecutorRef& executor) const {
    return E::train(runs, emulator_options_, seed, executor);
  }

 private:
  SurrogateOptions options_;
  EmulatorOptions emulator_options_;
};

/// Gaussian processes on a reduced basis. The recommended surrogate.
using GpSurrogate = EmulatorSurrogate<GpEmulator, GpOptions>;

/// Random forests and support vector regression, as in Xu et al. (2017).
using SvrSurrogate = EmulatorSurrogate<SvrEmulator, SvrOptions>;

}  // namespace artesian
