#pragma once

#include <cstdint>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/surrogate/emulator_base.hpp>
#include <artesian/surrogate/gp/options.hpp>
#include <artesian/surrogate/training_set.hpp>

namespace artesian {

/// A reduced-basis Gaussian process emulator: outputs = mean + basis × coefficients(point).
///
/// The coefficients are the standardized inputs, which carry a linear trend, and then the principal
/// components of each cluster of outputs.
///
/// It inherits `predict`, for one point or a matrix with a point in each row, and `input_count`,
/// `output_count`, `save`, `load`, `write` and `read`.
class GpEmulator : public detail::EmulatorBase<GpEmulator> {
 public:
  /// Fits an emulator to `runs`, on the workers of `executor`.
  ARTESIAN_DECL static GpEmulator train(const TrainingSet& runs, const GpOptions& options,
                                        std::uint64_t seed, const ExecutorRef& executor);

  /// The number of clusters of outputs, each with its own kernel.
  ARTESIAN_DECL Index cluster_count() const;

  /// The number of coefficients.
  ARTESIAN_DECL Index basis_size() const;

 private:
  friend EmulatorBase;
  using EmulatorBase::EmulatorBase;

  static constexpr BinaryFormat format{.name = "GP emulator", .version = 1};

  ARTESIAN_DECL static GpEmulator read_model(BinaryReader& reader);
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/surrogate/gp/emulator.ipp>
#endif
