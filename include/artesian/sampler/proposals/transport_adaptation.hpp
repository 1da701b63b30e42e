#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include <artesian/core/parameters.hpp>
#include <artesian/numerics/regression/triangular_map_fit.hpp>

namespace artesian::detail {

/// Keeps a transport map of the posterior in the priors' standard normal space up to date.
class TransportAdaptation {
 public:
  /// Empty unless the last fit was nonlinear.
  const TriangularMap& map() const { return map_; }

  /// Refits to `points`, which come from `chain_count` chains in turn, if the assumed `seconds` of
  /// all steps so far have grown enough since the last fit, or are not given.
  void adapt(const std::deque<Vector>& points, Index chain_count, const Parameters& prior,
             std::optional<double> seconds) {
    constexpr Index max_block_count = 8;
    const double time_fraction = map_.is_empty() ? 0.15 : 0.5;  // Less while the fits find nothing.
    if (seconds &&
        time_fraction * (*seconds - seconds_at_fit_) <
            TriangularMapFit::estimate_fit_seconds(std::ssize(points), prior.dimension()))
      return;
    seconds_at_fit_ = seconds.value_or(0);
    const Index length = std::ssize(points) / chain_count;
    Matrix samples(length * chain_count, prior.dimension());  // Chain after chain.
    for (Index i = 0; i < samples.rows(); ++i)
      set_row(samples, i % chain_count * length + i / chain_count,
              prior.to_standard_normal(at(points, i)));
    const TriangularMapFit fit{std::move(samples), std::min(chain_count, max_block_count)};
    map_ = fit.map().is_nonlinear() ? fit.map() : TriangularMap{};
  }

  void serialize(StateArchive& archive) {
    archive("map", map_);
    archive("seconds_at_fit", seconds_at_fit_);
  }

 private:
  TriangularMap map_;
  double seconds_at_fit_ = 0;
};

}  // namespace artesian::detail
