#pragma once

#include <cmath>
#include <numbers>
#include <string>

#include <artesian/error_model/kernels/periodic.hpp>

namespace artesian {

Covariance Periodic::bind(KernelBinding& binding) const {
  if (!options_.period) detail::fail("a periodic kernel needs .period, such as Fixed{365.25}");
  const std::string name = binding.unique_name(options_.name);
  const Index sd_index = binding.add_amplitude(name + ".sd", options_.sd);
  const Index length_index = binding.add_scale(name + ".length", options_.length);
  const Index period_index = binding.add_scale(name + ".period", *options_.period);
  return [sd_index, length_index, period_index, columns = binding.columns(options_.inputs)](
             const Vector& values, const Panel& a, const Points& b, PanelView out) {
    const double frequency = std::numbers::pi / values[period_index];
    out.setZero();
    for (const auto& column : columns) {
      // The sine of a difference, from the sines and cosines of its terms.
      const PanelColumn sine = (frequency * a.col(column.index)).sin();
      const PanelColumn cosine = (frequency * a.col(column.index)).cos();
      for (Index j = 0; j < b.cols(); ++j) {
        const double angle = frequency * b(column.index, j);
        out.col(j) += (sine * std::cos(angle) - cosine * std::sin(angle)).square();
      }
    }
    const double rate = -2 / (values[length_index] * values[length_index]);
    // The lower bound avoids subnormal numbers, which are slow.
    out = values[sd_index] * values[sd_index] * (rate * out).max(-52).exp();
  };
}

}  // namespace artesian
