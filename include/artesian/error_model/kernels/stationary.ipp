#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <artesian/error_model/kernels/stationary.hpp>

namespace artesian::detail {

StationaryParameters bind_stationary(const KernelOptions& options, const std::string& default_name,
                                     KernelBinding& binding) {
  const std::string name = binding.unique_name(options.name.empty() ? default_name : options.name);
  StationaryParameters result{.sd_index = binding.add_amplitude(name + ".sd", options.sd)};
  const Prior length = options.length.value_or(LogNormal{std::log(0.3), 1.5});
  Index length_index = options.per_input ? 0 : binding.add_scale(name + ".length", length);
  const std::vector<KernelBinding::Column> columns = binding.columns(options.inputs);
  for (const auto& column : columns) {
    if (options.per_input)
      length_index = binding.add_scale(name + ".length." + column.name, length);
    result.axes.push_back({column.index, length_index, column.scale});
  }
  if (result.axes.size() == 1) {
    binding.markov_components().push_back(
        {result.axes[0].input_index, result.axes[0].scale, result.sd_index, length_index});
    if (!options.length) binding.mark_default_length(length_index, columns.front());
  }
  return result;
}

}  // namespace artesian::detail
