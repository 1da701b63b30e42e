#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <artesian/core/concepts/model.hpp>

namespace artesian {

/// The cost and the rows of one `Level`.
struct LevelOptions {
  /// The approximate seconds for a run. Declare it for all levels or for none; if for none, each
  /// level is assumed to cost an eighth of the next.
  std::optional<double> cost = {};
  /// For a coarse level that fills only some rows of the observations: those rows, in its order.
  std::vector<Index> rows = {};
};

/// A model with its cost and its rows.
template <Model M>
struct Level {
  M model;                    ///< The model of this level.
  LevelOptions options = {};  ///< Its cost and its rows.
};

/// Deduces `Level{model}`.
template <Model M>
Level(M) -> Level<M>;

/// Deduces `Level{model, options}`.
template <Model M>
Level(M, LevelOptions) -> Level<M>;

namespace detail {

template <class M>
struct LevelOf {
  using Type = Level<M>;
};

template <class M>
struct LevelOf<Level<M>> {
  using Type = Level<M>;
};

}  // namespace detail

/// Models of the same parameters, from the cheapest to the finest: `Levels{coarse, medium, fine}`.
/// Each is a model or a `Level`. Results are always those of the last.
template <Model... Models>
class Levels {
 public:
  /// Takes a model or a `Level` for each level, the cheapest first.
  template <class... Arguments>
    requires(sizeof...(Arguments) == sizeof...(Models) && (!std::same_as<Arguments, Levels> && ...))
  explicit Levels(Arguments... arguments) : levels_{Level<Models>{std::move(arguments)}...} {}

  /// Calls `visit(model, options)` for each level.
  template <class Visitor>
  void for_each(Visitor visit) {
    std::apply([&](auto&... level) { (visit(level.model, level.options), ...); }, levels_);
  }

 private:
  std::tuple<Level<Models>...> levels_;
};

/// Deduces the model type of each argument, which is a model or a `Level`.
template <class... Arguments>
Levels(Arguments...) -> Levels<decltype(detail::LevelOf<Arguments>::Type::model)...>;

namespace detail {

template <class M>
inline constexpr bool is_levels = false;
template <class... Models>
inline constexpr bool is_levels<Levels<Models...>> = true;

}  // namespace detail

/// A model, or a hierarchy of them.
template <class M>
concept Simulator = detail::is_levels<M> || Model<M>;

namespace detail {

template <Simulator M, class Visitor>
void for_each_level(M& simulator, Visitor visit) {
  if constexpr (is_levels<M>) {
    simulator.for_each(visit);
  } else {
    visit(simulator, LevelOptions{});
  }
}

/// Whether several workers may use a simulator at once, as far as its type shows.
template <class M>
inline constexpr bool is_shareable = !CallableModel<M> || CallableModel<const M>;
template <class M>
inline constexpr bool is_shareable<std::reference_wrapper<M>> = is_shareable<M>;
template <class M>
inline constexpr bool is_shareable<Stochastic<M>> = is_shareable<M>;

template <class... Models>
inline constexpr bool is_shareable<Levels<Models...>> =
    std::conjunction_v<std::bool_constant<is_shareable<Models>>...>;

}  // namespace detail
}  // namespace artesian
