#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/conditional_axis.hpp>
#include <artesian/core/parameters.hpp>

// The members of `Parameters` for conditional priors and constraints.

namespace artesian {

Index Parameters::add(const std::string& name, Conditional conditional) {
  const detail::FloatingPointGuard guard;
  constexpr Index count = detail::ConditionalAxis::draw_count;
  // One column of a Latin hypercube for each parameter.
  const auto make_probabilities = [](Index index) {
    std::vector<double> probabilities(count);
    for (double k = 0; double& probability : probabilities) probability = (k++ + 0.5) / count;
    Random{0, "conditional", index}.shuffle(std::span{probabilities});
    return probabilities;
  };
  detail::ConditionalAxis added{.axis = dimension(), .conditional = std::move(conditional)};
  const Prior marginal = [&] {
    try {
      if (!added.conditional.make_prior) detail::fail("a Conditional needs make_prior");
      Matrix parent_draws(std::ssize(added.conditional.parents), count);
      for (Index row = 0; const std::string& parent : added.conditional.parents) {
        const Index index = added.parent_indices.emplace_back(position(parent));
        const int link =
            prior(index).fixed() ? -1 : detail::at(axes_, get_axis(index)).conditional_index;
        for (Index k = 0; const double probability : make_probabilities(index)) {
          parent_draws(row, k) = link < 0 ? prior(index).quantile(probability)
                                          : detail::at(detail::at(conditionals_, link)->draws, k);
          ++k;
        }
        ++row;
      }
      return added.make_marginal(parent_draws, make_probabilities(size()));
    } catch (const Error& error) {
      detail::fail("the prior of '", name, "', given ",
                   detail::format_quoted_list(added.conditional.parents), ": ", error.what());
    }
  }();
  const Index index = add(name, marginal);
  nonuniform_axes_.pop_back();
  axes_.back().conditional_index = static_cast<int>(conditionals_.size());
  conditionals_.push_back(std::make_shared<const detail::ConditionalAxis>(std::move(added)));
  return index;
}

void Parameters::add_constraint(Constraint constraint) {
  if (constraint.name.empty() || !constraint.is_satisfied)
    detail::fail("constraint ", constraints_.size() + 1, " needs a name and is_satisfied");
  constraints_.push_back(
      {std::move(constraint.name),
       [count = detail::to_size(size()), test = std::move(constraint.is_satisfied)](
           std::span<const double> theta) { return test(theta.first(count)); }});
}

void Parameters::require_ascending(const std::vector<std::string>& names) {
  detail::check_option(names.size() >= 2, "the number of names to order", names.size(),
                       "at least 2");
  std::string description;
  std::vector<Index> indices;
  for (const std::string& name : names) {
    description += (description.empty() ? "" : " < ") + name;
    indices.push_back(position(name));
  }
  add_constraint({description, [indices](std::span<const double> theta) {
                    return std::ranges::adjacent_find(indices, [&](Index a, Index b) {
                             return detail::at(theta, a) >= detail::at(theta, b);
                           }) == indices.end();
                  }});
}

bool Parameters::is_hierarchical(Index index) const {
  return std::ranges::any_of(conditionals_, [&](const auto& conditional) {
    return parameter_index(conditional->axis) == index ||
           std::ranges::count(conditional->parent_indices, index) > 0;
  });
}

Parameters Parameters::make_centred_reference() const {
  Parameters reference = *this;
  reference.constraints_.clear();
  for (const auto& conditional : std::exchange(reference.conditionals_, {})) {
    Axis& axis = detail::at(reference.axes_, conditional->axis);
    Prior& marginal = detail::at(reference.priors_, axis.parameter_index);
    marginal = marginal.logarithmic() ? Prior{LogNormal{axis.median, axis.sd()}}
                                      : Prior{Normal{axis.median, axis.sd()}};
    axis.bounds = {};
    axis.conditional_index = -1;
    reference.nonuniform_axes_.push_back(conditional->axis);
  }
  return reference;
}

std::optional<Prior> Parameters::make_conditional_prior(const detail::ConditionalAxis& conditional,
                                                        const Vector& point) const {
  std::vector<double> given;
  given.reserve(conditional.parent_indices.size());
  for (const Index index : conditional.parent_indices) {
    const Prior& parent = prior(index);
    given.push_back(parent.fixed() ? parent.support().lower : parent.value(point[get_axis(index)]));
  }
  return conditional.try_make_prior(given);
}

double Parameters::from_conditional_score(const detail::ConditionalAxis& conditional,
                                          const Vector& point, double score) const {
  const std::optional<Prior> current = make_conditional_prior(conditional, point);
  return current ? detail::from_normal_score(*current, score) : not_a_number;
}

// A coordinate moves with its parents at a fixed variate, so its gradient is added to theirs.
void Parameters::apply_conditional_gradients(const Vector& z, Vector point,
                                             Vector& gradient) const {
  constexpr double relative_step = 1e-6;
  for (Index c = std::ssize(conditionals_) - 1; c >= 0; --c) {
    const detail::ConditionalAxis& conditional = *detail::at(conditionals_, c);
    const Index axis = conditional.axis;
    const auto compute_slope = [&](double score, double step) {
      return (from_conditional_score(conditional, point, score) - point[axis]) / step;
    };
    for (const Index index : conditional.parent_indices) {
      if (prior(index).fixed()) continue;
      const Index parent = get_axis(index);
      const double step = relative_step * interquartile_range(parent);
      const double original = std::exchange(point[parent], point[parent] + step);
      gradient[parent] += gradient[axis] * compute_slope(z[axis], step);
      point[parent] = original;
    }
    gradient[axis] *= compute_slope(z[axis] + relative_step, relative_step);
  }
}

}  // namespace artesian
