#pragma once

#include <concepts>
#include <cstdint>
#include <span>

#include <artesian/core/concepts/executor.hpp>

namespace artesian {

struct TrainingSet;

/// The sampler runs the model itself. The default.
struct NoSurrogate {};

/// Predicts all of a model's outputs at a point, given in the sampler's coordinates. It is called
/// from several threads at once.
template <class E>
concept Emulator =
    std::copyable<E> && requires(const E& emulator, std::span<const double> point,
                                 std::span<double> outputs) { emulator.predict(point, outputs); };

/// Trains emulators. The calibrator runs the design, validates, refines and checks, as `options()`
/// specifies.
template <class S>
concept TrainableSurrogate = requires(const S& surrogate, const TrainingSet& runs,
                                      std::uint64_t seed, const ExecutorRef& executor) {
  { surrogate.emulate(runs, seed, executor) } -> Emulator;
  surrogate.options().runs;
};

/// A surrogate that `train` returned, or that was loaded from a file.
template <class S>
concept ReadySurrogate = requires(const S& surrogate) { surrogate.make_evaluator(); };

/// The surrogate policy.
template <class S>
concept Surrogate = std::same_as<S, NoSurrogate> || TrainableSurrogate<S> || ReadySurrogate<S>;

}  // namespace artesian
