#pragma once

#include <concepts>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>

namespace artesian {

/// `model(theta, simulated)` sets every output. It may return false to signal that the run failed.
template <class M>
concept FillingModel =
    requires(M& model, std::span<const double> theta, std::span<double> outputs) {
      model(theta, outputs);
      requires std::is_void_v<decltype(model(theta, outputs))> ||
                   std::same_as<decltype(model(theta, outputs)), bool>;
    };

/// `model(theta)` returns the outputs, as a `std::vector<double>` or another range.
template <class M>
concept ReturningModel = requires(M& model, std::span<const double> theta) {
  { model(theta) } -> std::ranges::sized_range;
};

/// A model that is called directly, in either form.
template <class M>
concept CallableModel = FillingModel<M> || ReturningModel<M>;

/// Gives each worker a separate model, from `factory()` or `factory(worker)`, for models that
/// must not be called concurrently. The factory is called on the calling thread, or in the worker's
/// own process if it has one.
template <class Factory>
struct PerWorker {
  Factory factory;  ///< Returns a new model.

  /// Creates the model of `worker`.
  auto make(Index worker) {
    if constexpr (std::invocable<Factory&, Index>) {
      return factory(worker);
    } else {
      return factory();
    }
  }
};

/// Deduces `PerWorker{factory}`.
template <class Factory>
PerWorker(Factory) -> PerWorker<Factory>;

/// A placeholder for a model that the host runs itself, between `ask` and `tell`.
struct HostModel {
  /// Always throws `Error`.
  void operator()(std::span<const double> /*theta*/, std::span<double> /*simulated*/) const {
    detail::fail("a HostModel cannot be run; drive the calibration with start, ask and tell");
  }
};

/// Declares that a model's outputs are random on purpose: `Stochastic{model}`. Its runs are then
/// not repeated for comparison. Any model with a true member `stochastic` is treated the same.
template <class M>
struct Stochastic : M {
  bool stochastic = true;  ///< If false, the model counts as deterministic.
};

/// Deduces `Stochastic{model}` and `Stochastic{model, flag}`.
template <class M, class... Flag>
Stochastic(M, Flag...) -> Stochastic<M>;

/// Creates a separate model for each worker, by `make(worker)`; for example `PerWorker`.
template <class M>
concept ModelFactory = requires(M& model, Index worker) {
  { model.make(worker) } -> CallableModel;
};

/// The forward model policy. A model gets one value for each parameter, in their order, and gives
/// one output for each row of the observations. A run fails by throwing or by giving NaN.
template <class M>
concept Model = CallableModel<M> || ModelFactory<M>;

namespace detail {

/// What a model declares through its optional members. Without names it is matched by index.
struct ModelTraits {
  std::vector<std::string> parameter_names = {};
  std::vector<std::string> output_names = {};
  bool stochastic = false;
  /// If not empty, each named parameter must move an output. This is the error's advice.
  std::string no_response_advice = {};
};

template <class M>
ModelTraits get_traits(const Stochastic<M>& model);

template <class M>
ModelTraits get_traits(const M& model) {
  if constexpr (requires {
                  typename M::type;
                  model.get();
                }) {
    return get_traits(model.get());  // From std::ref.
  } else {
    ModelTraits traits;
    if constexpr (requires { model.parameter_names(); })
      traits.parameter_names = model.parameter_names();
    if constexpr (requires { model.output_names(); }) traits.output_names = model.output_names();
    if constexpr (requires { model.stochastic; }) traits.stochastic = model.stochastic;
    if constexpr (requires { model.no_response_advice(); })
      traits.no_response_advice = model.no_response_advice();
    return traits;
  }
}

template <class M>
ModelTraits get_traits(const Stochastic<M>& model) {
  ModelTraits traits = get_traits(static_cast<const M&>(model));
  traits.stochastic = model.stochastic;
  return traits;
}

}  // namespace detail
}  // namespace artesian
