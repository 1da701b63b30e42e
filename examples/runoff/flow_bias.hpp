#pragma once

#include <algorithm>
#include <cmath>

#include <artesian/error_model/kernels/kernel.hpp>

namespace runoff {

/// A bias that is linear in the fourth root of the simulated flow, which is close to its Box-Cox
/// transform. One that is linear in the flow itself extrapolates badly to floods.
struct FlowBias {
  static artesian::Covariance bind(artesian::KernelBinding& binding) {
    namespace art = artesian;
    const art::Index sd_index = binding.add_amplitude("bias.sd", {});
    const auto flow = binding.columns({art::simulated}).front();
    return [sd_index, flow](const art::Vector& values, const art::Panel& a, const art::Points& b,
                            art::PanelView out) {
      const art::PanelColumn first = 4 * ((a.col(flow.index).max(0) / flow.mean).sqrt().sqrt() - 1);
      for (art::Index j = 0; j < b.cols(); ++j) {
        const double second =
            4 * (std::sqrt(std::sqrt(std::max(b(flow.index, j), 0.0) / flow.mean)) - 1);
        out.col(j) = values[sd_index] * values[sd_index] * (1 + first * second);
      }
    };
  }
};

}  // namespace runoff
