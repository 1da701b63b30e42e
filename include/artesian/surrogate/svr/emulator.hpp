#pragma once

#include <cstdint>
#include <vector>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/surrogate/emulator_base.hpp>
#include <artesian/surrogate/svr/options.hpp>
#include <artesian/surrogate/training_set.hpp>

namespace artesian {

/// The emulator of Xu et al. (2017): for each output, a random forest selects the inputs of an
/// ε-SVR with the RBF kernel.
///
/// It inherits `predict`, for one point or a matrix with a point in each row, and `input_count`,
/// `output_count`, `save`, `load`, `write` and `read`.
class SvrEmulator : public detail::EmulatorBase<SvrEmulator> {
 public:
  /// Fits an emulator to `runs`, on the workers of `executor`.
  ARTESIAN_DECL static SvrEmulator train(const TrainingSet& runs, const SvrOptions& options,
                                         std::uint64_t seed, const ExecutorRef& executor);

  /// Outputs x inputs: fractions of the out-of-bag permutation importance. A row sums to 1, or to 0
  /// if no input has a positive importance.
  ARTESIAN_DECL const Matrix& importance() const;

  /// The selected inputs, ε and γ of each output.
  ARTESIAN_DECL const std::vector<SvrSettings>& settings() const;

 private:
  friend EmulatorBase;
  using EmulatorBase::EmulatorBase;

  static constexpr BinaryFormat format{.name = "SVR emulator", .version = 1};

  ARTESIAN_DECL static SvrEmulator read_model(BinaryReader& reader);
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/surrogate/svr/emulator.ipp>
#endif
