#pragma once

#include <cstdint>
#include <functional>

#include <artesian/core/concepts/any_sampler_run.hpp>

namespace artesian::detail {

/// The `start` function of any sampler.
using SamplerStart = std::function<AnySamplerRun(const Target& target, std::uint64_t seed)>;

/// The result holds a copy of `sampler`.
template <Sampler S>
SamplerStart erase_sampler(const S& sampler) {
  return [sampler](const Target& target, std::uint64_t seed) -> AnySamplerRun {
    return sampler.start(target, seed);
  };
}

}  // namespace artesian::detail
