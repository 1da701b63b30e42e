#pragma once

#include <span>
#include <vector>

#include <artesian/likelihood/groups.hpp>

namespace artesian {
namespace detail {

double GroupedNoise::log_density(const Vector& values, std::span<const Reading> rows,
                                 std::span<const double> outputs) const {
  double sum = 0;
  for_each_group_range(rows, [&](Index group, auto slice) {
    sum += at(groups, group)->log_density(values, slice(rows), slice(outputs));
  });
  return sum;
}

double GroupedNoise::violation(const Vector& values, std::span<const Reading> rows,
                               std::span<const double> outputs) const {
  double sum = 0;
  for_each_group_range(rows, [&](Index group, auto slice) {
    sum += at(groups, group)->violation(values, slice(rows), slice(outputs));
  });
  return sum;
}

void GroupedNoise::score_rows(const Vector& values, std::span<const Reading> rows,
                              std::span<const double> outputs, std::span<RowScore> scores) const {
  for_each_group_range(rows, [&](Index group, auto slice) {
    at(groups, group)->score_rows(values, slice(rows), slice(outputs), slice(scores));
  });
}

void GroupedNoise::add_noise(const Vector& values, std::span<const Reading> rows,
                             std::span<double> outputs, Random& random) const {
  for_each_group_range(rows, [&](Index group, auto slice) {
    at(groups, group)->add_noise(values, slice(rows), slice(outputs), random);
  });
}

}  // namespace detail

detail::GroupedNoise GroupLikelihoods::bind(Binding& binding) const {
  detail::GroupedNoise noise;
  noise.groups.resize(binding.observations().groups().size());
  std::vector<Index> unnamed_groups = binding.fitted_groups();
  for (const GroupLikelihood& likelihood : likelihoods_) {
    const Index group = binding.fitted_group(likelihood.group());
    if (std::erase(unnamed_groups, group) == 0)
      detail::fail("the likelihood names group '", likelihood.group(), "' twice");
    detail::at(noise.groups, group) = likelihood.bind_to(binding.restrict_to_groups({group}));
  }
  const auto default_noise =
      GroupLikelihood{"", GaussianLikelihood{}}.bind_to(binding.restrict_to_groups(unnamed_groups));
  for (auto& group_noise : noise.groups) {
    if (!group_noise) group_noise = default_noise;
  }
  return noise;
}

}  // namespace artesian
