#pragma once

#include <artesian/analysis/posterior.hpp>
#include <artesian/calibration/sampler_start.hpp>
#include <artesian/sampler/smc.hpp>

namespace artesian::detail {

/// Starts `sampler` from the draws of `earlier`, for a calibration of `parameters` on
/// `observations`.
ARTESIAN_DECL SamplerStart make_update_start(const Smc& sampler, const Posterior& earlier,
                                             const Parameters& parameters,
                                             const Observations& observations);

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/calibration/update.ipp>
#endif
