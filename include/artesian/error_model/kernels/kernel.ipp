#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/error_model/input_points.hpp>
#include <artesian/error_model/kernels/kernel.hpp>
#include <artesian/support/text.hpp>

namespace artesian {

KernelBinding::KernelBinding(Binding& binding, GpTerm& term, Inputs default_inputs)
    : binding_{&binding},
      term_{&term},
      default_inputs_{std::move(default_inputs)},
      amplitude_scale_{binding.spread(term.group)} {
  // The mean function expects these to be the leading inputs of a point.
  for (const Input& input : default_inputs_) add_column(input);
}

std::vector<KernelBinding::Column> KernelBinding::columns(const Inputs& inputs) {
  if (inputs.empty() && default_inputs_.empty()) {
    detail::fail("a GP kernel has no inputs; set .inputs on the kernel or on its GpError");
  }
  std::vector<Column> result;
  for (const Input& input : inputs.empty() ? default_inputs_ : inputs)
    result.push_back(add_column(input));
  return result;
}

std::string KernelBinding::unique_name(const std::string& name) {
  kernel_names_.push_back(name);
  const auto use_count = std::count(kernel_names_.begin(), kernel_names_.end(), name);
  return use_count == 1 ? name : name + "_" + std::to_string(use_count);
}

Index KernelBinding::add_hyperparameter(const std::string& name, Prior prior) {
  return binding_->add_hyperparameter(term_->group, name, std::move(prior));
}

Index KernelBinding::add_scale(const std::string& name, Prior prior) {
  return binding_->add_scale(term_->group, name, std::move(prior));
}

Index KernelBinding::add_amplitude(const std::string& name, const std::optional<Prior>& prior) {
  const bool is_redundant = std::exchange(is_amplitude_redundant_, false);
  if (prior) return add_scale(name, *prior);
  return add_scale(name, is_redundant ? Prior{Fixed{1}} : Prior{Exponential{amplitude_scale_}});
}

void KernelBinding::mark_default_length(Index index, const Column& column) {
  const std::string& input = detail::at(term_->inputs, column.index);
  if (input == simulated) return;
  binding_->get_serial_error(term_->group).add_length(input, index, column.scale);
}

KernelBinding::Column KernelBinding::add_column(const Input& input) {
  const Observations& table = binding_->observations();
  const Vector values = detail::gather_input(table, input.name, table.fitted_rows(term_->group));
  const double range = values.maxCoeff() - values.minCoeff();
  const double scale = input.scale.value_or(range > 0 ? range : 1);
  const std::string name = input.name == simulated ? "simulated" : input.name;
  detail::check_positive("the scale of input '" + name + "'", scale);
  if (!detail::find_name(term_->inputs, input.name)) term_->inputs.push_back(input.name);
  return {detail::find_name(term_->inputs, input.name).value_or(0), scale, name,
          detail::compute_mean(values)};
}

}  // namespace artesian
