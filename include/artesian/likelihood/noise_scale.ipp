#pragma once

#include <optional>
#include <variant>

#include <artesian/likelihood/noise_scale.hpp>

namespace artesian::detail {

inline std::optional<Prior> choose_nugget_prior(const Binding& binding, Index group,
                                                const Nugget& nugget, bool is_sd_missing) {
  if (const auto* prior = std::get_if<Prior>(&nugget)) return *prior;
  const NoiseLevel level = std::get<NoiseLevel>(nugget);
  if (level == NoiseLevel::known) return std::nullopt;
  if (level == NoiseLevel::automatic && !is_sd_missing && !binding.has_gp(group))
    return std::nullopt;
  return Exponential{binding.spread(group)};
}

NoiseScale::NoiseScale(Binding& binding, Index group, const Nugget& nugget,
                       const std::optional<Prior>& growth) {
  const Observations& table = binding.observations();
  double sd_count = 0;
  std::optional<Index> row_without_sd;
  for (const Index row : table.fitted_rows(group)) {
    const double sd = table.sd(row);
    if (sd >= 0) mean_variance_ += (sd * sd - mean_variance_) / ++sd_count;
    if (!(sd > 0) && !row_without_sd) row_without_sd = row;
  }
  const std::optional<Prior> prior =
      choose_nugget_prior(binding, group, nugget, row_without_sd.has_value());
  if (prior) nugget_index_ = binding.add_scale(group, "nugget", *prior);
  if (growth) growth_index_ = binding.add_scale(group, "growth", *growth);
  if (nugget_index_ && std::holds_alternative<NoiseLevel>(nugget)) {
    std::vector<Index>& indices = binding.get_serial_error(group).noise_scale_indices;
    indices.push_back(*nugget_index_);
    if (growth_index_ && growth->support().upper == infinity) indices.push_back(*growth_index_);
  }
  const auto can_be_positive = [](const std::optional<Prior>& term) {
    return term && term->support().upper > 0;
  };
  if (row_without_sd && !can_be_positive(prior) && !can_be_positive(growth)) {
    fail("observation '", table.name(*row_without_sd),
         "' needs a positive sd, as its group's noise is taken as known");
  }
}

}  // namespace artesian::detail
