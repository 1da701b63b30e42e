#pragma once

#include <vector>

#include <artesian/likelihood/gaussian.hpp>

namespace artesian {

detail::IndependentGaussian GaussianLikelihood::bind(Binding& binding) const {
  detail::IndependentGaussian noise{binding};
  std::vector<const Nugget*> nuggets(noise.groups.size(), &default_nugget_);
  for (const GroupNoise& entry : groups_) {
    const Nugget*& nugget = detail::at(nuggets, binding.fitted_group(entry.group));
    if (nugget != &default_nugget_)
      detail::fail("the likelihood names group '", entry.group, "' twice");
    nugget = &entry.nugget;
  }
  for (const Index group : binding.fitted_groups())
    detail::at(noise.groups, group) = {binding, group, *detail::at(nuggets, group)};
  return noise;
}

detail::IndependentGaussian HeteroscedasticGaussian::bind(Binding& binding) const {
  detail::IndependentGaussian noise{binding};
  for (const Index group : binding.fitted_groups())
    detail::at(noise.groups, group) = {binding, group, options_.nugget, options_.growth};
  return noise;
}

}  // namespace artesian
