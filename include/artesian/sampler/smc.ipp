#pragma once

#include <algorithm>

#include <artesian/sampler/smc.hpp>
#include <artesian/sampler/smc/smc_run.hpp>

namespace artesian {

Smc::Smc(const SmcOptions& options) : options_{options} {
  const Index particles = options.particles.value_or(40);
  detail::check_option(particles >= 40 && particles <= 100'000, "particles", particles,
                       "from 40 to 100000");
  detail::check_option(options.ess_fraction >= 0.1 && options.ess_fraction <= 0.99, "ess_fraction",
                       options.ess_fraction, "from 0.1 to 0.99");
  options.stop.check();
  if (options.evidence) options.evidence->check();
}

AnySamplerRun Smc::start(const Target& target, std::uint64_t seed,
                         const detail::EarlierDraws* earlier) const {
  const Index default_particle_count = earlier == nullptr ? 128 : 64;
  constexpr Index particles_per_coordinate = 8;
  constexpr Index multiple = detail::PopulationStoppingRule::reported_chain_count;
  detail::require_untempered(target, "Smc");
  const Index dimension = target.prior.dimension();
  detail::require_max_dimension(target, max_dimension, "Smc");
  SmcOptions options = options_;
  const Index count = options.particles.value_or(
      std::max(default_particle_count, particles_per_coordinate * dimension));
  options.particles = (count + multiple - 1) / multiple * multiple;
  return detail::SmcRun{target, options, seed, earlier};
}

}  // namespace artesian
