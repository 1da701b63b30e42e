#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include <artesian/core/concepts/model.hpp>
#include <artesian/model/levels.hpp>

namespace artesian::detail {

/// One worker's instance of a model. Exactly one member is set.
struct ModelInstance {
  /// For a `FillingModel`. Returns false if the model does.
  std::function<bool(std::span<const double> theta, std::span<double> outputs)> fill = {};
  /// For a `ReturningModel`. Resizes `outputs`.
  std::function<void(std::span<const double> theta, Vector& outputs)> compute = {};
};

/// Refers to any model, for code that need not be a template. The model must outlive it.
struct ModelRef {
  ModelTraits traits = {};
  LevelOptions options = {};
  bool is_factory = false;  ///< Whether each worker has a separate model object.
  std::function<ModelInstance(Index worker)> make_instance = {};  ///< Empty for an `Ensemble`.
};

/// `model` is a raw or shared pointer.
template <class Pointer>
  requires CallableModel<typename std::pointer_traits<Pointer>::element_type>
ModelInstance make_model_instance(const Pointer& model) {
  if constexpr (FillingModel<typename std::pointer_traits<Pointer>::element_type>) {
    return {.fill = [model](std::span<const double> theta, std::span<double> outputs) {
      if constexpr (std::is_void_v<decltype((*model)(theta, outputs))>) {
        (*model)(theta, outputs);
        return true;
      } else {
        return (*model)(theta, outputs);
      }
    }};
  } else {
    return {.compute = [model](std::span<const double> theta, Vector& outputs) {
      auto&& result = (*model)(theta);
      outputs.resize(std::ranges::ssize(result));
      std::copy(std::ranges::begin(result), std::ranges::end(result), outputs.data());
    }};
  }
}

template <Model M>
ModelRef make_model_ref(M& model, const LevelOptions& options = {}) {
  return {
      get_traits(model), options, ModelFactory<M>, [&model]([[maybe_unused]] Index worker) {
        if constexpr (ModelFactory<M>) {
          using Instance = decltype(model.make(worker));
          // Not make_shared, which would need a movable model.
          return make_model_instance(std::shared_ptr<Instance>{new Instance(model.make(worker))});
        } else {
          return make_model_instance(&model);
        }
      }};
}

/// One for each level, the cheapest first. An `Ensemble` counts as one level that cannot run.
template <class M>
std::vector<ModelRef> make_level_refs(M& simulator) {
  std::vector<ModelRef> levels;
  if constexpr (Simulator<M>) {
    for_each_level(simulator, [&](auto& model, const LevelOptions& options) {
      levels.push_back(make_model_ref(model, options));
    });
  } else if constexpr (std::same_as<M, std::vector<ModelRef>>) {
    levels = simulator;
  } else {
    levels.emplace_back();
  }
  return levels;
}

}  // namespace artesian::detail
