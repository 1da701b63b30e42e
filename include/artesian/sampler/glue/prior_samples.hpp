#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <artesian/core/parameters.hpp>
#include <artesian/numerics/statistics/design.hpp>
#include <artesian/sampler/glue/options.hpp>

namespace artesian::detail {

/// A random permutation of 0, ..., count - 1 in constant memory.
class KeyedPermutation {
 public:
  KeyedPermutation(Index count, Random random)
      : count_{static_cast<std::uint64_t>(count)},
        mask_{std::bit_ceil(count_) - 1},
        shift_{std::popcount(mask_) / 2 + 1} {
    for (std::uint64_t& key : keys_) key = random();
  }

  /// Each step permutes the integers up to `mask_`. Cycle walking brings the result below `count_`.
  Index operator()(Index index) const {
    auto x = static_cast<std::uint64_t>(index);
    do {
      for (const std::uint64_t key : keys_) {
        x = (x * (key | 1U) + (key >> 24U)) & mask_;
        x ^= x >> shift_;
      }
    } while (x >= count_);
    return static_cast<Index>(x);
  }

 private:
  std::uint64_t count_;
  std::uint64_t mask_;
  int shift_;
  std::array<std::uint64_t, 5> keys_{};
};

/// GLUE's samples. Each is computed from its index, so none is stored.
class PriorSamples {
 public:
  PriorSamples(Parameters prior, const GlueOptions& options, std::uint64_t seed)
      : prior_{std::move(prior)}, count_{options.samples}, seed_{seed} {
    if (options.design == GlueDesign::sobol) sobol_.emplace(prior_.dimension(), seed);
    if (options.design != GlueDesign::latin_hypercube) return;
    for (Index axis = 0; axis < prior_.dimension(); ++axis) {
      strata_.emplace_back(count_, Random{seed, "glue strata", axis});
    }
  }

  const Parameters& prior() const { return prior_; }

  /// Always inside the prior.
  Vector get_point(Index sample_index) const {
    Vector unit(prior_.dimension());
    if (sobol_) {
      sobol_->point(sample_index, as_span(unit));
      Vector point = prior_.from_unit(unit);
      if (prior_.log_prior(point) > -infinity) return point;  // A quantile can round onto a bound.
    }
    Random random{seed_, "glue", sample_index};
    if (strata_.empty()) return prior_.draw(random);
    for (Index axis = 0; axis < std::ssize(strata_); ++axis) {
      unit[axis] = (static_cast<double>(at(strata_, axis)(sample_index)) + random.uniform()) /
                   static_cast<double>(count_);
    }
    Vector point = prior_.from_unit(unit);
    if (prior_.log_prior(point) == -infinity) return prior_.draw(random);
    return point;
  }

 private:
  Parameters prior_;
  Index count_;
  std::uint64_t seed_;
  std::optional<Sobol> sobol_;
  std::vector<KeyedPermutation> strata_;
};

}  // namespace artesian::detail
