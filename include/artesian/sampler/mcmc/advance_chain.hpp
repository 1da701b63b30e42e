#pragma once

#include <algorithm>

#include <artesian/sampler/mcmc/adaptation.hpp>
#include <artesian/sampler/mcmc/transition_kernel.hpp>

namespace artesian::detail {

/// One round of `chain`: takes `round_length` steps, and records them in its history. Chain 0 first
/// yields the pending request of the trainer.
inline SamplerTask advance_chain(Chain& chain, TransitionKernel& kernel, Adaptation& adaptation,
                                 double inverse_temperature, Index round_length) {
  if (chain.index == 0) co_yield adaptation.trainer().get_pending_request();
  for (Index remaining = round_length; remaining > 0;) {
    const Index step_count = std::min(remaining, chain.history.count_steps_to_next());
    co_yield kernel.transition(chain, inverse_temperature, step_count, chain.accepted_count);
    chain.history.record(step_count, chain.state.evaluation);
    remaining -= step_count;
  }
}

}  // namespace artesian::detail
