#pragma once

#include <memory>
#include <utility>

#include <artesian/sampler/mcmc/chain_driver.hpp>
#include <artesian/sampler/mlda.hpp>
#include <artesian/sampler/multilevel/multilevel_kernel.hpp>

namespace artesian {

Mlda::Mlda(MldaOptions options)
    : options_{.chain_count = options.chains,
               .stop = options.stop,
               .jumps = options.jumps,
               .warm_start = options.warm_start,
               .moves = options.moves,
               .is_multilevel = true,
               .level_error = options.level_error,
               .subchain_lengths = std::move(options.subchains),
               .randomise = options.randomise,
               .quantity = std::move(options.quantity)} {
  options_.check();
}

AnySamplerRun Mlda::start(const Target& target, std::uint64_t seed) const {
  if (target.finest() == 0) detail::fail("Mlda needs at least two levels; for one, use DreamZs");
  detail::require_max_dimension(target, detail::max_mcmc_dimension, "Mlda");
  auto adaptation = std::make_unique<detail::Adaptation>(target, options_, seed);
  auto kernel = std::make_unique<detail::MultilevelKernel>(*adaptation, options_);
  return detail::ChainDriver{options_, seed, std::move(adaptation), std::move(kernel)};
}

}  // namespace artesian
