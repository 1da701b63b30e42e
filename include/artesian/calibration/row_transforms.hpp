#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include <artesian/calibration/bound_noise.hpp>

namespace artesian::detail {

/// The transform of each group's noise at fixed hyperparameters, or the identity.
class RowTransforms {
 public:
  RowTransforms(const BoundNoise& noise, const Vector& values, const Observations& fitted_table) {
    for (Index group = 0; group < std::ssize(fitted_table.groups()); ++group) {
      transforms_.push_back(noise.get_transform(values, group));
      rows_.push_back(
          fitted_table.rows([&](Index row) { return fitted_table.get_group_index(row) == group; }));
    }
  }

  /// Transforms values of one group in place. Those below the transform's floor are raised to it.
  void apply(Index group, std::span<double> values) const {
    const std::optional<Transform>& transform = at(transforms_, group);
    if (!transform) return;
    Eigen::ArrayXd column(std::ssize(values));
    std::ranges::transform(values, column.begin(),
                           [&](double x) { return std::max(x, transform->floor); });
    Eigen::ArrayXd slopes;
    transform->apply(column, slopes);
    std::ranges::copy(column, values.begin());
  }

  double invert(Index group, double value) const {
    const std::optional<Transform>& transform = at(transforms_, group);
    return transform ? transform->inverse(value) : value;
  }

  double get_floor(Index group) const {
    const std::optional<Transform>& transform = at(transforms_, group);
    return transform ? transform->floor : -infinity;
  }

  /// For one value of each row of the fitted table.
  Vector apply_to_table(Vector values) const {
    for (Index group = 0; const std::vector<Index>& rows : rows_) {
      Vector column = take_rows(values, rows);
      apply(group++, as_span(column));
      for (Index i = 0; const Index row : rows) values[row] = column[i++];
    }
    return values;
  }

  Vector invert_table(Vector values) const {
    for (Index group = 0; group < std::ssize(rows_); ++group) {
      for (const Index row : at(rows_, group)) values[row] = invert(group, values[row]);
    }
    return values;
  }

 private:
  std::vector<std::optional<Transform>> transforms_;
  std::vector<std::vector<Index>> rows_;
};

}  // namespace artesian::detail
