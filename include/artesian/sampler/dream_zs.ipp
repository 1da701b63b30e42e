#pragma once

#include <memory>
#include <utility>

#include <artesian/sampler/dream_zs.hpp>
#include <artesian/sampler/mcmc/chain_driver.hpp>
#include <artesian/sampler/mcmc/screening_kernel.hpp>

namespace artesian {

DreamZs::DreamZs(const DreamOptions& options)
    : options_{.chain_count = options.chains,
               .stop = options.stop,
               .jumps = options.jumps,
               .warm_start = options.warm_start,
               .moves = options.moves,
               .screening = options.screening} {
  options_.check();
}

AnySamplerRun DreamZs::start(const Target& target, std::uint64_t seed) const {
  detail::require_max_dimension(target, detail::max_mcmc_dimension, "DreamZs");
  auto adaptation = std::make_unique<detail::Adaptation>(target, options_, seed);
  auto kernel = detail::make_single_level_kernel(*adaptation);
  return detail::ChainDriver{options_, seed, std::move(adaptation), std::move(kernel)};
}

}  // namespace artesian
