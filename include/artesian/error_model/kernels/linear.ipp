#pragma once

#include <artesian/error_model/kernels/linear.hpp>

namespace artesian {

Covariance Linear::bind(KernelBinding& binding) const {
  const Index sd_index =
      binding.add_amplitude(binding.unique_name(options_.name) + ".sd", options_.sd);
  return [sd_index, columns = binding.columns(options_.inputs)](
             const Vector& values, const Panel& a, const Points& b, PanelView out) {
    const double variance = values[sd_index] * values[sd_index];
    Panel slopes(panel_rows, std::ssize(columns));
    for (Index k = 0; const auto& column : columns)
      slopes.col(k++) =
          (a.col(column.index) - column.mean) * (variance / (column.scale * column.scale));
    for (Index j = 0; j < b.cols(); ++j) {
      PanelColumn sum = PanelColumn::Constant(variance);
      for (Index k = 0; const auto& column : columns)
        sum += slopes.col(k++) * (b(column.index, j) - column.mean);
      out.col(j) = sum;
    }
  };
}

}  // namespace artesian
