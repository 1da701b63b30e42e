#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <artesian/error_model/gp_error.hpp>

namespace artesian::detail {

/// Whether all components have the same input, and that is a covariate.
inline bool share_one_covariate(std::span<const MarkovComponent> components, const GpTerm& term) {
  return std::all_of(components.begin(), components.end(), [&](const MarkovComponent& component) {
    return component.input_index == components.front().input_index &&
           at(term.inputs, component.input_index) != simulated;
  });
}

/// Adds the mean's coefficients, and sets `term.mean` to a function of the leading inputs.
inline void bind_prior_mean(const GpErrorOptions& options, std::size_t input_count,
                            Binding& binding, GpTerm& term) {
  std::size_t end = 0;
  for (const auto& [name, prior] : options.mean_coefficients) {
    end = to_size(binding.add_hyperparameter(term.group, "mean." + name, prior) + 1);
  }
  term.mean = [mean = options.mean, input_count, end, count = options.mean_coefficients.size()](
                  const Vector& values, std::span<const double> point) {
    return mean(point.first(input_count), as_span(values).first(end).last(count));
  };
}

inline GpTerm bind_gp_term(const KernelSum& kernel, const GpErrorOptions& options, Binding& binding,
                           Index group) {
  GpTerm term{.group = group, .solver = options.solver};
  KernelBinding kernel_binding{binding, term, options.inputs};
  const std::size_t mean_input_count = term.inputs.size();
  std::vector<MarkovComponent> components;
  for (const auto& [bind, is_matern] : kernel.summands) {
    kernel_binding.markov_components().clear();
    const Covariance covariance = bind(kernel_binding);
    (is_matern ? term.markov_summands : term.other_summands).push_back(covariance);
    if (is_matern && !kernel_binding.markov_components().empty())
      components.push_back(kernel_binding.markov_components().back());
    term.covariance = term.covariance
                          ? combine_covariances(Combination::sum, term.covariance, covariance)
                          : covariance;
  }
  if (kernel.make_filter != nullptr && options.solver != Solver::dense &&
      components.size() == term.markov_summands.size() && share_one_covariate(components, term))
    term.markov = kernel.make_filter(std::move(components));
  binding.get_serial_error(group).always_limits_noise = options.always_limit_nugget;
  if (options.mean) bind_prior_mean(options, mean_input_count, binding, term);
  return term;
}

std::vector<GpTerm> bind_gp_terms(const KernelSum& kernel, const GpErrorOptions& options,
                                  Binding& binding) {
  if (options.group)
    return {bind_gp_term(kernel, options, binding, binding.fitted_group(*options.group))};
  std::vector<GpTerm> terms;
  for (const Index group : binding.fitted_groups())
    terms.push_back(bind_gp_term(kernel, options, binding, group));
  return terms;
}

}  // namespace artesian::detail
