#pragma once

#include <algorithm>
#include <any>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <artesian/numerics/statistics/resampling.hpp>
#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/serialization/state_archive.hpp>

namespace artesian {

/// Why sampling ended.
enum class Ending {
  converged,  ///< The chains met their targets.
  complete,   ///< A sampler with a fixed amount of work completed it.
  budget,     ///< The evaluation budget was exhausted first.
  stopped,    ///< The observer stopped the run.
};

/// One draw of a sampler.
struct Draw {
  Vector point = {};          ///< In the sampler's coordinates.
  double log_likelihood = 0;  ///< At `point`.
  double weight = 1;          ///< Relative to the other draws.
  Vector outputs = {};        ///< Of the model; empty if they were not kept.

  /// Saves or restores all fields.
  void serialize(StateArchive& archive) {
    archive("point", point);
    archive("log_likelihood", log_likelihood);
    archive("weight", weight);
    archive("outputs", outputs);
  }
};

/// What a sampler returns.
struct Draws {
  std::vector<std::vector<Draw>> chains = {};  ///< Of equal length, without outputs.
  std::vector<Draw> draws_with_outputs = {};   ///< Fewer draws, with outputs, for forecasts.
  bool weighted = false;  ///< Independent draws with unequal weights, rather than Markov chains.
  Ending ending = Ending::stopped;  ///< Why sampling ended.
  /// The acceptance rate after warm-up; NaN without Markov chains.
  double acceptance = not_a_number;
  std::any details = {};                ///< The sampler's own report.
  std::vector<std::string> notes = {};  ///< Sentences for the summary.
  /// Set if the draws' outputs are estimates: a few true runs, on which a resume verifies the
  /// model.
  std::optional<std::vector<Draw>> reference_runs = {};
  /// If `draws_with_outputs` are few to save memory: more draws, with the outputs of only the rows
  /// that are not fitted.
  std::vector<Draw> forecast_draws = {};
};

/// Starts every note that is a warning.
inline constexpr std::string_view warning_prefix = "WARNING: ";

/// A note that says why a result should not be trusted.
template <class... Parts>
std::string warning(const Parts&... parts) {
  return detail::concat(warning_prefix, parts...);
}

/// The number of draws that retain their outputs: as many as fit in 512 MB, from 128 to 2048.
inline Index max_draws_with_outputs(Index output_count) {
  return std::clamp<Index>((Index{1} << 26) / std::max<Index>(output_count, 1), 128, 2048);
}

namespace detail {

/// The weight of each draw.
inline std::vector<double> get_weights(const std::vector<Draw>& draws) {
  std::vector<double> weights;
  weights.reserve(draws.size());
  for (const Draw& draw : draws) weights.push_back(draw.weight);
  return weights;
}

/// The `point` of each element.
template <class Element>
std::vector<Vector> get_points(const std::vector<Element>& elements) {
  std::vector<Vector> points;
  points.reserve(elements.size());
  for (const Element& element : elements)
    points.push_back(std::invoke(&std::remove_pointer_t<Element>::point, element));
  return points;
}

/// `count` equally weighted draws, by systematic resampling.
inline std::vector<const Draw*> resample_systematic(const std::vector<Draw>& draws, Index count) {
  std::vector<const Draw*> selected;
  for (const std::size_t index : resample_indices(get_weights(draws), count))
    selected.push_back(&draws[index]);
  return selected;
}

}  // namespace detail
}  // namespace artesian
