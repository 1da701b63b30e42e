#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iomanip>
#include <memory>
#include <optional>
#include <string>

#include <artesian/calibration/ensembles.hpp>
#include <artesian/core/concepts/surrogate.hpp>
#include <artesian/core/concepts/surrogate_evaluator.hpp>
#include <artesian/surrogate/options.hpp>
#include <artesian/surrogate/surrogates.hpp>
#include <artesian/surrogate/trained.hpp>

namespace artesian::detail {

struct TrainingRequest {
  const Parameters& parameters;
  const TrainingSplit& split;
  std::uint64_t seed;
  const ExecutorRef& executor;
  /// If not empty, an emulator that can be saved is trained only once, and loaded from this file.
  std::filesystem::path cache_path;
};

/// Any surrogate policy other than `NoSurrogate`.
struct AnySurrogate {
  std::optional<std::string> description = {};

  // Only for a `TrainableSurrogate`.
  std::optional<SurrogateOptions> options = {};
  std::function<SurrogateEvaluator(const TrainingRequest&)> train = {};
  /// Set for `GpSurrogate`, which a design trains itself.
  std::optional<GpOptions> gp_options = {};

  // Only for a `ReadySurrogate`.
  std::function<void(const Parameters&, Index output_count)> check = {};
  std::function<SurrogateEvaluator()> make_evaluator = {};
};

template <TrainableSurrogate S>
SurrogateEvaluator train_or_load(const S& surrogate, const TrainingRequest& request) {
  const auto train = [&] {
    return train_surrogate(surrogate, request.parameters, request.split.runs,
                           request.split.held_out, request.seed, request.executor);
  };
  using Trained = decltype(train());
  if constexpr (requires(const Trained& trained, BinaryWriter& writer) {
                  trained.emulator().write(writer);
                }) {
    if (!request.cache_path.empty()) {
      if (!exists(request.cache_path)) train().save(request.cache_path);
      return Trained::load(request.cache_path).make_evaluator();
    }
  }
  return train().make_evaluator();
}

/// The result holds a copy of `surrogate`.
template <Surrogate S>
AnySurrogate erase_surrogate(const S& surrogate) {
  const auto copy = std::make_shared<const S>(surrogate);
  AnySurrogate erased;
  if constexpr (requires { surrogate.describe(); })
    erased.description = concat(std::setprecision(8), surrogate.describe());
  if constexpr (TrainableSurrogate<S>) erased.options = surrogate.options();
  if constexpr (std::same_as<S, GpSurrogate>) erased.gp_options = surrogate.emulator_options();
  if constexpr (ReadySurrogate<S>) {
    erased.check = [copy](const Parameters& parameters, Index output_count) {
      copy->check(parameters, output_count);
    };
    erased.make_evaluator = [copy] { return copy->make_evaluator(); };
  } else {
    erased.train = [copy](const TrainingRequest& request) { return train_or_load(*copy, request); };
  }
  return erased;
}

}  // namespace artesian::detail
